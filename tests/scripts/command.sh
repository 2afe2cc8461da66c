# The `weft` command, used as people and build systems use a C compiler.
. "$(dirname "$0")/support/common.sh"
export WEFT_DEVICE=cpu TMPDIR="$work/temporary files"
mkdir "$TMPDIR"

exits 0 "$weft" --version && has 'weft 0.' log
exits 0 "$weft" --help && has 'Usage: weft' log
exits 0 "$weft" devices && has 'cpu ' log
exits 0 "$weft" devices --json && has '"id": "cpu",' log && has '"kind": "CPU",' log
exits 2 "$weft" devices --jason && has "Try 'weft devices --help'" log
exits 1 sh -c '"$0" devices >/dev/full' "$weft" && has 'cannot write' log
exits 2 "$weft" && has 'weft --help' log
exits 2 "$weft" launch && has 'unknown command: launch' log
exits 2 "$weft" run -O1
exits 1 "$weft" run absent.c && has absent.c log
exits 1 "$weft" cc -o && has "missing argument to '-o'" log
exits 1 env WEFT_CC=absent-cc "$weft" cc --version && has 'cannot run absent-cc' log

# The manual page and docs/command.md leave out nothing that the help names.
tr -d '\\' <"$build/share/man/man1/weft.1" >manual
for command in '' run cc explain devices cache help; do
    exits 0 "$weft" $command --help && has "Usage: weft $command" log
    for term in $(grep -oE -- '--[a-z-]+|WEFT_[A-Z_]+' log); do
        has "$term" manual
        case $term in -*) has "$term" "$root/docs/command.md" ;; esac
    done
done

# Each file that includes this gets a static kernel of the same name.
mkdir include
: >'include/for kernels.h'
cat >include/fill.h <<'END'
#include <weft.h>
#ifdef WEFT_KERNEL_PASS
#include "for kernels.h"
#endif
static WEFT_KERNEL void fill(int *x) { x[weft_global_id(0)] = VALUE; }
static inline int filled(void) {
    int x[3] = {0};
    return weft_run(fill, weft_range(3), weft_array(x, 3)) == WEFT_OK ? x[2] : -1;
}
END
for part in one:1 two:2; do
    printf '#define VALUE %s\n#include "fill.h"\nint %s(void);\nint %s(void) { return filled(); }\n' \
        "${part#*:}" "${part%:*}" "${part%:*}" >"${part%:*}.c"
done
cat >main.c <<'END'
#include <stdio.h>
int one(void), two(void);
int main(void) { printf("got %d %d\n", one(), two()); return 0; }
END
cat >arrays.c <<'END'
#include <weft.h>
struct pair { int a, b; };
static WEFT_KERNEL void add(char a, float b, float c, char *d, volatile float *sum) {
    *sum = (float)(a + *d) + b + c;
}
int main(void) {
    _Atomic int counter;
    float planes[2][2][2];
    struct pair pair, rows[2][2];
    volatile float sum = 0;
    char letters[] = {(char)200};
    return weft_run(add, weft_range(1), *letters, *letters, 0.5f, weft_array(letters, 1),
                    weft_array(&sum, 1)) || sum != 3.0f * (float)*letters + 0.5f ||
           weft_array(&counter, 1).type != WEFT_TYPE_I32 ||
           weft_array(planes, 2).type != WEFT_TYPE_F32 ||
           weft_array(&pair, 1).type != WEFT_TYPE_STRUCT ||
           weft_array(rows, 2).type != WEFT_TYPE_ROWS;
}
END

# A library with gcc's sanitizers needs programs that have the same.
sanitizers=$(sed -n 's/^WEFT_SANITIZE:STRING=//p' "$build/CMakeCache.txt")
gcc="gcc${sanitizers:+ -fsanitize=$sanitizers}"
set -- "$gcc"
[ -n "$sanitizers" ] || set -- "$gcc" clang-19

strict='-std=c11 -O2 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wredundant-decls -Werror
    -Wdouble-promotion'
