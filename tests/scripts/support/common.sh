# Starts a test of the `weft` command in an empty folder, with $weft and $root set.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$1" && pwd)
weft=$build/bin/weft
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# has TEXT FILE, and its opposite.
has() {
    grep -qF -- "$1" "$2" || fail "no '$1' in: $(cat "$2")"
}
lacks() {
    ! grep -qF -- "$1" "$2" || fail "'$1' in: $(cat "$2")"
}

# exits CODE COMMAND... leaves what the command printed in the file `log`.
exits() {
    expected=$1 actual=0
    shift
    "$@" >log 2>&1 || actual=$?
    [ "$actual" = "$expected" ] || fail "exit code $actual instead of $expected: $*: $(cat log)"
}
