# weft_program(OUTPUT SOURCES files... [FLAGS flags...] [DEPENDS files...]) builds a program with
# `weft cc`, as a user would, at OUTPUT under the build folder. Its target is OUTPUT with each "/"
# as "-". Unless EXCLUDE_FROM_ALL is given, the `programs` target builds it.
add_custom_target(programs)
file(GLOB_RECURSE WEFT_PUBLIC_HEADERS CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)

# gcc takes far longer over large kernels if it tracks variables, or optimizes sanitized code.
if(WEFT_SANITIZE)
  set(WEFT_PROGRAM_FLAGS -O0 -g1)
else()
  set(WEFT_PROGRAM_FLAGS -O2 -g1)
endif()

function(weft_program output)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL" "" "SOURCES;FLAGS;DEPENDS")
  set(path ${CMAKE_BINARY_DIR}/${output})
  get_filename_component(folder ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${path}
    COMMAND weft_cli cc -std=gnu11 ${WEFT_PROGRAM_FLAGS} ${WEFT_WARNINGS} ${WEFT_SANITIZER_FLAGS}
            ${arg_SOURCES} -o ${path} ${arg_FLAGS} -lm
    DEPENDS ${arg_SOURCES} ${arg_DEPENDS} ${WEFT_PUBLIC_HEADERS} weft_cli
    COMMENT "weft cc ${output}"
    VERBATIM)
  string(REPLACE "/" "-" target ${output})
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(${target} weft)
  if(NOT arg_EXCLUDE_FROM_ALL)
    add_dependencies(programs ${target})
  endif()
endfunction()
