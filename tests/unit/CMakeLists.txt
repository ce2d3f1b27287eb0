# Each test_*.c is one cmocka program. yajl and zlib are there to compare with, and libarchive packs inputs.
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET cmocka yajl zlib libarchive)

add_library(test_support OBJECT support.c)
# cmocka comes first, so that its print_error is the one that tests call.
target_link_libraries(test_support PUBLIC PkgConfig::TEST_LIBRARIES sonde_core)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED")
endforeach()

# Programs that the tests in tests/cli run.
foreach(name drive_device drive_pypto dump_model)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE sonde_core)
endforeach()
