# libFuzzer needs clang, whichever compiler builds the rest.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB sources CONFIGURE_DEPENDS ${root}/src/front/jvm/*.c ${root}/src/ir/*.c
     ${root}/src/analysis/*.c)
file(GLOB headers CONFIGURE_DEPENDS ${root}/src/front/jvm/*.h)
list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/class_file.c ${root}/tests/unit/support/mock_jvm.c
     ${root}/tests/unit/support/class_writer.c)
foreach(name arena bytes error map os/machine)
  list(APPEND sources ${root}/src/base/${name}.c)
endforeach()

add_custom_command(
  OUTPUT class_file
  COMMAND ${LLVM_BIN_DIR}/clang -std=gnu11 -O1 -g -fsanitize=fuzzer,address,undefined
          -fno-sanitize-recover=all -D_GNU_SOURCE -I${root}/include -I${root}/src
          -isystem ${LLVM_INCLUDE_DIR} ${sources} ${LLVM_SHARED_LIBRARY} -o class_file
  DEPENDS ${sources} ${headers}
  VERBATIM)
add_custom_target(tests-fuzz-class_file DEPENDS class_file)
