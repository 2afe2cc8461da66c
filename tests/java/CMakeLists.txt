# Each launcher is one JVM, which tests/run starts once for each device.
set(lib tests/java/lib)
set(jars ${lib}/junit4.jar ${lib}/hamcrest.jar)
set(junit /usr/share/java/junit4.jar /usr/share/java/hamcrest.jar)

if(EXISTS /usr/share/java/junit4.jar)
  foreach(jar ${junit})
    get_filename_component(name ${jar} NAME)
    configure_file(${jar} ${CMAKE_BINARY_DIR}/${lib}/${name} COPYONLY)
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
  weft_java_classes(${lib}/classes RELEASE 17 SOURCES ${sources} JARS ${junit} FLAGS -g -Xlint:-path)

  # Users' programs, which break lint rules on purpose.
  file(GLOB cases CONFIGURE_DEPENDS cases/*.java)
  set(lenient -Xlint:-fallthrough,-cast)
  if(WEFT_JAVA_VERSION GREATER 19)
    string(APPEND lenient ,-lossy-conversions)
  endif()
  weft_java_classes(${lib}/cases-debug RELEASE 17 SOURCES ${cases} FLAGS ${lenient} -g)
  weft_java_classes(${lib}/cases-bare RELEASE 17 SOURCES ${cases} FLAGS ${lenient} -g:none)
endif()

set(common CLASSES ${lib}/classes JARS ${jars})
set(strict ENVIRONMENT WEFT_FALLBACK=error)
weft_java_launcher(tests/java/api ${common} ${strict} RUN weft.support.Suite weft)
weft_java_launcher(tests/java/fallback ${common} ENVIRONMENT WEFT_FALLBACK= RUN weft.support.Suite weft.fallback)
weft_java_launcher(tests/java/processes ${common} RUN weft.support.Suite weft.processes)
weft_java_launcher(tests/java/random ${common} ${strict}
                   RUN -XX:TieredStopAtLevel=1 weft.random.RandomKernels)
weft_java_launcher(tests/java/language ${common} ${strict}
                   RUN -XX:TieredStopAtLevel=1 -Xcheck:jni weft.support.Suite weft.language)
