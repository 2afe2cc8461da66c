file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
add_executable(generate-kernels EXCLUDE_FROM_ALL ${generator_sources})
set_target_properties(generate-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)

add_library(random_harness STATIC EXCLUDE_FROM_ALL compare.c reference.c)
add_library(patterned_harness STATIC EXCLUDE_FROM_ALL patterns/compare.c reference.c)

# With UBSan's checks, gcc 12 computes some generated expressions wrongly.
set(reference_flags -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-sanitize=undefined)
target_compile_options(random_harness PRIVATE ${reference_flags})
target_compile_options(patterned_harness PRIVATE ${reference_flags})

# Builds the random or patterned kernels with `count` seeds from `first` on, as programs in `folder`
# that `target` needs.
function(add_batches kind target folder first count)
  set(batch_size 25)
  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  math(EXPR last "${first} + ${count} - 1")
  foreach(seed RANGE ${first} ${last} ${batch_size})
    math(EXPR size "${last} - ${seed} + 1")
    if(size GREATER batch_size)
      set(size ${batch_size})
    endif()
    set(program ${folder}/${kind}-${seed})
    set(source ${CMAKE_BINARY_DIR}/${program}.c)
    add_custom_command(OUTPUT ${source} DEPENDS generate-kernels
                       COMMAND generate-kernels ${kind} ${seed} ${size} > ${source})
    weft_program(${program} EXCLUDE_FROM_ALL SOURCES ${source}
                 DEPENDS ${kind}_harness ${here}/kernel.h ${here}/patterns/kernel.h
                 FLAGS -I${here} -Og -g0 -s -w ${reference_flags}
                       $<TARGET_FILE:${kind}_harness> -lcmocka)
    string(REPLACE "/" "-" program_target ${program})
    add_dependencies(${target} ${program_target})
  endforeach()
endfunction()

if(WEFT_SANITIZE)
  add_batches(random programs tests/random 1 25)
  add_batches(patterned programs tests/random 1 25)
else()
  add_batches(random programs tests/random 1 300)
  add_batches(patterned programs tests/random 1 40)
endif()

# `make sweep` sets these, and gets a folder that tests/run takes as a build of its own.
if(WEFT_SWEEP_COUNT)
  weft_program(sweep/tests/list_devices EXCLUDE_FROM_ALL
               SOURCES ${PROJECT_SOURCE_DIR}/tests/list_devices.c)
  add_custom_target(sweep-programs)
  add_dependencies(sweep-programs sweep-tests-list_devices)
  foreach(kind random patterned)
    add_batches(${kind} sweep-programs sweep/tests/random ${WEFT_SWEEP_FIRST} ${WEFT_SWEEP_COUNT})
  endforeach()
endif()
