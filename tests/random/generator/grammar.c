#include "grammar.h"

#include <stddef.h>

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long texts go on over several lines */
static const char *const *const rules[128] = {
    /* Small numbers, loop bounds, and types of index. */
    ['c'] = TEXTS("1", "2", "3", "4", "5", "7", "8", "9", "15", "16", "31", "32", "64"),
    ['n'] = TEXTS("n", "n", "n", "3", "20"),
    ['t'] = TEXTS("i32", "u32", "i64", "u64"),

    /* The item's place, from a flat id. */
    ['F'] = TEXTS("x = id % w, y = id / w", "y = id / w, x = id - y * w", "y = id % h, x = id / h",
                  "x = ($t)id % w, y = ($t)id / w", "x = id % -w, y = -(id / -w)",
                  "x = id % w, y = id / w % h"),

    /* Indices: regular ones, any, and those in a loop over k. */
    ['r'] = TEXTS("i", "i", "i + $c", "3 * i", "3 * i + 1", "3 * i + 2", "($t)i * 2 + 1",
                  "4 * i + $c", "count - 1 - i", "y * w + x"),
    ['x'] = TEXTS("$r", "$r", "$r", "$r", "$r", "x", "y", "n", "x * h + y", "i * $c + $c",
                  "2 * (count - i)", "i ^ $c", "i ^ n", "(i ^ 1 << n % 7) + n", "i / $c", "i % $c",
                  "i / n", "i % n", "i & -$c", "(i + n) % count", "clamp(i - $c, count)",
                  "y * w + lesser(x + $c, w - 1)", "y * w + (x + w - 1) % w", "(y + 1) % h * w + x",
                  "clamp(y - 1, h) * w + clamp(x + 1, w)", "i * 2654435761u % count",
                  "y / 2 * (w / 2) + x / 2", "(u8)i", "i * 2 / 3", "(int)(x * 0.7f) + y * w",
                  "(u16)(i * $c)", "(p > q) + i", "v > p ? i : x"),
    ['y'] = TEXTS("y * n + k", "y * n + k", "k * h + y", "k"),
    ['z'] = TEXTS("k * w + x", "k * w + x", "k * w + x", "x * n + k", "x + k", "(k * w + x) * 2"),
    ['k'] =
        TEXTS("$y", "$z", "i * n + k", "i * n + k", "($t)i * (n + 1) + k + 1", "i * 20 + k",
              "i * n + 2 * k", "i * n + 40 - k", "k * count + i", "i + k", "i ^ k",
              "y * w + clamp(x + k - 2, w)", "(i + k) % count", "(u8)(i + k)", "i % $c * n + k"),

    /* Conditions. */
    ['?'] = TEXTS("x < w - $c", "y > 0", "y < h - 1", "x > 0 && x < w - 1 && y > 0 && y < h - 1",
                  "x == 0 || y == h - 1", "x <= y", "i >= $c", "i < count - $c", "i % $c == 0",
                  "(x + y) & 1", "i & $c", "(i ^ n) > i", "n > 12", "v > 0", "p < q", "x != n",
                  "weft_pass() == 0"),

    /* Statements. */
    ['u'] = TEXTS(
        "p = @a[$x];\nq = @b[$x];\nv += $e;", "p = @a[$r];\nq = @a[$r];\nv = $e;",
        "p = @a[i];\nq = @a[i];\nv += @a[i];\nv += $e;", "p = @b[$x];\nv -= p;",
        "p = @a[$x];\nv += @b[(int)p & $c];", "v += @b[i * 7 % ($c * $c)];",
        "v += primes[($x) % 11];", "v += @b[(u8)(i * 37 + $c)];",
        "{\nint j = $x;\np = @a[j];\nv += p;\nq = @a[j + 1];\nv += $e;\nv -= @a[j + $c % 8];\n}"),
    ['w'] = TEXTS("@out[$o] = v;", "@out[$o] = p;\n@out[$o] = v;\n@out[$o] = q;", "@twin[$o] += v;",
                  "p = @twin[$o];\n@out[$o] = v;\nq = @twin[$o];\nv += p - q;",
                  "p = @twin[$o];\nq = @twin[$o];\n@twin[$o] = q + v;\n@twin[$o] = p;",
                  "{\nC whole = AT(twin, $o);\nAT(out, $o) = whole;\n}",
                  "{\nint first = $?;\nC whole = EITHER(first, out, twin, $o);\n"
                  "EITHER(first, twin, out, $o) = whole;\n}"),
    ['b'] = TEXTS(
        "v += @a[$y] * @b[$z];", "v += @a[$y] * @b[$z];", "v += @a[$k] * @b[$k];",
        "p = @a[$k];\nq = @b[$k];\nv += $e;", "p = @a[$k];\nv = p > v ? p : v;",
        "@twin[$o] += @a[$y] * @b[$z];", "if ($?)\nv += @b[$k];", "$b\n$b",
        "if (k != 2)\nv += weft_global_id(0) % n + @a[$k];", "v += x + i * k + primes[k % 11];",
        "if (x + k >= 2 && x + k - 2 < w)\nv += @a[y * w + x + k - 2] * @b[k];",
        "p = @a[$k];\nif (p > 20)\nbreak;\nv += p;", "v += @a[$k];\n@out[$O] = v;",
        "@out[$O] = @a[$k];", "@twin[$O] += @a[$k];", "p = @twin[$O];\nv += p;\n@twin[$O] = v;",
        "v += @twin[$O];", "p = @a[$k];\n@out[$O] = p;\nif (p > 25)\nbreak;"),
    ['l'] = TEXTS("for (int k = 0; k < $n; k++) {\n$b\n}", "for (int k = 0; k < $n; k++) {\n$b\n}",
                  "for (int k = 0; k < $n; k++) {\n$b\n}", "for (int k = n; k-- > 0;) {\n$b\n}",
                  "for (int k = x % 3; k < n; k += 2) {\n$b\n}",
                  "for (int k = 0; k <= lesser(y, n); k++) {\n$b\n}",
                  "for (int k = x; k < n; k++) {\n$b\n}",
                  "for (int k = 0, j = i; j < count; j += count / n + 1, k++) {\n$b\n}",
                  "for (int k = 0, j = 0; j < i; j += count / n + 1, k++) {\n$b\n}",
                  "for (int k = 0, j = x - 2; j <= x + n - 3; j++, k++) {\n$b\n}",
                  "for (int k = 0; k < i * 7 % 23; k++) {\n$b\n}",
                  "for (int k = 0; k < n && q < 25; k++) {\n$b\nq = @a[$k];\n}",
                  "q = @b[$x];\nfor (int k = 0; k < 30 && k < q; k++) {\n$b\n}",
                  "for (int j = 0; j < n % 3; j++)\nfor (int k = j; k < n; k++) {\n$b\n}"),
    ['p'] = TEXTS("for (int k = 0; k < n; k++)\nv += @a[y * n + k] * @b[k * w + x];",
                  "for (int k = 0; k < $n; k++)\nv += @a[$y] * @b[$z];",
                  "for (int k = 0; k < n; k++)\n@twin[$o] += @a[$y] * @b[$z];",
                  "for (int k = 0; k < n; k++) {\np = @a[$y];\nq = @b[$z];\nv += $e;\n}",
                  "if ($?) {\n$p\n}", "$w\n$p"),
    ['s'] = TEXTS("$u", "$u", "$u", "$u", "$l", "$l", "$l", "$l", "$w", "$w", "if ($?) {\n$s\n}",
                  "if ($?) {\n$s\n}", "if ($?) {\n$s\n} else {\n$s\n}",
                  "if (x > 0)\nv += @a[y * w + x - 1];\nif (y > 0)\nv += @a[y * w + x - w];",
                  "if ($?)\nv += @b[y * w + x - 1];", "@twin[$o] += p;\nif ($?)\nv += @a[$x];",
                  "@out[$o] = q;\n@twin[$o] += q;\nv += @a[clamp(i - $c, count)];",
                  "{\nV own[6] = {p, q};\nown[i % 6] += v;\nv += own[(x + n) % 6];\n}",
                  "{\nV one[40] = {p}, two[40] = {q}, *now = one, *next = two;\n"
                  "for (int j = 0; j < i % 3 + n % 2; j++) {\nfor (int k = 1; k < n; k++)\n"
                  "next[k] = now[k - 1] + @a[$k];\nV *last = now;\nnow = next;\nnext = last;\n}\n"
                  "v += now[x % n];\n}"),

    /* In a group of gx by gy = g items, this one is at lx and ly, and has the number l. */
    ['j'] = TEXTS("g - 1 - l", "(l + $c) % g", "l ^ 1", "l ^ n", "l / 2", "lx * gy + ly", "0",
                  "clamp(l - $c, g)", "ly * gx", "lx", "2 * l % g", "n", "(i * 5 + n) % g"),
    ['m'] = TEXTS(
        "for (int s = g / 2; s > 0; s /= 2) {\nif (l < s)\nT[l] += T[l + s];\nweft_barrier();\n}",
        "for (int s = 1; s < g; s *= 2) {\nif (l % (2 * s) == 0 && l + s < g)\n"
        "T[l] += T[l + s];\nweft_barrier();\n}",
        "for (int s = 1; s < g; s *= 2) {\nint j = 2 * s * (l + 1) - 1;\nif (j < g)\n"
        "T[j] += T[j - s];\nweft_barrier();\n}",
        "for (int s = 1; s < g; s *= 2) {\np = l >= s ? T[l - s] : 0;\nweft_barrier();\n"
        "T[l] += p;\nweft_barrier();\n}",
        "for (int s = g / 2; s > 0; s /= 2) {\nint j = l ^ s;\n"
        "if (!(g & (g - 1)) && j > l && T[l] > T[j]) {\np = T[l];\nT[l] = T[j];\nT[j] = p;\n}\n"
        "weft_barrier();\n}",
        "for (int r = 2; r <= lesser(g, 16); r *= 2)\nfor (int s = r / 2; s > 0; s /= 2) {\n"
        "int j = 2 * l - (l & (s - 1));\nif (j + s < g && (T[j] > T[j + s]) == !(j & r)) {\n"
        "p = T[j];\nT[j] = T[j + s];\nT[j + s] = p;\n}\nweft_barrier();\n}",
        "for (int k = 0; k < gy; k++)\nv += T[k * gx + lx] * T[ly * gx + k % gx];",
        "for (int k = 0; k < n % 4; k++) {\np = T[$j];\nweft_barrier();\nT[l] = p + @a[$k];\n"
        "weft_barrier();\n}",
        "p = T[$j];\nweft_barrier();\nif ($?)\nT[g - 1 - l] = p;\nweft_barrier();", "q = T[$j];"),
    ['f'] = TEXTS("T[l] = v;", "T[l] = @a[$x];", "T[l] = @a[$r];", "if ($?)\nT[l] = @b[$x];",
                  "p = @a[$r];\nif (p > 3)\nT[l] = p;", "T[lx * gy + ly] = @b[$r];"),
    ['g'] = TEXTS("$f\nweft_barrier();\n$m\nv += T[$j];\nweft_barrier();"),
    ['P'] =
        TEXTS("for (int k = 0; k < n / 8; k++) {\nT[l] = @a[$k];\nweft_barrier();\n"
              "for (int j = 0; j < lesser(gx, gy); j++)\nv += T[j * gx + lx] * T[ly * gx + j];\n"
              "weft_barrier();\n}",
              "$p", "$p\n$g"),
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const char *const *const integer_expressions =
    TEXTS("p + q", "p * q", "(77 * p + 150 * q + 128) >> 8", "(p - q) >> $c % 8", "p * q / 255",
          "(p + q + 1) / $c", "(p - q) / $c", "__builtin_abs((i32)(p - q))", "lesser(p + q, 255)",
          "clamp(3 * p - q, 256)", "(p << 8) | (q & 255)", "(p * $c - q * 200) & 0xff0", "p ^ q",
          "(V)((unsigned __int128)p * -0x61c8864680b583eb + q >> 63 + $c)", "p / n", "p % n",
          "p / ((q & 1023) + 1)", "(u32)(p * 257) >> 3", "($e) + ($e)", "lesser($e, $e)",
          "(($e) >> 1) * $c", "(i8)($e) * (u8)($e)");

static const char *const *const real_expressions =
    TEXTS("p + q", "p * q", "p - q * $c", "p < q ? p : q", "p / (q * q + 1)");

const char *const *texts_for(char rule, bool is_real) {
    if (rule == 'e')
        return is_real ? real_expressions : integer_expressions;
    return rules[(unsigned char)rule];
}
