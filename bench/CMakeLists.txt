# Weft's side of the benchmark. `run` builds the peers on the machine that it times.
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
add_custom_target(benchmarks)

function(add_benchmark name peer)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  weft_program(bench/${name} EXCLUDE_FROM_ALL
               SOURCES ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/harness.c ${workloads}
               DEPENDS ${headers} FLAGS -DPEER="peers/${peer}.h" -Wno-unknown-pragmas)
  add_dependencies(benchmarks bench-${name})
endfunction()

foreach(peer host resident)
  add_benchmark(${peer} ${peer} measure.c growth.c)
  add_benchmark(choice-${peer} ${peer} choice.c)
endforeach()

# The library with every check dropped, only to measure what checks cost. It is never shipped, so
# it may use the system's LLVM rather than carry a second copy.
add_library(weft_without_checks SHARED EXCLUDE_FROM_ALL ../src/passes/specialize.c
            "$<FILTER:$<TARGET_OBJECTS:weft_engine>,EXCLUDE,/passes/specialize\\.c\\.o$>")
target_compile_definitions(weft_without_checks PRIVATE WEFT_BENCH_WITHOUT_CHECKS)
target_link_libraries(weft_without_checks PRIVATE weft_core weft_math json_static llvm_shared)
target_link_options(weft_without_checks PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(weft_without_checks PROPERTIES OUTPUT_NAME weft SOVERSION ${WEFT_ABI_VERSION}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/without-checks)
add_dependencies(benchmarks weft_without_checks)

add_subdirectory(java)
