# The shape of the kernel IR that the C front end writes, on which the later passes' speed rests.
. "$(dirname "$0")/support/common.sh"

# translate SOURCE [OPTION...] leaves the IR in `log`.
translate() {
    printf '#include <weft.h>\n#define K WEFT_KERNEL void k\n%s\n' "$1" >k.c
    shift
    exits 0 env WEFT_DUMP=front "$weft" cc -fsyntax-only "$@" k.c
}
count() {
    [ "$(grep -c -- "$2" log)" = "$1" ] || fail "not $1 of '$2' in: $(cat log)"
}

translate 'K(float *x, int i) { x[i] = 1; }'
has '%3 = sext i32 %2 to i64' log
has 'call void @weft.check(i32 0, i64 %3, i64 %1)' log
has 'getelementptr float, ptr %0, i64 %3' log

translate 'struct p { float x, y, z; }; K(struct p *p, int i) { p[i].y = 1; }'
has 'call void @weft.check(i32 0, i64 %3, i64 %1)' log
count 1 'call void @weft.check'

translate 'typedef struct { float x, y; WEFT_SPAN(float) out; } s; typedef struct { float x, y; } v;
           v half(v a) { return (v){a.x / 2, a.y / 2}; }
           void put(const s *to, float *value) { to->out.data[0] = *value; }
           K(s all) { float unset, t[2] = {0}; t[1] = half((v){all.x, unset}).x; put(&all, t + 1); }'
lacks alloca log
count 1 'call void @weft.check'

translate 'struct f { float w[4]; int taps; WEFT_SPAN(float) out; };
           K(struct f f) { for (int k = 0; k < f.taps; k++) f.out.data[k] = f.w[k]; }'
count 1 alloca
count 1 ' = load '

translate 'K(const int *x, int n, int *sum) { for (const int *p = x; p < x + n; p++) *sum += *p; }'
lacks 'phi ptr' log
lacks 'getelementptr i8' log

translate 'K(char *bytes, int i) { *(int *)(bytes + i) = 1; }'
has 'store i32 1, ptr %5, align 1' log

translate 'K(float *x) { *x = *x * x[1] + x[2]; }' -march=native -O3 -ffp-contract=fast
lacks contract log
translate 'K(float *x) { *x = *x * x[1] + x[2]; }' -ffast-math
has 'fadd reassoc nsz arcp contract afn' log
translate 'K(float *x) { *x += x[1]; }' -O2 -Ofast
has reassoc log
translate 'K(float *x) { *x += x[1]; }' -Ofast -O2
lacks reassoc log
