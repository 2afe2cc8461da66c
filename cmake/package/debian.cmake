# CPack runs this on the staged files. Debian wants a changelog beside each package's copyright, and
# that and the manual page compressed.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

file(GLOB_RECURSE files ${CPACK_TEMPORARY_DIRECTORY}/*/weft.1)
file(GLOB_RECURSE copyrights ${CPACK_TEMPORARY_DIRECTORY}/*/copyright)
foreach(copyright IN LISTS copyrights)
  cmake_path(REPLACE_FILENAME copyright changelog OUTPUT_VARIABLE changelog)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/../../CHANGELOG.md ${changelog} COPYONLY
                 NO_SOURCE_PERMISSIONS)
  list(APPEND files ${changelog})
endforeach()
execute_process(COMMAND gzip -9n ${files} COMMAND_ERROR_IS_FATAL ANY)
