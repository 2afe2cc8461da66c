# What a kernel may not do is a compile error with its line, the construct and a way out.
. "$(dirname "$0")/support/common.sh"

# refused TEXT SOURCE, where the source is one line.
refused() {
    printf '#include <weft.h>\n#define K WEFT_KERNEL void k\n%s\n' "$2" >k.c
    exits 1 "$weft" cc -c k.c
    grep -q "^k.c:3:.* error: .*$1" log || fail "no error about '$1' for $2: $(cat log)"
    has ' note: ' log
    [ ! -e k.o ] || fail "an object was written for $2"
}

printf '#include <weft.h>\nweft_range f(void) { return weft_range(1, 2, 3, 4); }\n' >range.c
exits 1 "$weft" cc -c range.c
has at_most_three_dimensions log
printf '#include <weft.h>\nvoid k(void);\nint f(int n) { return weft_run(k, n); }\n' >range.c
exits 1 "$weft" cc -c range.c
has weft_range log
printf '#include <ctype.h>\n#include <weft.h>\nWEFT_KERNEL void k(int *x) { *x = isdigit(*x); }' >k.c
exits 1 "$weft" cc -c k.c
has "call 'isdigit'" log

refused recursion 'int f(int n) { return n ? f(n - 1) : 0; } K(int *x) { *x = f(*x); }'
refused recursion 'void g(void); K(void) { g(); } void g(void) { k(); }'
refused 'function pointer' 'int f(void) { return 1; } K(int *x) { int (*p)(void) = f; *x = p(); }'
refused 'function pointer' 'K(int (*p)(void)) {}'
refused 'function pointer' 'void f(void) {} void (*const t[])(void) = {f}; K(int i) { t[i](); }'
refused "call 'malloc'" 'void *malloc(size_t); K(void) { malloc(1); }'
has 'scratch buffer' log
refused "call 'get_global_id'" 'K(int *x) { *x = get_global_id(0); }'
has weft_global_id log
refused "call 'cabs'" 'int cabs(int); K(int *x) { *x = cabs(*x); }'
refused "call 'log_to'" 'extern void *sink; void log_to(void *); K(int i) { log_to(&sink); }'
refused "call 'sin'" 'int sin(int *); K(int *x) { *x = sin(x); }'
refused 'write to stderr' 'extern void *stderr; int fflush(void *); K(void) { fflush(stderr); }'
refused "mutable global 'g'" 'int g; K(int *x) { *x = g; }'
refused "mutable global 't'" 'const char *t[] = {"a"}; K(int *x) { *x = *t[0]; }'
has 'const char *const' log
refused "mutable global 'calls'" 'K(void) { static int calls; calls++; }'
refused "mutable global 't'" '_Thread_local int t; K(void) { t = 1; }'
refused "'t' is defined in another file" 'extern const int t[4]; K(int *x) { *x = t[*x]; }'
refused 'array of pointers' 'K(float **rows) {}'
refused 'pointer in a buffer' 'struct n { struct n *next; }; K(struct n *x) { x->next = x; }'
N='struct n { struct n *next; int v; }; K(struct n *x)'
refused 'use one from there' "$N { x->v = x->next->v; }"
refused 'use one from there' "$N { x->v = x->next == 0; }"
refused 'use one from there' "$N { x[1].next = x->next + 1; }"
refused 'use one from there' "$N { struct n own[2] = {x[0], x[1]}; x->v = own[x->v].next->v; }"
refused 'use one from there' "$N { struct n *p = x->v ? x : x->next; p->v = 1; }"
refused 'in local memory' 'K(int *x) { WEFT_LOCAL int *p; p = x; }'
refused "'s.p' holds a bare pointer" 'struct s { int *p; }; K(struct s s) {}'
has WEFT_SPAN log
refused 'pointers and integers' 'K(long *x) { *x = (long)x; }'
refused 'pointers and integers' 'K(long a) { *(int *)a = 1; }'
refused 'different arrays' 'K(int *x) { int own[2]; *x = own - x; }'
refused 'long double' 'K(double *x) { *x = *x * 2.0L; }'
refused 'long double' 'K(long double x) {}'
refused 'long double' 'long double f(long double x) { return x; } K(double *x) { *x = f(*x); }'
refused 'variable-length' 'K(int n) { int a[n]; a[0] = 1; }'
refused alloca 'K(void) { char *p = __builtin_alloca(16); *p = 1; }'
refused 'variable arguments' 'void f(int n, ...) {} K(void) { f(1, 2); }'
refused 'variable arguments' 'K(int n, ...) {}'
refused assembly 'K(void) { __asm__("nop"); }'
refused label 'K(int i) { void *to = i ? &&a : &&b; goto *to; a: b:; }'
refused 'vector types' 'typedef int v __attribute__((vector_size(16))); K(v *x) { *x += *x; }'
refused 128-bit 'K(long *x) { *x = ((__int128)*x << 64) * 0.5; }'
refused 'half floats' 'K(float *x) { *x = (_Float16)*x; }'
refused 'no address' 'inline K(void) {} void f(void) { k(); }'
refused 'return void' 'WEFT_KERNEL int k(void) { return 0; }'
refused 'atomic operation' 'K(short *x) { weft_atomic_inc(x); }'
refused 'atomic must work on' 'K(void) { int own = 0; weft_atomic_inc(&own); }'
refused initializer 'K(int *x) { WEFT_LOCAL int n = 1; *x = n; }'
refused 'local memory, and the limit' 'K(int i) { WEFT_LOCAL char t[48 * 1024 + 1]; t[i] = 1; }'
refused "private memory.*'big'" 'K(int *x) { int big[20000]; big[*x] = 1; *x = big[x[1]]; }'
refused 'more than 240 parameters' 'struct s { int a[241]; }; K(struct s s) {}'

