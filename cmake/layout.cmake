# The build folder is laid out as an installed prefix is, since `weft cc` finds the headers and the
# library by their place beside its own folder.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "The libraries' folder, under the prefix")
endif()
include(GNUInstallDirs)
set(WEFT_LIBRARY_FOLDER ${CMAKE_INSTALL_LIBDIR})
if(IS_ABSOLUTE ${WEFT_LIBRARY_FOLDER})
  cmake_path(RELATIVE_PATH WEFT_LIBRARY_FOLDER BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
endif()

set(WEFT_BUILD_PREFIX ${PROJECT_BINARY_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(is_multi_config)
  string(APPEND WEFT_BUILD_PREFIX /$<CONFIG>)
  foreach(config ${CMAKE_CONFIGURATION_TYPES})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${config})
    file(CREATE_LINK ../include ${PROJECT_BINARY_DIR}/${config}/include SYMBOLIC)
  endforeach()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${WEFT_BUILD_PREFIX}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${WEFT_BUILD_PREFIX}/${WEFT_LIBRARY_FOLDER})
