file(GLOB examples CONFIGURE_DEPENDS *.java)
weft_java_classes(examples/java/classes SOURCES ${examples})
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  weft_java_launcher(examples/${name} CLASSES examples/java/classes ENVIRONMENT WEFT_FALLBACK=error
                     RUN ${name})
endforeach()
