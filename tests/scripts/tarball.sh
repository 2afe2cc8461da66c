# The tarball, unpacked anywhere, serves `weft cc`, CMake, pkg-config and programs built earlier.
. "$(dirname "$0")/support/installing.sh"
needs cpack pkg-config make
sources="$root/tests/install/c"

exits 0 cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages
tar -xf packages/weft-"$version"-linux-*.tar.gz
prefix="$work/moved préfix"
mv weft-"$version"-linux-* "$prefix"
[ -f "$prefix/share/doc/weft/NOTICE" ] || fail "no notices"
exits 1 grep -rlIF -e "$root/" -e "$work" "$prefix/lib" "$prefix/include"

readelf -d "$prefix/lib/libweft.so" >dynamic
has "soname: [libweft.so.0]" dynamic
nm -D --defined-only --format=just-symbols "$prefix/lib/libweft.so" >exports
exits 1 grep -v '^weft_' exports

exits 0 "$prefix/bin/weft" cc "$sources/main.c" "$sources/squares.c" -o squares
prints_squares "1004 1009" ./squares
ldd squares >libraries
has "$prefix/lib/libweft.so.0" libraries

# The launcher, with a quote and a space in a word, shows that the project's own one still runs.
printf '#!/bin/sh\necho "$1" >>"%s/launched"; shift; exec "$@"\n' "$work" >launcher
chmod +x launcher
builds_with_cmake -G "Unix Makefiles" -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_C_COMPILER_LAUNCHER="$work/launcher;it's one"
[ "$(sort -u launched)" = "it's one" ] || fail "the launcher got: $(cat launched)"

ln -s "$prefix" linked
export PKG_CONFIG_PATH="$work/linked/lib/pkgconfig"
exits 0 pkg-config --exact-version="$version" weft
exits 0 "$(pkg-config --variable=weft weft)" cc -c "$sources/squares.c"
# shellcheck disable=SC2046
exits 0 cc "$sources/main.c" squares.o -o squares $(pkg-config --cflags --libs weft)
prints_squares "1004 1009" env LD_LIBRARY_PATH="$prefix/lib" ./squares

# Version 0.1.0 had these functions, and its programs ask for "libweft.so".
mkdir old
for name in buffer_create buffer_free cancel current_pass device_count device_describe get \
    get_part get_statistics last_device last_error launch progress_create progress_free put \
    put_part register_kernel scratch_create unregister_kernel; do
    grep -qx "weft_$name" exports || fail "weft_$name is gone"
    echo "void weft_$name(void) {}"
done >old/stubs.c
exits 0 cc -shared -fPIC -Wl,-soname,libweft.so old/stubs.c -o old/libweft.so
exits 0 cc "$sources/main.c" squares.o -o old/squares -Lold -lweft -lm
prints_squares "1004 1009" env LD_LIBRARY_PATH="$prefix/lib" old/squares