P='int printf(const char *, ...); K(int *x, long n, char *s)'
refused "cannot use '%n'" "$P { printf(\"%n\", x); }"
refused "cannot use '%p'" "$P { printf(\"%p\", x); }"
refused "cannot use '%ls'" "$P { printf(\"%ls\", x); }"
refused "cannot use '%1\$'" "$P { printf(\"%1\$d\", *x); }"
refused "cannot use '%'" "$P { printf(\"100%\"); }"
refused "cannot use '%9999999999d'" "$P { printf(\"%9999999999d\", *x); }"
refused "'%d' takes an int, but its argument is a 64-bit" "$P { printf(\"%d\", n); }"
refused "'%5.1f' takes a floating-point number" "$P { printf(\"%5.1f\", *x); }"
refused "'%s' takes a pointer" "$P { printf(\"%s\", *x); }"
refused "no argument for '%\*d'" "$P { printf(\"%*d\", *x); }"
refused 'more arguments' "$P { printf(\"\", *x); }"
refused 'string literal' "$P { printf(s); }"

doubling='void f0(int *x) { ++*x; }'
for i in $(seq 60); do doubling="$doubling void f$i(int *x) { f$((i - 1))(x); f$((i - 1))(x); }"; done
refused 'more than 200000 instructions' "$doubling K(int *x) { f60(x); }"

chain='void f0(void) {}'
for i in $(seq 1000); do chain="$chain void f$i(void) { f$((i - 1))(); }"; done
refused 'more than 1000 deep' "$chain K(void) { f1000(); }"

# The caret counts characters, and the place is in the helper's own file.
printf '\357\273\277int g; /* \303\251 */\tstatic int f(void) { return g; }\r\n' >helper.h
printf '#include <weft.h>\n#include "helper.h"\nWEFT_KERNEL void k(int *x) { *x = f(); }\n' >k.c
exits 1 "$weft" cc -c k.c
has "In kernel 'k', in its helper 'f'" log
has "helper.h:1:" log
has "$(printf '      | %14s\t%28s^' '' '')" log

# Host code may do all of it.
cat >k.c <<'END'
#include <stdio.h>
#include <weft.h>
int g;
long double host(int n) { int a[n]; a[0] = puts(""); return n ? host(n - 1) + g++ : a[0]; }
WEFT_KERNEL void k(int *x) { if (0) host(1); *x = 1; }
END
exits 0 "$weft" cc -c k.c
