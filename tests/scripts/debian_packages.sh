# The Debian packages: what they depend on, and programs built from them on hosts that have no
# compiler, a read-only home or another LLVM.
. "$(dirname "$0")/support/installing.sh"
needs cpack dpkg-shlibdeps file javac unshare
needs_jar

exits 0 cpack --config "$build/CPackConfig.cmake" -G DEB -B packages
for name in libweft0 weft libweft-java; do
    dpkg-deb --extract packages/"$name"_*.deb .
    dpkg-deb --field packages/"$name"_*.deb Depends >"$name.depends"
    has "libc6 (>= " "$name.depends"
    has "LLVM Exceptions" "usr/share/doc/$name/NOTICE"
    has "Apache License" "usr/share/doc/$name/LICENSE"
    exits 0 zgrep -F "## $version" "usr/share/doc/$name/changelog.gz"
done
has "libweft0 (= $version), clang-19" weft.depends
exits 0 zgrep -F .TH usr/share/man/man1/weft.1.gz
exits 1 grep , libweft0.depends libweft-java.depends
jar=$work/usr/share/java/weft.jar
jar --list --file "$jar" >entries
has META-INF/NOTICE entries
has META-INF/LICENSE entries

exits 0 usr/bin/weft cc "$root"/tests/install/c/*.c -o squares
exits 0 javac -J-XX:TieredStopAtLevel=1 -cp "$jar" -d classes "$root/tests/install/java/Squares.java"
java=$(readlink -f "$(command -v java)")

# ---- Beside each LLVM of this machine, loaded first and so ahead in every search for a symbol ----

others=$(PATH=$PATH:/sbin ldconfig -p | sed -n 's/.*libLLVM.* => //p' | xargs readlink -f | sort -u)
[ -n "$others" ] || fail "found no other LLVM"
for llvm in $others; do
    set -- env LD_PRELOAD="$llvm" WEFT_CACHE_DIR="$work/cache-${llvm##*/}"
    prints_squares "1004 1009" "$@" ./squares
    exits 0 "$@" "$java" -cp "$jar:classes" Squares
    has "java: 81 compiled" log
done

# ---- In a read-only root with only the programs, two of the packages, libc and a JVM ----

jdk=${java%/bin/java}
mkdir -p bare/home bare/tmp bare/proc bare/etc "bare$jdk"
ldd squares "$java" "$jdk/lib/server/libjvm.so" | sed -n 's|^\t[^/]*\(/.*\) (0x.*|\1|p' |
    grep -v libweft | sort -u | xargs cp -L --parents -t bare
for name in libweft0 libweft-java; do dpkg-deb --extract packages/"$name"_*.deb bare; done
cp -R squares classes bare
find /etc -maxdepth 1 -name 'java*' -exec cp -R {} bare/etc \;
find bare -iname '*llvm*' -o -iname '*clang*' -o -iname '*cuda*' >toolchain
[ ! -s toolchain ] || fail "the bare root has $(cat toolchain)"

unshare -Urm true || skip "all else passed, but this machine allows no mount namespace"
in_bare_root() {
    # shellcheck disable=SC2016
    unshare -Urm sh -ec '
        mount --bind bare bare
        mount -o remount,bind,ro bare
        mount --bind "$0" "bare$0"
        mount --rbind /proc bare/proc
        mount -t tmpfs tmp bare/tmp
        chroot=$(PATH=$PATH:/usr/sbin command -v chroot)
        exec env -i HOME=/home WEFT_FALLBACK=error "$chroot" bare "$@"' "$jdk" "$@"
}
prints_squares "1004 1009" in_bare_root /squares
[ "$(wc -l <log)" = 2 ] || fail "a read-only home made it say: $(cat log)"
exits 0 in_bare_root "$java" -cp /usr/share/java/weft.jar:/classes Squares
has "java: 81 compiled" log
lacks WARNING log
