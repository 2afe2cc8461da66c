/* A grammar, expanded at random. In a production, a $ and a letter stand for another rule, or for a
 * variable: $v is any in scope, $u the newest, and $N a new one. */
#include "index_kernels.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_PRODUCTIONS = 40, MAX_DEPTH = 5 };

struct rule {
    char letter;
    int plain; /* how many of the first productions do not recurse */
    const char *productions[MAX_PRODUCTIONS];
};

// clang-format off
static const struct rule ANY_KERNEL[] = {
    {'k', 9, {"0", "1", "1", "2", "3", "4", "7", "-1", "16", "127", "255", "-128", "32767", "65536",
              "2147483647", "(-2147483647 - 1)", "1073741824", "4294967295u", "9223372036854775807"}},
    {'p', 4, {"n", "n", "w", "w", "m", "s", "$k", "$k", "weft_global_size(0)", "weft_local_size(0)"}},
    {'i', 4, {"$v", "$v", "$u", "$u", "weft_global_id(0)", "weft_global_id(1)", "weft_local_id(0)",
              "weft_group_id(0)", "weft_pass()"}},
    {'T', 1, {"int", "int", "int", "int", "int", "unsigned", "unsigned", "long", "unsigned long",
              "short", "unsigned short", "signed char", "unsigned char"}},
    {'o', 1, {"+", "-", "*", "/", "%", "&", "|", "^"}},
    {'r', 1, {"<", "<", "<=", ">", ">=", "==", "!="}},
    {'b', 1, {"a", "b", "c", "d"}},
    {'e', 8, {"$i", "$i", "$i", "$i", "$i", "$p", "($i + $p)", "($i - $i)", "($e + $e)", "($e - $e)",
              "($e * $p + $e)", "($e $o $e)", "($e $o $p)", "($e << ($e & 7))", "($e >> ($e & 7))",
              "($T)$e", "MIN($e, $e)", "MAX($e, $p)", "($c ? $e : $e)", "$b[$e]", "-($e)", "~$e",
              "__builtin_abs($e)", "($c)"}},
    {'c', 3, {"$i $r $p", "$i $r $i", "$u $r $p", "$e $r $e", "(unsigned)$e < (unsigned)$p",
              "$i >= 0 && $u < $p", "($c && $c)", "($c || $c)", "!($c)"}},
    {'s', 3, {"$b[$e] = 1;", "sum += $b[$e];", "$b[$u] = sum;", "$b[$e] = sum;", "t[$e] += sum;",
              "weft_atomic_add(&a[$e], 1);", "($c ? a : b)[$e] = 2;", "$v = $e;", "$v += $p;",
              "{ $T $N = $E; $B }", "if ($c) { $B }", "if ($c) { $B }", "if ($c) { $B } else { $B }",
              "if ($c) return;",
              "{ int $N = x / w; int $N = x - x / w * w; if ($c && $c) { $b[x + $p] = 5; $B } }",
              "if ($v / $p $r $p && $u % $p $r $k) $b[$u] = 6;",
              "for ($T $N = $E; $u $r $E; $u += $p) { $L }",
              "for ($T $N = $E; $u $r $E; $u++) { $L }",
              "for ($T $N = 0; $u < $E; $u++) { $L }",
              "for ($T $N = $E; $u $r $E; $u--) { $L }",
              "for ($T $N = $E; $u >= 0 && $c; $u -= $k) { $L }",
              "for ($T $N = $E; $u != $E; $u += $k) { $L }",
              "for ($T $N = $E; $u > 0; $u >>= 1) { $L }",
              "for ($T $N = 1; $u < $E; $u *= 2) { $L }",
              "for ($T $N = $E; $u $r $E; $u = $e) { $L }",
              "{ $T $N = $E; do { $B } while (++$u $r $E); }",
              ("for ($T lo = $e, hi = $e, mid; lo $r hi; $c ? (lo = mid + $k) : (hi = mid - $k))"
              "sum += $b[mid = (lo + hi) / 2];"),
              ("for ($T lo = $k, hi = $p, mid; lo < hi; $c ? (lo = mid + 1) : (hi = mid))"
              "sum += $b[mid = lo + (hi - lo) / 2];"),
              "$b[$i + (($e - $i) >> 1)] = 7;",
              "{ int *p = a + $e, *end = p + $e; for (; p $r end; p += $k) *p = 3; }",
              "for (int *p = a, *q = b + $e, *r, j = 0; j < $e; j++) p[$e] = 4, r = p, p = q, q = r;",
              "switch ($e) { case 0: $s case 1: $s break; case 5: $s break; default: $s }"}},
    {'B', 1, {"$s", "$s $s", "$s $s $s"}},
    {'L', 1, {"$B", "$B", "$B", "if ($c) break; $B", "$B if ($c) break;", "if ($c) continue; $B"}},
    {'K', 1, {"$B $B"}},
    {0},
};

