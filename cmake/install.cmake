# Nothing installed holds the prefix, so `cmake --install --prefix` works, and the result can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS sonde)
install(PROGRAMS shims/draw_swim_lane.py shims/machine_perf_trace.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sonde/pypto)
install(PROGRAMS shims/capture_nx.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sonde/arm)
install(PROGRAMS shims/rocsparse-memstat.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sonde/rocsparse)

install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY examples/probe DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

set_target_properties(sonde-probe PROPERTIES EXPORT_NAME probe)
install(TARGETS sonde-probe EXPORT sonde INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sonde TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Sonde)
install(EXPORT sonde NAMESPACE Sonde:: FILE SondeConfig.cmake DESTINATION ${package_folder})
# The API only grows, so any later release will do.
write_basic_package_version_file(SondeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/SondeConfigVersion.cmake" DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/sonde-probe.pc.in sonde-probe.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/sonde-probe.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
