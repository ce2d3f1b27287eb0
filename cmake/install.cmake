install(TARGETS sonde RUNTIME DESTINATION bin)
# Always lib, and never a multiarch folder: sonde looks for the probe at SONDE_LIBRARIES_FROM_PROGRAM.
install(TARGETS sonde-probe LIBRARY DESTINATION lib)
install(DIRECTORY include/sonde DESTINATION include)
install(PROGRAMS shims/draw_swim_lane.py shims/machine_perf_trace.py DESTINATION share/sonde/pypto)
install(PROGRAMS shims/capture_nx.py DESTINATION share/sonde/arm)
install(PROGRAMS shims/rocsparse-memstat.py DESTINATION share/sonde/rocsparse)
