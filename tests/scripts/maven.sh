# One command puts Weft in a Maven repository, where it takes the place of a library's Aparapi.
. "$(dirname "$0")/support/installing.sh"
needs mvn
needs_jar
project=$root/tests/install/maven
install_plugin=/usr/share/maven-repo/org/apache/maven/plugins/maven-install-plugin
exec_plugin=/usr/share/maven-repo/org/codehaus/mojo/exec-maven-plugin
[ -d $install_plugin ] && [ -d $exec_plugin ] || skip "Debian's plugins for Maven are missing"

maven() {
    exits 0 env MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn --batch-mode --settings "$project/settings.xml" \
        -Dmaven.repo.local="$work/repository" "$@"
}
version_of() {
    basename "$(find "$1" -name '*.jar' | sort | head -n 1)" .jar | sed 's/.*-//'
}

exits 0 cmake --install "$build" --component java --prefix prefix
maven -f prefix/share/weft/maven -Dinstall-plugin.version="$(version_of $install_plugin)"
installed=repository/weft/weft/$version/weft-$version
cmp "$installed.jar" "$build/weft.jar"
has "<name>Apache-2.0</name>" "$installed.pom"
jar --list --file "$installed-sources.jar" >entries
has com/aparapi/Kernel.java entries
jar --list --file "$installed-javadoc.jar" >entries
has com/aparapi/Kernel.html entries

# The repository has no Aparapi 3.0.0, so Maven would fail if it still looked for that.
library=repository/test/library/1
mkdir -p $library
cp "$project/library-1.pom" $library
exits 0 javac -J-XX:TieredStopAtLevel=1 -cp "$installed.jar" -d classes "$root/tests/install/java/Squares.java"
jar --create --file $library/library-1.jar -C classes .

cp "$project/pom.xml" .
maven -Dweft.version="$version" "org.codehaus.mojo:exec-maven-plugin:$(version_of $exec_plugin):exec" \
    -Dexec.executable=java -Dexec.args="-cp %classpath Squares"
has "java: 81 compiled" log
has "$installed.jar" log
