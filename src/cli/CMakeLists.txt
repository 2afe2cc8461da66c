file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(weft_cli ${sources})
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft)
target_compile_options(weft_cli PRIVATE -Wmissing-prototypes -Wconversion -Wno-sign-conversion)
target_compile_definitions(weft_cli PRIVATE CLANG_PATH="${LLVM_BIN_DIR}/clang")
target_link_libraries(weft_cli PRIVATE weft_core weft_engine weft_math weft_front_c llvm_static)
add_dependencies(weft_cli weft) # for the programs that it links

set(manual ${PROJECT_BINARY_DIR}/share/man/man1/weft.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
add_custom_command(TARGET weft_cli POST_BUILD COMMAND weft_cli help --man > ${manual} VERBATIM)
