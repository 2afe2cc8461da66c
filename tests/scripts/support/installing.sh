# What the tests of an installed Weft share. tests/install has their users' programs.
. "$(dirname "$0")/support/common.sh"
version=$("$weft" --version | sed -n '1s/^weft //p')
export WEFT_DEVICE=cpu WEFT_FALLBACK=error

skip() {
    echo "$*" >&2
    exit 77
}

needs() {
    for program; do command -v "$program" >/dev/null || skip "there is no $program"; done
}

needs_jar() {
    [ -f "$build/weft.jar" ] || skip "this build has no weft.jar"
}

# prints_squares NUMBERS COMMAND... runs tests/install/c's program.
prints_squares() {
    numbers=$1
    shift
    exits 0 "$@"
    has "parent: $numbers" log
    has "child: $numbers" log
}

# builds_with_cmake OPTIONS... builds a copy of tests/install/c in "project/the build".
builds_with_cmake() {
    cp -R "$root/tests/install/c" project
    exits 0 cmake -S project -B "project/the build" "$@"
    exits 0 cmake --build "project/the build"
    prints_squares "1008 1018" "project/the build/squares"

    sed -i 's/OFFSET = 1000/OFFSET = 5000/' project/squares.h
    exits 0 cmake --build "project/the build"
    prints_squares "5008 5018" "project/the build/squares"
}
