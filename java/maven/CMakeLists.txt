# The build's `maven` folder: the POMs, sources and javadoc that go into a repository with weft.jar.
set(folder ${PROJECT_BINARY_DIR}/maven)
foreach(name pom.xml weft.pom aparapi.pom)
  configure_file(${name}.in ${folder}/${name} @ONLY)
endforeach()

set(root ${PROJECT_SOURCE_DIR}/java/src)
add_custom_command(
  OUTPUT ${folder}/weft-sources.jar
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${folder}/weft-sources.jar -C ${root} .
          -C ${resources} META-INF/LICENSE
  DEPENDS ${sources}
  VERBATIM)

add_custom_command(
  OUTPUT ${folder}/weft-javadoc.jar
  COMMAND ${CMAKE_COMMAND} -E rm -rf javadoc
  COMMAND ${Java_JAVADOC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 -quiet -notimestamp -Xdoclint:none
          -encoding UTF-8 -windowtitle "Weft ${PROJECT_VERSION}" -d javadoc -sourcepath ${root}
          -subpackages com.aparapi -exclude com.aparapi.internal.engine:com.aparapi.internal.threads
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${folder}/weft-javadoc.jar -C javadoc .
  DEPENDS ${sources}
  VERBATIM)

add_custom_target(weft_maven ALL DEPENDS ${folder}/weft-sources.jar ${folder}/weft-javadoc.jar)
