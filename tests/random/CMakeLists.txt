file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
add_executable(generate-kernels EXCLUDE_FROM_ALL ${generator_sources})
set_target_properties(generate-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)

add_library(random_harness STATIC EXCLUDE_FROM_ALL compare.c reference.c)

# With UBSan's checks, gcc 12 computes some generated expressions wrongly.
set(reference_flags -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-sanitize=undefined)
target_compile_options(random_harness PRIVATE ${reference_flags})

# Builds the kernels with `count` seeds from `first` on, as programs in `folder` that `target` needs.
function(add_random_batches target folder first count)
  set(batch_size 25)
  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  math(EXPR last "${first} + ${count} - 1")
  foreach(seed RANGE ${first} ${last} ${batch_size})
    math(EXPR size "${last} - ${seed} + 1")
    if(size GREATER batch_size)
      set(size ${batch_size})
    endif()
    set(program ${folder}/from-${seed})
    set(source ${CMAKE_BINARY_DIR}/${program}.c)
    add_custom_command(OUTPUT ${source} DEPENDS generate-kernels
                       COMMAND generate-kernels ${seed} ${size} > ${source})
    weft_program(${program} EXCLUDE_FROM_ALL SOURCES ${source}
                 DEPENDS random_harness ${here}/kernel.h
                 FLAGS -I${here} -Og -g0 -s -w ${reference_flags}
                       $<TARGET_FILE:random_harness> -lcmocka)
    string(REPLACE "/" "-" program_target ${program})
    add_dependencies(${target} ${program_target})
  endforeach()
endfunction()

if(WEFT_SANITIZE)
  add_random_batches(programs tests/random 1 25)
else()
  add_random_batches(programs tests/random 1 300)
endif()

# `make sweep` sets these, and gets a folder that tests/run takes as a build of its own.
if(WEFT_SWEEP_COUNT)
  weft_program(sweep/tests/list_devices EXCLUDE_FROM_ALL
               SOURCES ${PROJECT_SOURCE_DIR}/tests/list_devices.c)
  add_custom_target(sweep-programs)
  add_dependencies(sweep-programs sweep-tests-list_devices)
  add_random_batches(sweep-programs sweep/tests/random ${WEFT_SWEEP_FIRST} ${WEFT_SWEEP_COUNT})
endif()
