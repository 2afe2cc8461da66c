# A user's project, which finds Weft or fetches it from WEFT_GIT_URL.
cmake_minimum_required(VERSION 3.22)
project(squares LANGUAGES C)

# Settings that Weft's own code would not survive.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wdeclaration-after-statement -Werror)

if(WEFT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(weft)
else()
  find_package(weft 0.2 REQUIRED)
endif()

add_library(kernels STATIC squares.c)
weft_add_kernels(kernels)
target_compile_definitions(kernels PRIVATE SCALE=2)

add_executable(squares main.c)
target_compile_options(squares PRIVATE -Wno-declaration-after-statement)
target_link_libraries(squares kernels)
install(TARGETS squares)
