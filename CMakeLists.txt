cmake_minimum_required(VERSION 3.20)
project(weft VERSION 0.1.0 LANGUAGES C)

set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

include(cmake/llvm.cmake)

set(WEFT_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wundef -Werror)
if(WEFT_SANITIZE)
  set(WEFT_SANITIZER_FLAGS -fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all)
endif()
add_compile_options(${WEFT_WARNINGS} ${WEFT_SANITIZER_FLAGS} -ffunction-sections -fdata-sections
                    -fno-semantic-interposition)
add_compile_definitions(_GNU_SOURCE WEFT_VERSION="${PROJECT_VERSION}")
add_link_options(${WEFT_SANITIZER_FLAGS} -B${LLVM_BIN_DIR} -fuse-ld=lld LINKER:--build-id)
include_directories(include src)
include_directories(SYSTEM ${LLVM_INCLUDE_DIR})
link_libraries(m dl pthread)

# `weft cc` finds the headers and the library beside its own folder.
file(GLOB_RECURSE WEFT_PUBLIC_HEADERS CONFIGURE_DEPENDS include/*.h)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${CMAKE_BINARY_DIR}/include SYMBOLIC)

function(add_layer name)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_compile_options(${name} PRIVATE -Wmissing-prototypes -Wconversion -Wno-sign-conversion)
endfunction()

add_layer(weft_core src/base src/ir src/analysis)
add_layer(weft_engine src/passes src/backend src/runtime)
add_layer(weft_front_c src/front/c)
add_layer(weft_front_jvm src/front/jvm)
set_target_properties(weft_front_jvm PROPERTIES C_VISIBILITY_PRESET hidden)
add_subdirectory(src/math)

add_library(weft SHARED)
target_link_libraries(weft PRIVATE weft_core weft_engine weft_math llvm_static)
target_link_options(weft PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                    LINKER:-z,nodelete)

add_subdirectory(src/cli)
add_subdirectory(src/jni)

include(cmake/programs.cmake)
add_subdirectory(java)
add_subdirectory(examples)
add_subdirectory(tests)
add_subdirectory(bench)
