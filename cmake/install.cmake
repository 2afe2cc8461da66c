# What `cmake --install` puts in a prefix. No installed file names that prefix, so it may be moved.
# The components are `runtime`, `development` and `java`.
set(notices ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE)

# A project that has Weft inside it installs only what its programs need to run.
if(NOT PROJECT_IS_TOP_LEVEL)
  install(TARGETS weft LIBRARY DESTINATION ${WEFT_LIBRARY_FOLDER} NAMELINK_SKIP)
  install(FILES ${notices} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libweft${WEFT_ABI_VERSION})
  return()
endif()

install(TARGETS weft weft_cli EXPORT weft-targets
        LIBRARY DESTINATION ${WEFT_LIBRARY_FOLDER} COMPONENT runtime NAMELINK_COMPONENT development
        RUNTIME DESTINATION bin COMPONENT development
        INCLUDES DESTINATION include)
install(DIRECTORY include/ DESTINATION include COMPONENT development)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}
        COMPONENT development)

set(docs ${CMAKE_INSTALL_DATADIR}/doc/weft)
install(FILES README.md CHANGELOG.md DESTINATION ${docs} COMPONENT development)
install(DIRECTORY docs examples DESTINATION ${docs} USE_SOURCE_PERMISSIONS COMPONENT development
        PATTERN CMakeLists.txt EXCLUDE PATTERN target EXCLUDE)

# ---- find_package and pkg-config ----

set(package ${WEFT_LIBRARY_FOLDER}/cmake/weft)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${package} COMPONENT development)
install(FILES cmake/package/weft-config.cmake cmake/package/weft-kernels.cmake
              cmake/package/compile.sh ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${package} COMPONENT development)

string(REGEX REPLACE "[^/]+" ".." prefix_from_pc_file ${WEFT_LIBRARY_FOLDER}/pkgconfig)
configure_file(cmake/package/weft.pc.in weft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weft.pc DESTINATION ${WEFT_LIBRARY_FOLDER}/pkgconfig
        COMPONENT development)

# ---- Java ----

if(TARGET weft_jar)
  install(FILES ${WEFT_JAR} DESTINATION share/java COMPONENT java)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/maven DESTINATION share/weft COMPONENT java)
endif()

include(cmake/packages.cmake)
