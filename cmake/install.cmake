# Nothing installed holds the prefix, so `cmake --install --prefix` works, and the result can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS sonde)
install(PROGRAMS shims/draw_swim_lane.py shims/machine_perf_trace.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sonde/pypto)
install(PROGRAMS shims/capture_nx.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sonde/arm)
install(PROGRAMS shims/rocsparse-memstat.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sonde/rocsparse)

# The program prints these from its own tables, so a cross-build has them only if it has an emulator.
function(sonde_install_help name destination)
  set(output "${PROJECT_BINARY_DIR}/help/${name}")
  add_custom_command(TARGET sonde POST_BUILD BYPRODUCTS "${output}"
    COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:sonde> help ${ARGN} > "${output}" VERBATIM)
  install(FILES "${output}" DESTINATION ${destination})
endfunction()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "Without CMAKE_CROSSCOMPILING_EMULATOR, the man page and the completions are not installed.")
else()
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/help")
  sonde_install_help(sonde.1 ${CMAKE_INSTALL_MANDIR}/man1 --man)
  sonde_install_help(sonde ${CMAKE_INSTALL_DATADIR}/bash-completion/completions --completion bash)
  sonde_install_help(_sonde ${CMAKE_INSTALL_DATADIR}/zsh/site-functions --completion zsh)
endif()

install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY examples/probe DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES examples/numbers.c examples/train.py examples/training.ipynb
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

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