/* Mostly linear, so that many stores are certain, and many more nearly so. */
static const struct rule LINEAR_KERNEL[] = {
    {'k', 1, {"0", "1", "1", "2", "3", "4", "-1"}},
    {'p', 1, {"n", "w", "w", "$k", "$k", "m", "weft_global_size(0)", "weft_local_size(0)"}},
    {'i', 1, {"$v", "$u", "$u", "x", "weft_local_id(0)", "weft_group_id(0)", "weft_pass()"}},
    {'T', 1, {"int", "int", "int", "int", "unsigned", "long", "unsigned char", "signed char"}},
    {'r', 1, {"<", "<", "<", "<=", ">", ">=", "==", "!="}},
    {'b', 1, {"a", "a", "b", "c"}},
    {'e', 6, {"$i", "$u", "($i + $p)", "($v * $p + $u)", "($i * $p + $i)", "($p - $i)", "($T)$e",
              "($e + $e)", "(weft_group_id(0) * weft_local_size(0) + weft_local_id(0))"}},
    {'c', 2, {"$i $r $p", "$u $r $p", "$e $r $p", "$e $r $e", "$p $r $p", "d[0] > 0", "($c && $c)",
              "($c || $c)", "$u < MIN($e, $p)"}},
    {'s', 3, {"$b[$e] = 1;", "$b[$u] = 1;", "{ int j = $e; a[2 * j] = 1; a[2 * j + $k] = 2; }",
              "{ $T $N = $E; $B }", "if ($c) { $B }", "if ($c) { $B } else { $B }", "if ($c) return;",
              "if ($c) { a[$u] = d[1]; $s } else { $s a[$u] = 2; }",
              "for ($T $N = 0; $u < $E; $u++) { $L }",
              "for ($T $N = $E; $u $r $E; $u += $p) { $L }",
              "for ($T $N = $p; $u >= 0; $u--) { $L }",
              "for ($T $N = x; $u < n; $u += weft_global_size(0)) { $L }",
              "{ $T $N = $E; do { $B } while (++$u $r $E); }"}},
    {'B', 1, {"$s", "$s", "$s $s"}},
    {'L', 1, {"$B", "$B", "$B", "if ($c) break; $B", "$B if ($c) break;", "if ($c) continue; $B"}},
    {'K', 1, {"$B"}},
    {0},
};
// clang-format on

struct writer {
    FILE *file;
    struct random random;
    const struct rule *grammar;
};

static const char *choose_production(struct writer *writer, char letter, int depth) {
    const struct rule *rule = writer->grammar;
    while (rule->letter != letter)
        rule++;
    int count = rule->plain;
    bool recurses = strchr("ecsBL", letter);
    if (!recurses || random_below(&writer->random, 2 * MAX_DEPTH) >= depth + 1)
        while (count < MAX_PRODUCTIONS && rule->productions[count])
            count++;
    return rule->productions[random_below(&writer->random, count)];
}

/* The variables in scope are v0 up to the one before `variables`. $E is an expression that leaves
 * out the newest, as its initializer must. */
static void expand(struct writer *writer, const char *text, int variables, int depth) {
    for (; *text; text++) {
        if (*text != '$') {
            fputc(*text, writer->file);
            continue;
        }
        char letter = *++text;
        variables += letter == 'N';
        if (letter == 'N' || letter == 'u')
            fprintf(writer->file, "v%d", variables - 1);
        else if (letter == 'v')
            fprintf(writer->file, "v%d", random_below(&writer->random, variables));
        else if (letter == 'E')
            expand(writer, "$e", variables - 1, depth + 2);
        else
            expand(writer, choose_production(writer, letter, depth), variables,
                   depth + (letter == 'e' ? 3 : 1));
    }
}

void write_index_kernel(FILE *file, uint64_t seed) {
    struct writer writer = {file, {seed}, seed % 2 ? ANY_KERNEL : LINEAR_KERNEL};
    fprintf(file,
            "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
            "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
            "WEFT_KERNEL void kernel_%" PRIu64 "(int *a, int *b, unsigned char *c, short *d,\n"
            "                                   int n, int w, long m, short s) {\n"
            "int x = weft_global_id(0), v0 = weft_global_id(1), v1 = x, sum = 0, t[8];\n",
            seed);
    expand(&writer, "$K", 2, -2);
    fputs(seed % 2 ? "\nif (sum + t[1] == 5) b[0] = 0;\n}\n" : "\n}\n", file);
}