for compiler in "$@"; do
    export WEFT_CC=$compiler
    echo "$strict -I 'include' -pthread" >flags
    exits 0 "$weft" cc @flags -MMD -MP -c one.c two.c main.c
    exits 0 "$weft" cc @flags one.o two.o main.o
    exits 0 ./a.out && has 'got 1 2' log
    exits 0 "$weft" cc @flags -std=c99 -fsyntax-only one.c
    exits 0 "$weft" cc @flags arrays.c -o arrays && exits 0 ./arrays
    exits 0 "$weft" cc @flags -funsigned-char arrays.c -o arrays && exits 0 ./arrays
    has 'one.o: one.c' one.d && has 'include/fill.h:' one.d && lacks temporary one.d
    has ' include/for\ kernels.h' one.d && has 'include/for\ kernels.h:' one.d
    exits 0 "$weft" cc @flags -MD -MF rules -MT target -S two.c -o two.s
    has 'target: two.c' rules && lacks temporary rules && lacks temporary two.s
    exits 0 "$weft" cc @flags -march=native -MD -x c one.c -x none two.s main.c -o mixed
    exits 0 ./mixed && has 'got 1 2' log && has 'mixed:' mixed.d
    exits 0 "$weft" cc @flags -flto -B"$(llvm-config-19 --bindir)" one.c two.c main.c -o whole \
        -fuse-ld="$([ "$compiler" = clang-19 ] && echo lld || echo bfd)"
    exits 0 ./whole && has 'got 1 2' log
    exits 0 "$weft" cc -Iinclude -E one.c && has 'void fill(int *x)' log
    rm ./*.o ./*.d
done
export WEFT_CC="$gcc"
exits 0 "$weft" cc -Iinclude -Dpower=2 -Dfirst=1 -Xpreprocessor -MD -Xpreprocessor passed.d -c one.c
has include/fill.h passed.d

# A setting that means nothing is an error, and not ignored.
printf '#include <err.h>\n#include <weft.h>\nWEFT_KERNEL void k(void) {}
int main(void) { if (weft_run(k, weft_range(1))) errx(1, "%%s", weft_last_error()); }\n' >idle.c
exits 0 "$weft" cc idle.c -o idle
for name in THREADS CACHE_MB SPECIALIZE FALLBACK DUMP CPU_ISA CPU_WAY; do
    exits 1 env "WEFT_$name=-1" ./idle && has "WEFT_$name is \"-1\", but must be" log
    exits 0 env "WEFT_$name=" ./idle
done
exits 0 env WEFT_THREADS=0 WEFT_SPECIALIZE=hot WEFT_FALLBACK=warn ./idle
for stage in $(grep -rho 'unit_dump(unit, "[a-z-]*' "$root/src" | cut -d '"' -f 2); do
    exits 0 env WEFT_DUMP="$stage" ./idle
done

export WEFT_CACHE_DIR="$work/cache"
exits 0 ./whole && exits 0 "$weft" cache && has "$work/cache" log && has 'Kernels: 2' log
echo mine >cache/notes
exits 2 "$weft" cache clean
exits 0 "$weft" cache clear --json && has '"kernels": 0,' log && has mine cache/notes

# A library's kernels come and go with it.
cat >load.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **names) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(names[i], RTLD_NOW);
        printf("%d,", ((int (*)(void))dlsym(library, "one"))());
        dlclose(library);
    }
}
END
exits 0 "$weft" cc -Iinclude -shared -fPIC -fvisibility=protected one.c -o libone.so
exits 0 "$weft" cc -Iinclude -shared -fPIC -Dtwo=one -x c - -o libtwo.so <two.c
exits 0 "$weft" run load.c ./libone.so ./libtwo.so ./libone.so && has '1,2,1,' log

# A file as an editor on Windows might save it, in an awkward place.
folder="caf$(printf '\303\251') \"quoted\" it's"
mkdir "$folder"
echo '#define SIZE 4' >"$folder/size.h"
{ printf '\357\273\277'; sed 's/$/\r/'; } >"$folder/my program.c" <<'END'
#define _GNU_SOURCE
#include "size.h"
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <weft.h>
WEFT_KERNEL void past(float *x) { x[SIZE] = M_PIf * FORCED; }
int main(int count, char **words) {
    float x[SIZE];
    int unused;
    weft_run(past, weft_range(1), weft_array(x, SIZE));
    printf("%s\n%s:%d [%s] %d\n", weft_last_error(), __FILE__, __LINE__, words[count - 1],
           omp_get_max_threads() > 0 && cbrt(count) > 1);
    return 7;
}
END
echo '#define FORCED 2' >forced.h
exits 7 "$weft" run -fopenmp -Wall -include forced.h "$folder/my program.c" --help 'two words'
has "$folder/my program.c:7: work item 0: index 4" log
has "$folder/my program.c:12 [two words] 1" log
has "$folder/my program.c:10:9: warning: unused variable" log

# A wrapper such as mpicc names header folders itself.
exits 0 env WEFT_CC="$gcc -I include" "$weft" cc -c one.c

# Only gcc takes a nested function, and only a file with kernels needs clang.
echo 'int main(void) { int inner(void) { return 3; } return inner(); }' >nested.c
exits 3 env WEFT_CLANG=absent-clang "$weft" run nested.c
exits 1 env WEFT_CLANG=absent-clang "$weft" cc -Iinclude -c one.c && has 'run absent-clang' log
printf '#include <weft.h>\nWEFT_KERNEL void k(void) { nothing; }\n' >wrong.c
exits 1 "$weft" cc -c wrong.c && has 'wrong.c:2:28: error' log

[ -z "$(ls -A "$TMPDIR")" ] || fail "temporary files were left: $(ls -R "$TMPDIR")"
