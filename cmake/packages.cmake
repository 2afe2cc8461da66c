# `make package`: a tarball of the whole prefix, and a Debian package for each component, so that a
# host that only runs programs needs no compiler.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package/debian.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

# weft_package(COMPONENT NAME SECTION DESCRIPTION) also gives the package its copy of the notices.
macro(weft_package component name section description)
  string(TOUPPER CPACK_DEBIAN_${component} setting)
  set(${setting}_PACKAGE_NAME ${name})
  set(${setting}_PACKAGE_SECTION ${section})
  set(${setting}_DESCRIPTION ${description})
  set(${setting}_PACKAGE_SUGGESTS ocl-icd-libopencl1)
  install(FILES ${notices} cmake/package/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${name}
          COMPONENT ${component})
endmacro()

weft_package(runtime libweft${WEFT_ABI_VERSION} libs "The library that a C program needs to run.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

weft_package(development weft devel "The weft command, headers, CMake package and manual.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
    "libweft${WEFT_ABI_VERSION} (= ${PROJECT_VERSION}), clang-19, gcc | clang, libc6-dev")
# For `weft explain` on a class, and for the examples that write pictures.
string(APPEND CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS ", libweft-java, libstb-dev")

if(TARGET weft_jar)
  weft_package(java libweft-java java "The jar, which takes the place of Aparapi's.")
  # dpkg-shlibdeps does not look at the library inside the jar, which needs this build's glibc.
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
  string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
  set(CPACK_DEBIAN_JAVA_PACKAGE_DEPENDS "libc6 (>= ${glibc})")
  set(CPACK_DEBIAN_JAVA_PACKAGE_RECOMMENDS "default-jre-headless | java11-runtime-headless")
endif()

include(CPack)
