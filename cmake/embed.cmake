# Compiles text files into a target. src/record/perf.sh becomes `const char embedded_perf_sh[]`.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${INPUT}" hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] = {${bytes} 0};\n")
  return()
endif()

function(sonde_embed target)
  foreach(input ${ARGN})
    get_filename_component(name "${input}" NAME)
    string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
    set(output "${CMAKE_BINARY_DIR}/embedded/${symbol}.c")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${output}" "-DSYMBOL=${symbol}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()
