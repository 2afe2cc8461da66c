# The native library in weft.jar: the engine, the JVM front end and the binding.
find_package(Java 11 COMPONENTS Development QUIET)
if(NOT Java_FOUND)
  return()
endif()
get_filename_component(jdk ${Java_JAVAC_EXECUTABLE} REALPATH)
get_filename_component(jdk ${jdk}/../.. ABSOLUTE)

add_layer(weft_binding ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(weft_binding SYSTEM PRIVATE ${jdk}/include ${jdk}/include/linux)

add_library(weft_jni SHARED EXCLUDE_FROM_ALL)
target_link_libraries(weft_jni PRIVATE weft_binding weft_front_jvm weft_core weft_engine weft_math
                      llvm_static)
target_link_options(weft_jni PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-z,nodelete LINKER:-z,defs)
