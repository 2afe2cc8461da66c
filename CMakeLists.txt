cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.3.0 LANGUAGES C
        DESCRIPTION "Runs data-parallel C and Java kernels on CPU vector lanes and GPUs")

# The soname's number, which changes only if programs that are already built would break.
set(WEFT_ABI_VERSION 0)

set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
option(WEFT_WERROR "Stop at a warning in Weft's own code" ON)

include(cmake/layout.cmake)
include(cmake/llvm.cmake)

# A project that has Weft inside it may have set these otherwise.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET default)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_UNITY_BUILD OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(WEFT_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wundef)
  if(WEFT_WERROR)
    list(APPEND WEFT_WARNINGS -Werror)
  endif()
else()
  # That project's warnings are not meant for our code, and it may have no build type.
  add_compile_options(-w $<$<CONFIG:>:-O2>)
endif()

if(WEFT_SANITIZE)
  set(WEFT_SANITIZER_FLAGS -fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all)
  # No sanitizer of gcc's sees an unset variable, but a test does if it is never zero by luck.
  add_compile_options(-ftrivial-auto-var-init=pattern)
endif()
add_compile_options(${WEFT_WARNINGS} ${WEFT_SANITIZER_FLAGS} -ffunction-sections -fdata-sections
                    -fno-semantic-interposition)
add_compile_definitions(_GNU_SOURCE WEFT_VERSION="${PROJECT_VERSION}")
add_link_options(${WEFT_SANITIZER_FLAGS} -B${LLVM_BIN_DIR} -fuse-ld=lld LINKER:--build-id)
include_directories(BEFORE include src)
include_directories(SYSTEM ${LLVM_INCLUDE_DIR})
link_libraries(m dl pthread)

add_library(json_static INTERFACE)
target_link_libraries(json_static INTERFACE -l:libjansson.a)
target_link_options(json_static INTERFACE LINKER:--exclude-libs,libjansson.a)

function(add_layer name)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_compile_options(${name} PRIVATE -Wmissing-prototypes -Wconversion -Wno-sign-conversion)
endfunction()

add_layer(weft_core src/base src/ir src/analysis)
add_layer(weft_engine src/passes src/backend src/runtime)
target_link_libraries(weft_engine PUBLIC json_static)
add_layer(weft_front_c src/front/c)
add_subdirectory(src/math)

add_library(weft SHARED)
target_link_libraries(weft PRIVATE weft_core weft_engine weft_math llvm_static)
target_link_options(weft PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                    LINKER:-z,nodelete)
set_target_properties(weft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${WEFT_ABI_VERSION})
target_include_directories(weft SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# The host's copy of a kernel calls <math.h>.
set_target_properties(weft PROPERTIES INTERFACE_LINK_LIBRARIES m)

add_subdirectory(src/cli)
target_compile_definitions(weft_cli PRIVATE LIBRARY_FOLDER="${WEFT_LIBRARY_FOLDER}")
set_target_properties(weft_cli PROPERTIES EXPORT_NAME command
                      WEFT_COMMAND_PATH ${WEFT_BUILD_PREFIX}/bin/weft)

# What find_package(weft) gives, for a project that has Weft inside it.
add_library(weft::weft ALIAS weft)
add_executable(weft::command ALIAS weft_cli)
include(cmake/package/weft-kernels.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_layer(weft_front_jvm src/front/jvm)
  set_target_properties(weft_front_jvm PROPERTIES C_VISIBILITY_PRESET hidden)
  add_subdirectory(src/jni)

  include(cmake/programs.cmake)
  add_subdirectory(java)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

include(cmake/install.cmake)
