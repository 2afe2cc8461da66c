# Builds and runs each complete program in the README and the manual: a `c` or `java` block with a
# main function. A `text` block that comes next, before any heading, is what it must print.
. "$(dirname "$0")/support/common.sh"
export WEFT_FALLBACK=error

# Writes each block to PAGE-LINE.LANGUAGE, and a program's output to that name with ".expected".
awk '
    FNR == 1 || (!file && /^#/) { previous = "" }
    file && /^```$/ { close(file); previous = file; file = ""; next }
    file { print >file; next }
    /^```/ {
        page = FILENAME
        gsub(/.*\/|\.md$/, "", page)
        language = substr($0, 4)
        file = language == "text" && previous ? previous ".expected" : page "-" FNR "." language
    }' "$root/README.md" "$root"/docs/*.md

# check SAMPLE COMMAND...
check() {
    sample=$1
    shift
    echo "$sample" | tee -a checked
    "$@" >printed || fail "$sample failed"
    [ ! -f "$sample.expected" ] || diff "$sample.expected" printed || fail "$sample printed otherwise"
}

for sample in $(grep -l 'int main(' -- *.c); do
    exits 0 "$weft" cc -Wall -Wextra -Werror "$sample" -o program
    check "$sample" ./program
done
has README- checked
has c-kernels- checked

[ -f "$build/weft.jar" ] || exit 77
for sample in $(grep -l 'void main(' -- *.java); do
    check "$sample" java -XX:TieredStopAtLevel=1 -cp "$build/weft.jar" "$sample"
done
has java-kernels- checked
