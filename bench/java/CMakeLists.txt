# The same classes run on Weft and on Aparapi, which needs their debug information.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.java)
weft_java_classes(bench/java/classes SOURCES ${sources} FLAGS -g)
set(common CLASSES bench/java/classes ENVIRONMENT WEFT_FALLBACK=error)
weft_java_launcher(bench/java/measure ${common} RUN Measure)
weft_java_launcher(bench/java/overheads ${common} RUN Overheads)
if(TARGET bench-java-classes)
  add_dependencies(benchmarks bench-java-classes)
endif()

# Downloads from Maven Central, so nothing depends on it. What only other systems and Scala programs
# load is left out, since it would be a third of a GPU pack.
add_custom_target(bench-aparapi
  COMMAND mvn --batch-mode --quiet --file ${CMAKE_CURRENT_SOURCE_DIR}/pom.xml dependency:unpack-dependencies
          -DoutputDirectory=${CMAKE_CURRENT_BINARY_DIR}/aparapi
          -Dmdep.unpack.excludes=win/**,osx/**,**/*arm*.so,**/*aarch64.so,**/*x86.so,scala/**
          -DmarkersDirectory=${CMAKE_CURRENT_BINARY_DIR}/aparapi
  VERBATIM)
