# LLVM 19 through its C API: `llvm_static` for what ships, `llvm_shared` for tests of internals.
find_program(LLVM_CONFIG NAMES llvm-config-19 REQUIRED)

function(ask_llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

ask_llvm_config(LLVM_INCLUDE_DIR --includedir)
ask_llvm_config(LLVM_BIN_DIR --bindir)
ask_llvm_config(LLVM_SHARED_LIBRARY --link-shared --libfiles)
ask_llvm_config(LLVM_ARCHIVES --link-static --libfiles
                x86codegen nvptxcodegen orcjit passes bitreader bitwriter linker)

add_library(llvm_static INTERFACE)
target_link_libraries(llvm_static INTERFACE ${LLVM_ARCHIVES} -l:libz.a -l:libzstd.a
                      -l:libstdc++.a -static-libgcc)
target_link_options(llvm_static INTERFACE LINKER:--gc-sections LINKER:--exclude-libs,ALL)

add_library(llvm_shared INTERFACE)
target_link_libraries(llvm_shared INTERFACE ${LLVM_SHARED_LIBRARY})
