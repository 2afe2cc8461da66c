# Tests of internals share one library that exports everything, so each links in a moment.
add_library(weft_internals SHARED EXCLUDE_FROM_ALL)
target_link_libraries(weft_internals PRIVATE weft_core weft_engine weft_front_c weft_math
                      PUBLIC llvm_shared)
# Lets a test fail Weft's own allocations, and not LLVM's.
target_sources(weft_internals PRIVATE unit/allocator/failing.c)
target_link_options(weft_internals PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign)

file(GLOB unit_support CONFIGURE_DEPENDS unit/support/*.c)
add_library(unit_support STATIC EXCLUDE_FROM_ALL ${unit_support})
target_compile_definitions(unit_support PRIVATE WEFT_INCLUDE_FOLDER="${PROJECT_SOURCE_DIR}/include")

# unit/NAME.c may use internals, and runs once.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(tests-unit-${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(tests-unit-${name} PRIVATE unit_support weft_internals cmocka)
  set_target_properties(tests-unit-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)
  add_dependencies(programs tests-unit-${name})
endforeach()
target_link_libraries(tests-unit-class_files PRIVATE weft_front_jvm)
target_link_libraries(tests-unit-trace PRIVATE json_static)

# device/NAME.c is a user's program, and runs once on each device.
file(GLOB device_tests CONFIGURE_DEPENDS device/*.c)
file(GLOB device_headers CONFIGURE_DEPENDS device/*.h)
foreach(source ${device_tests})
  get_filename_component(name ${source} NAME_WE)
  weft_program(tests/device/${name} SOURCES ${source} DEPENDS ${device_headers}
               FLAGS -fwrapv -ffp-contract=off -pthread -lcmocka)
endforeach()

weft_program(tests/list_devices SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/list_devices.c)
add_subdirectory(fuzz)
add_subdirectory(random)
add_subdirectory(vectorizer)

add_subdirectory(java)
