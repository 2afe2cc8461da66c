# Builds weft.jar if there is a JDK, and says how to build Java programs against it.
find_package(Java 11 COMPONENTS Development QUIET)
set(WEFT_JAR ${CMAKE_BINARY_DIR}/weft.jar CACHE INTERNAL "")
# A sanitized library does not load into a stock JVM.
if(Java_FOUND AND NOT WEFT_SANITIZE)
  set(WEFT_JAVA_VERSION ${Java_VERSION_MAJOR} CACHE INTERNAL "")
else()
  set(WEFT_JAVA_VERSION 0 CACHE INTERNAL "")
endif()

# weft_java_classes(FOLDER SOURCES files... [RELEASE version] [FLAGS flags...] [JARS jars...])
# compiles against weft.jar into FOLDER under the build folder, as part of `programs`. Its target is
# FOLDER with each "/" as "-". It does nothing if the JDK is absent or too old.
function(weft_java_classes folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RELEASE" "SOURCES;FLAGS;JARS")
  if(NOT arg_RELEASE)
    set(arg_RELEASE 11)
  endif()
  if(WEFT_JAVA_VERSION LESS arg_RELEASE)
    return()
  endif()
  set(api ${CMAKE_BINARY_DIR}/java/classes)
  string(JOIN ":" class_path ${api} ${arg_JARS})
  weft_javac(${CMAKE_BINARY_DIR}/${folder} "${arg_SOURCES}" ${api}.stamp
             --release ${arg_RELEASE} -cp ${class_path} ${arg_FLAGS})
  string(REPLACE "/" "-" target ${folder})
  add_custom_target(${target} DEPENDS ${CMAKE_BINARY_DIR}/${folder}.stamp)
  add_dependencies(${target} weft_jar)
  add_dependencies(programs ${target})
endfunction()

# weft_java_launcher(OUTPUT CLASSES folder [JARS jars...] [ENVIRONMENT settings...] RUN words...)
# writes a script at OUTPUT that starts java with RUN. Paths are under the build folder, which may
# move. The script exits with 77, for a skipped test, if the classes were not built.
function(weft_java_launcher output)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CLASSES" "JARS;ENVIRONMENT;RUN")
  get_filename_component(folder ${CMAKE_BINARY_DIR}/${output} DIRECTORY)
  file(RELATIVE_PATH to_build ${folder} ${CMAKE_BINARY_DIR})
  string(JOIN ":$build/" class_path "$build/weft.jar" ${arg_CLASSES} ${arg_JARS})
  string(JOIN " " environment ${arg_ENVIRONMENT})
  string(JOIN " " words ${arg_RUN})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launcher.sh.in ${CMAKE_BINARY_DIR}/${output} @ONLY)
endfunction()

function(weft_javac folder sources depends)
  file(RELATIVE_PATH name ${CMAKE_BINARY_DIR} ${folder})
  add_custom_command(
    OUTPUT ${folder}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
    COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -Xlint:all -Werror
            -d ${folder} ${ARGN} ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}.stamp
    DEPENDS ${sources} ${depends}
    COMMENT "javac ${name}"
    VERBATIM)
endfunction()

if(NOT WEFT_JAVA_VERSION)
  message(STATUS "Building without weft.jar, which needs a JDK 11 or later and no sanitizer")
  return()
endif()

# Concatenating strings through invokedynamic would add tens of milliseconds to a first execute.
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
weft_javac(${classes} "${sources}" "" --release 11 -g -XDstringConcat=inline)

set(resources ${CMAKE_CURRENT_BINARY_DIR}/resources)
set(library_folder ${resources}/com/aparapi/internal/engine/linux-amd64)
file(MAKE_DIRECTORY ${library_folder})
if(TARGET weft_jni)
  set(library ${library_folder}/libweft_jni.so)
  add_custom_command(
    OUTPUT ${library}
    COMMAND ${CMAKE_STRIP} -o ${library} $<TARGET_FILE:weft_jni>
    DEPENDS weft_jni
    VERBATIM)
endif()

set(metadata)
foreach(notice LICENSE NOTICE)
  configure_file(${PROJECT_SOURCE_DIR}/${notice} ${resources}/META-INF/${notice} COPYONLY)
  list(APPEND metadata ${resources}/META-INF/${notice})
endforeach()
configure_file(maven/weft.pom.in ${resources}/META-INF/maven/weft/weft/pom.xml @ONLY)
list(APPEND metadata ${resources}/META-INF/maven/weft/weft/pom.xml)

# Inflating the library would triple the time of a first execute with an empty cache.
configure_file(MANIFEST.MF.in MANIFEST.MF)
add_custom_command(
  OUTPUT ${WEFT_JAR}
  COMMAND ${Java_JAR_EXECUTABLE} --create --no-compress --file ${WEFT_JAR} --manifest MANIFEST.MF
          -C ${classes} . -C ${resources} com/aparapi/internal/engine/linux-amd64
          -C ${resources} META-INF
  DEPENDS ${classes}.stamp ${library} ${metadata} ${CMAKE_CURRENT_BINARY_DIR}/MANIFEST.MF
  VERBATIM)
add_custom_target(weft_jar ALL DEPENDS ${WEFT_JAR})
add_subdirectory(maven)

# A small Java for a host that has none, with a compiler for the random kernels. Launchers prefer it.
get_filename_component(tools ${Java_JAVAC_EXECUTABLE} REALPATH)
get_filename_component(tools ${tools} DIRECTORY)
add_custom_command(
  OUTPUT ${CMAKE_BINARY_DIR}/jre/release
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${CMAKE_BINARY_DIR}/jre
  COMMAND ${tools}/jlink --add-modules java.logging,java.management,jdk.compiler,jdk.unsupported,jdk.zipfs
          --strip-debug --no-header-files --no-man-pages --output ${CMAKE_BINARY_DIR}/jre
  COMMAND ${CMAKE_COMMAND} -E rm -f ${CMAKE_BINARY_DIR}/jre/lib/ct.sym
  VERBATIM)
add_custom_target(java-runtime DEPENDS ${CMAKE_BINARY_DIR}/jre/release)
