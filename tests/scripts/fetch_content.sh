# A project that fetches Weft from a git URL gets the library and the command, and nothing else.
. "$(dirname "$0")/support/installing.sh"
needs git ninja

# A repository of the working tree, so that changes are tested before they are committed.
git init --quiet --bare --initial-branch=main weft.git
git() { command git --git-dir=weft.git --work-tree="$root" -c user.name=test -c user.email= "$@"; }
git add --all
git commit --quiet --no-gpg-sign --message=Snapshot

# Without a build type Weft would be optimized, which takes twice as long.
builds_with_cmake -G Ninja -DWEFT_GIT_URL="file://$work/weft.git" \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0
built="project/the build"

exits 0 cmake --install "$built" --prefix installed
prints_squares "5008 5018" env LD_LIBRARY_PATH="$(dirname installed/lib*/libweft.so.0)" installed/bin/squares
[ ! -e installed/include ] && [ ! -e installed/bin/weft ] || fail "it installed $(find installed)"

exits 0 cmake "$built" -DCMAKE_BUILD_TYPE=
grep -qx 'CMAKE_BUILD_TYPE:STRING=' "$built/CMakeCache.txt" || fail "it set a build type"
lacks Java_ "$built/CMakeCache.txt"
ninja -C "$built" -t targets all >targets
exits 1 grep -E 'weft-build/(tests|bench|examples|java)' targets
ninja -C "$built" -t commands squares >commands
grep -F weft-src/src/base/error.c commands >ours || true
has " -O2 " ours
grep -F project/main.c commands >theirs || fail "main.c is not compiled"
for flag in -O2 -Wextra -D_GNU_SOURCE; do lacks " $flag " theirs; done
