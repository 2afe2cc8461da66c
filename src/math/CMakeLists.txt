find_file(LIBCLC_BITCODE nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc /usr/lib64/clc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS library/*.c)
file(GLOB headers CONFIGURE_DEPENDS library/*.h)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/build-bitcode)
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/math.bc)
add_custom_command(
  OUTPUT ${bitcode}
  COMMAND ${script} ${LLVM_BIN_DIR} ${LIBCLC_BITCODE} ${bitcode} ${sources}
  DEPENDS ${script} ${LIBCLC_BITCODE} ${sources} ${headers} ../base/numbers.h
  COMMENT "Building the math library's bitcode"
  VERBATIM)

add_library(weft_math OBJECT bitcode.c)
target_compile_definitions(weft_math PRIVATE MATH_BITCODE_FILE="${bitcode}")
set_source_files_properties(bitcode.c PROPERTIES OBJECT_DEPENDS ${bitcode})
