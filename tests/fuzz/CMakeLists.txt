option(SONDE_FUZZ_GUIDED "Let the library's coverage guide the fuzzer" ON)
if(SONDE_FUZZ_GUIDED)
  target_compile_options(sonde_core PRIVATE -fsanitize=fuzzer-no-link)
endif()

file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
add_executable(sonde-fuzz ${fuzz_sources})
target_compile_options(sonde-fuzz PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(sonde-fuzz PRIVATE sonde_core)
# sandbox.c stands in front of these.
target_link_options(sonde-fuzz PRIVATE -fsanitize=fuzzer
                    -Wl,--wrap=path_is_file,--wrap=folder_list,--wrap=stream_open)
