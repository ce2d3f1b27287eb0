# Each test_*.c is one cmocka program.
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET cmocka yajl)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE sonde_core PkgConfig::TEST_LIBRARIES)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED")
endforeach()
