/* Kernels as users write them: which checks are dropped, and which elements are moved. */
#include "base/numbers.h"
#include "ir/builtins.h"
#include "ir/values.h"
#include "support/c_kernels.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* Elements, from `begin` up to `end`. */
struct span {
    int64_t begin, end;
};

/* Unless it says otherwise, a sample runs W by H items if it mentions y, and else N; n is N, w is W
 * and h is H; every buffer has N elements; and no check is left. */
enum { W = 16, H = 8, N = W * H, GROUP = 16, LONG_KERNEL_ACCESSES = 2048 };

struct sample {
    const char *body;
    int32_t size[2], origin, passes;
    struct span items; /* the part of the first dimension that runs */
    int32_t n;
    int64_t count;
    size_t checks_left;
    struct span reads;        /* of `in`, if given */
    struct span writes, must; /* of `out`; the first only if given */
};

#define ALL {0, N}
#define ROUNDED_UP .size = {N + GROUP}
#define ROUNDED_UP_2D .size = {W + GROUP, H + 1}

static const char PRELUDE[] =
    "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
    "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define FOR(j, from, to) for (int j = from; j < to; j++)\n"
    "static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }\n"
    "static const int TABLE[256] = {1, 2, 3, [255] = 4};\n"
    "struct point { int a; short b, c; long d; };\n";

static const char KERNEL[] =
    "%sWEFT_KERNEL void kernel_%zu(int *out, const int *in, int n, int w, int h) {\n"
    "    int i = weft_global_id(0), x = i, y = weft_global_id(1), sum = 0;\n"
    "    int lid = weft_local_id(0), size = weft_local_size(0), group = weft_group_id(0);\n"
    "    %s\n"
    "}\n";

// clang-format off
static const struct sample SAMPLES[] = {
    /* Ids and guards */
    {"out[i] = in[i];", .reads = ALL, .writes = ALL, .must = ALL},
    {"out[i] = in[i];", .items = {32, 48}, .reads = {32, 48}, .writes = {32, 48}, .must = {32, 48}},
    {"out[i] = in[i + 3];", .size = {GROUP}, .origin = 5, .reads = {8, 24}, .must = {5, 21}},
    {"out[i] = in[i];", .count = N - 1, .checks_left = 2},
    {"out[i] = in[i - 1];", .checks_left = 1, .reads = {0, N - 1}},
    {"out[n - 1 - i] = in[i];", .must = ALL},
    {"if (i < n) out[i] = in[i];", ROUNDED_UP, .n = 100, .reads = {0, 100}, .must = {0, 100}},
    {"if (i >= n) return; out[i] = in[i];", ROUNDED_UP, .must = ALL},
    {"if (i <= n) out[i] = in[i];", ROUNDED_UP, .checks_left = 2},
    {"size_t k = i; if (k < (size_t)n) out[k] = in[k];", ROUNDED_UP, .must = ALL},
    {"unsigned k = i; if (k + 1 < n) out[k] = in[k + 1];", ROUNDED_UP, .must = {0, N - 1}},
    {"if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];", .reads = ALL, .must = {1, N - 1}},
    {"if (i == 0 || i == n - 1) return; out[i] = in[i - 1] + in[i + 1];", .must = {1, N - 1}},
    {"if ((unsigned)(i - 2) < n - 4) out[i] = in[i - 2] + in[i + 2];", .must = {2, N - 2}},
    {"out[i] = i ? in[i - 1] : 0;", .reads = {0, N - 1}, .must = ALL},
    {"if (2 * i + 1 < n) out[i] = in[2 * i] + in[2 * i + 1];", .reads = ALL, .must = {0, N / 2}},
    {"out[i] = 0; if (n > 1000) out[i] = in[i + 1000];", .must = ALL},
    {"int k = group * size + lid; if (k < n) out[k] = in[k];", ROUNDED_UP, .n = 99, .must = {0, 99}},
    {"out[i] = in[i - lid + size - 1];", .reads = {GROUP - 1, N}, .must = ALL},
    {"if (lid == 0) out[group] = in[i];", .writes = {0, N / GROUP}, .must = {0, N / GROUP}},
    {"out[weft_pass() * w + i] = 1;", .size = {W}, .passes = 3, .must = {0, 3 * W}},
    {"out[(long)i * n] = 1;", .n = 1 << 30, .count = INT64_C(1) << 38},
    {"out[i * n] = 1;", .n = 1 << 30, .count = INT64_C(1) << 38, .checks_left = 1},

    /* Two dimensions and stencils */
    {"out[y * w + x] = in[x * h + y];", .reads = ALL, .must = ALL},
    {"out[y * w + x] = 1;", .size = {W, 3}, .must = {0, 3 * W}},
    {"out[y * (w + 1) + x] = 1;", .count = 2 * N, .writes = {0, N + H - 1}},
    {"if (x < w && y < h) out[y * w + x] = 1;", ROUNDED_UP_2D, .must = ALL},
    {"if (x >= w || y >= h) return; ((int (*)[w])out)[y][x] = 1;", ROUNDED_UP_2D, .must = ALL},
    {"int k = y * w + x; if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) { out[k] = 0; return; }"
     "out[k] = in[k - w - 1] + in[k + w + 1];", .reads = ALL, .must = ALL},
    {"FOR(dy, -1, 2) FOR(dx, -1, 2) sum += in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];"
     "out[y * w + x] = sum;", .reads = ALL, .must = ALL},
    {"FOR(dy, -n, n) FOR(dx, -n, n) if (x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h)"
     "sum += in[(y + dy) * w + x + dx]; out[y * w + x] = sum;", .reads = ALL, .must = ALL},
    {"FOR(dx, -2, 3) { int k = x + dx; if (k < 0) k = -k; if (k >= w) k = 2 * w - 2 - k;"
     "sum += in[y * w + k]; } out[y * w + x] = sum;", .must = ALL},
    {"out[y * w + x] = in[MAX(y - 1, 0) * w + MIN(x + 1, w - 1)];", .reads = {1, N - W}, .must = ALL},
    {"out[y * w + x] = in[(y + h - 1) % h * w + (x + 1) % w];", .reads = ALL, .must = ALL},
    {"out[y * w + x] = in[y * w + (x == 0 ? w - 1 : x - 1)] + in[x + 1 == w ? 0 : x + 1];", .must = ALL},
    {"int r = i / w, c = i % w; out[i] = in[c * h + r];", .reads = ALL, .must = ALL},
    {"int r = i / w, c = i - r * w; out[i] = in[c * h + r];", .reads = ALL, .must = ALL},
    {"int r = i / w, c = i % w; out[i] = c > 0 && r > 0 ? in[i - 1] + in[i - w] : 0;", .must = ALL},
    {"int r = i / w, c = i % w; out[i] = c < w - 1 && r < h - 1 ? in[i + 1] + in[i + w] : 0;", .must = ALL},

    /* Bits, tables and data */
    {"out[i] = in[i ^ 1] + in[i ^ w] + in[i | 3] + in[i & ~3] + in[i >> 1] + in[(i * 77) & (n - 1)];", .must = ALL},
    {"out[i] = in[i ^ (1 << weft_pass())];", .passes = 7, .must = ALL},
    {"out[i] = TABLE[(unsigned char)in[i]] + TABLE[in[i] >> 8 & 255] + TABLE[in[i] + 0u >> 24];", .must = ALL},
    {"out[i] = TABLE[in[i] & 511];", .checks_left = 1},
    {"int k = in[i]; if (k >= 0 && k < w) weft_atomic_inc(&out[k]);", .writes = {0, W}},
    {"out[(unsigned)in[i] % w] = 1;", .writes = {0, W}},
    {"out[in[i] % w] = 1;", .checks_left = 1, .writes = {0, W}},
    {"out[in[i]] = 1;", .checks_left = 1, .writes = ALL},
    {"FOR(j, in[i], in[0]) out[j] = in[j] + in[j / 2];", .checks_left = 1},
    {"int d = in[i]; out[i] = d ? n / d : n % (i + 1) + i / w;", .must = ALL},
    {"out[i] = n / i;", .checks_left = 1},
    {"(in[i] ? out : out + 1)[i] = 1;", .size = {GROUP}, .writes = {0, GROUP + 1}},

    /* Loops */
    {"FOR(j, 0, w) sum += in[i * w + j]; out[i] = sum;", .size = {H}, .reads = ALL, .must = {0, H}},
    {"for (int j = n - 1; j >= 0; j--) sum += in[j]; out[i] = sum;", .reads = ALL, .must = ALL},
    {"for (unsigned j = n; j-- > 0;) sum += in[j]; out[i] = sum;", .reads = ALL, .must = ALL},
    {"for (long j = 1; j <= n; j += 3) sum += in[j - 1]; out[i] = sum;", .reads = {0, N - 1}, .must = ALL},
    {"for (int j = 0; j != n; j += 2) sum += in[j + 1]; out[i] = sum;", .reads = {1, N}, .must = ALL},
    {"for (int j = 0; j != n; j += 2) sum += in[j]; out[i] = sum;", .n = 7, .checks_left = 1},
    {"for (signed char j = 0; j < n; j++) sum += in[j]; out[i] = sum;", .checks_left = 1},
    {"int j = 0; while (j < n && in[j] != i) j++; out[i] = j;", .reads = ALL, .must = ALL},
    {"int j = i; while (j > 0 && in[j - 1]) j--; out[i] = in[j];", .reads = ALL, .must = ALL},
    {"FOR(j, 0, i) sum += in[i - j - 1]; out[i] = sum;", .reads = {0, N - 1}, .must = ALL},
    {"FOR(j, i + 1, n) FOR(k, j, n) sum += in[k - j] + in[j - i]; out[i] = sum;", .must = ALL},
    {"FOR(j, 0, w) if (i >= j) sum += in[i - j]; out[i] = sum;", .reads = ALL, .must = ALL},
    {"for (int j = i; j < n; j += weft_global_size(0)) out[j] = in[j];", .size = {48}, .must = ALL},
    {"for (int j = i; j < n; j += weft_global_size(0)) out[j] = 1;", .n = 50, .must = {0, 50}},
    {"for (int j = lid; j < w; j += size) out[group * w + j] = 1;", .must = ALL},
    {"FOR(j, 0, w) out[i * w + j] = 1;", .size = {H}, .must = ALL},
    {"FOR(j, 0, h) out[j * w + i] = 1;", .size = {W}, .must = ALL},
    {"FOR(j, i * w, MIN(i * w + w, n)) out[j] = 1;", .size = {H}, .n = 120, .must = {0, 120}},
    {"FOR(j, 0, w) { if (in[j]) break; out[i * w + j] = 1; }", .size = {H}, .writes = ALL},
    {"const int *p = in + i; FOR(j, 0, h) { sum += *p; p += w; } out[i] = sum;", .size = {W}, .reads = ALL, .must = {0, W}},
    {"for (int *p = out + i * w, *end = p + w; p < end; p++) *p = 1;", .size = {H}, .must = ALL},
    {"for (int *p = out + i * w, *end = p + w; p != end; p++) *p = 1;", .size = {H}, .must = ALL},
    {"int *p = out + i * w; while (w--) *p++ = 1;", .size = {H}, .must = ALL},
    {"int k = i; FOR(j, 0, 500) { sum += in[k]; if (++k == n) k = 0; } out[i] = sum;", .must = ALL},
    {"int t[16]; FOR(j, 0, w) t[j] = in[j]; FOR(j, 1, w) t[j] += t[j - 1]; out[i] = t[i & 15];", .must = ALL},

    /* Binary searches */
    {"int lo = 0, hi = n; while (lo < hi) { int mid = (lo + hi) / 2;"
     "if (in[mid] < i) lo = mid + 1; else hi = mid; } out[i] = lo;", .reads = ALL, .must = ALL},
    {"int lo = 0, hi = n; while (lo < hi) { int mid = lo + (hi - lo) / 2;"
     "if (in[mid] < i) lo = mid + 1; else hi = mid; } out[i] = lo;", .reads = ALL, .must = ALL},
    {"int lo = 0, hi = n - 1; while (lo <= hi) { int mid = (unsigned)(lo + hi) >> 1; if (in[mid] == i) break;"
     "if (in[mid] < i) lo = mid + 1; else hi = mid - 1; } out[i] = lo;", .reads = ALL, .must = ALL},
    {"int lo = 0, hi = n - 1; while (lo <= hi) { int mid = lo + ((hi - lo) >> 1);"
     "if (in[mid] < i) lo = mid + 1; else hi = mid - 1; } out[i] = lo;", .reads = ALL, .must = ALL},
    {"int lo = 0, hi = n; while (lo <= hi) { int mid = (lo + hi) / 2;"
     "if (in[mid] < i) lo = mid + 1; else hi = mid - 1; } out[i] = lo;", .checks_left = 1},

    /* Local memory */
    {"WEFT_LOCAL int t[16]; t[lid] = in[i]; for (int s = size / 2; s > 0; s >>= 1) {"
     "weft_barrier(); if (lid < s) t[lid] += t[lid + s]; } if (!lid) out[group] = t[0];", .must = {0, N / GROUP}},
    {"WEFT_LOCAL int t[16]; t[lid] = in[i]; for (unsigned s = size / 2; s; s /= 2) {"
     "weft_barrier(); if (lid < s) t[lid] += t[lid + s]; } out[i] = t[0];", .must = ALL},
    {"WEFT_LOCAL int t[16]; t[lid] = in[i]; for (int d = 1; d < size; d *= 2) { weft_barrier();"
     "int v = lid >= d ? t[lid - d] : 0; weft_barrier(); t[lid] += v; } out[i] = t[lid];", .must = ALL},
    {"WEFT_LOCAL int t[2][16]; int k = 0; for (int d = 1; d < size; d <<= 1, k = 1 - k) {"
     "weft_barrier(); t[1 - k][lid] = t[k][lid ^ d]; } out[i] = t[k][lid];", .must = ALL},
    {"WEFT_LOCAL int a[16], b[16]; int *p = a, *q = b; FOR(j, 0, n) { weft_barrier();"
     "q[lid] = p[size - 1 - lid]; int *r = p; p = q; q = r; } out[i] = p[lid];", .must = ALL},
    {"WEFT_LOCAL int t[16]; for (int k = 0; k < n; k += 16) { t[lid] = in[k + lid]; weft_barrier();"
     "FOR(j, 0, 16) sum += t[j]; weft_barrier(); } out[i] = sum;", .reads = ALL, .must = ALL},
    {"WEFT_LOCAL int t[16]; for (int k = 0; k < n; k += size) { t[lid] = k + lid < n ? in[k + lid] : 0;"
     "weft_barrier(); sum += t[0]; } out[i] = sum;", .n = 99, .reads = {0, 99}, .must = ALL},
    {"if (in[i]) weft_barrier(); out[i] = 1;", .writes = ALL},

    /* Gaps */
    {"out[2 * i] = 1;", .size = {N / 2}, .writes = {0, N - 1}},
    {"out[2 * i] = 1; out[2 * i + 1] = 2;", .size = {N / 2}, .must = ALL},
    {"FOR(k, 0, 4) out[4 * i + k] = k;", .size = {N / 4}, .must = ALL},
    {"FOR(k, 0, 3) out[4 * i + k] = k;", .size = {N / 4}, .writes = {0, N - 1}},
    {"out[i] = 1; out[i + 64] = 2;", .size = {N / 2}, .must = ALL},
    {"if (in[i]) out[i] = 1;", .writes = ALL},
    {"if (in[i]) out[i] = in[0] / w; else out[i] = in[1];", .must = ALL},
    {"switch (in[i]) { case 1: out[i] = in[2]; break; case 7: out[i] = 5; break; default: out[i] = 0; }", .must = ALL},
    {"((struct point *)out)[i] = (struct point){1, 2, 3, i};", .size = {N / 4}, .must = ALL},
    {"struct point *p = (struct point *)out + i; p->a = p->b = p->d = 1;", .size = {N / 4}, .writes = ALL},
};
// clang-format on

struct trial {
    const struct sample *sample;
    struct prepared_kernel kernel;
    size_t failures;
};

static void evaluate(const struct trial *trial, uint64_t *proved, struct buffer_use *uses) {
    const struct sample *sample = trial->sample;
    bool is_flat = !strstr(sample->body, "y");
    int32_t width = sample->size[0] ? sample->size[0] : is_flat ? N : W;
    int32_t height = sample->size[1] ? sample->size[1] : is_flat ? 1 : H;
    struct geometry geometry = {{width, height, 1}, {sample->origin}, {MIN(width, GROUP), 1, 1}};
    struct box box = {{(int32_t)sample->items.begin},
                      {sample->items.end ? (int32_t)sample->items.end : width, height, 1}};
    uint64_t count = sample->count ? sample->count : N;
    uint64_t slots[MAX_SLOTS] = {1, count, 1, count, sample->n ? sample->n : N, W, H};
    const struct kernel_image *image = trial->kernel.image;
    for (size_t i = 5; i < image->parameter_count; i++)
        slots[2 * i - 2] = image->parameters[i].local_count;
    footprint_evaluate(trial->kernel.footprint,
                       &(struct footprint_query){&geometry, box, MAX(sample->passes, 1), slots},
                       proved, uses);
}

static void expect(struct trial *trial, const char *what, struct extent bytes, struct span wanted) {
    if (bytes.begin == wanted.begin * sizeof(int) && bytes.end == wanted.end * sizeof(int))
        return;
    print_error("%s\n    %s bytes %" PRIu64 " to %" PRIu64 ", not elements %" PRId64 " to %" PRId64
                "\n",
                trial->sample->body, what, bytes.begin, bytes.end, wanted.begin, wanted.end);
    trial->failures++;
}

static value_list specialize(struct unit *unit, const struct trial *trial,
                             struct buffer_use *uses) {
    uint64_t proved[BITS_WORDS(MAX_CLAIMS)];
    evaluate(trial, proved, uses);
    assert_int_equal(
        unit_read_bitcode(unit, trial->kernel.bitcode.data, trial->kernel.bitcode.size), WEFT_OK);
    footprint_apply(unit, trial->kernel.footprint, proved);
    return list_instructions(unit, unit_kernel(unit));
}

static size_t count_checks(value_list instructions) {
    size_t checks = 0;
    for (size_t i = 0; i < instructions.count; i++)
        checks += builtin_called(instructions.items[i]) == BUILTIN_CHECK;
    return checks;
}

static weft_status judge_sample(struct unit *unit, void *context) {
    struct trial *trial = context;
    const struct sample *sample = trial->sample;
    struct buffer_use uses[MAX_PARAMETERS];
    size_t checks = count_checks(specialize(unit, trial, uses));
    if (checks != sample->checks_left) {
        print_error("%s\n    keeps %zu checks\n", sample->body, checks);
        trial->failures++;
    }
    if (sample->reads.end)
        expect(trial, "may read", uses[1].may_read, sample->reads);
    if (sample->writes.end || sample->must.end)
        expect(trial, "may write", uses[0].may_write,
               sample->writes.end ? sample->writes : sample->must);
    expect(trial, "must write", uses[0].must_write, sample->must);
    expect(trial, "may write input", uses[1].may_write, (struct span){0, 0});
    return WEFT_OK;
}

/* With n = 1 no index arithmetic wraps, and with a huge n the product does. */
static weft_status judge_flags(struct unit *unit, void *context) {
    struct trial *trial = context;
    value_list instructions = specialize(unit, trial, NULL);
    size_t products = 0;
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        LLVMOpcode opcode = opcode_of(instruction);
        products += opcode == LLVMMul;
        if (opcode == LLVMMul || (opcode == LLVMAdd && !trial->sample->checks_left))
            assert_int_equal(LLVMGetNSW(instruction), !trial->sample->checks_left);
    }
    assert_int_equal(products, 1);
    return WEFT_OK;
}

/* Each change in what is proved would cost a compilation. */
static weft_status judge_stability(struct unit *unit, void *context) {
    (void)unit;
    struct trial *trial = context;
    uint64_t first[BITS_WORDS(MAX_CLAIMS)], proved[BITS_WORDS(MAX_CLAIMS)];
    evaluate(trial, first, NULL);
    for (int32_t n = 3; n < 1 << 24; n = 7 * n + 1) {
        struct sample other = {trial->sample->body, .size = {(int32_t)round_up(n, GROUP)}, .n = n,
                               .count = n};
        evaluate(&(struct trial){.sample = &other, .kernel = trial->kernel}, proved, NULL);
        assert_memory_equal(first, proved, sizeof proved);
    }
    return WEFT_OK;
}

/* The tape has no room for the last accesses, so they keep their checks and may be anywhere. */
static weft_status judge_long_kernel(struct unit *unit, void *context) {
    struct buffer_use uses[MAX_PARAMETERS];
    size_t checks = count_checks(specialize(unit, context, uses));
    assert_in_range(checks, 1, LONG_KERNEL_ACCESSES / 2);
    assert_true(uses[1].may_read.end >= (N + LONG_KERNEL_ACCESSES) * sizeof(int));
    assert_int_equal(uses[0].may_write.begin, 0);
    assert_true(uses[0].may_write.end >= N * sizeof(int));
    assert_int_equal(uses[0].must_write.end, 0);
    return WEFT_OK;
}

struct batch {
    const struct sample *samples;
    size_t count;
    weft_status (*judge)(struct unit *, void *trial);
};

static weft_status run_batch(struct unit *unit, void *context) {
    const struct batch *batch = context;
    const char *source = PRELUDE;
    for (size_t i = 0; i < batch->count; i++)
        source = arena_format(unit->arena, KERNEL, source, i, batch->samples[i].body);
    image_list images = compile_c_kernels(unit, source);
    struct trial trial = {0};
    for (size_t i = 0; i < batch->count; i++) {
        trial.sample = &batch->samples[i];
        const char *name = arena_format(unit->arena, "kernel_%zu", i);
        assert_int_equal(prepare_kernel(find_image(&images, name), &trial.kernel), WEFT_OK);
        assert_int_equal(unit_run(batch->judge, &trial), WEFT_OK);
        prepared_kernel_release(&trial.kernel);
    }
    assert_int_equal(trial.failures, 0);
    return WEFT_OK;
}

static void judge_all(const struct sample *samples, size_t count,
                      weft_status (*judge)(struct unit *, void *)) {
    assert_int_equal(unit_run(run_batch, &(struct batch){samples, count, judge}), WEFT_OK);
}

static void checks_and_extents_are_as_expected(void **state) {
    (void)state;
    judge_all(SAMPLES, COUNT_OF(SAMPLES), judge_sample);
}

static void arithmetic_is_marked_only_where_it_cannot_wrap(void **state) {
    (void)state;
    static const char BODY[] = "for (int j = i; j < w; j += h) out[i * n + j] = 1;";
    static const struct sample LAUNCHES[] = {{BODY, .n = 1},
                                             {BODY, .n = 1 << 30, .checks_left = 1}};
    judge_all(LAUNCHES, COUNT_OF(LAUNCHES), judge_flags);
}

static void ordinary_launches_prove_the_same(void **state) {
    (void)state;
    static const struct sample KERNELS[] = {
        {.body = "if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];"},
        {.body = "if (i < n) out[i] = in[(i * 40503u + n * 12345u) % n];"},
        {.body = "for (int j = i; j < n; j += weft_global_size(0)) out[in[j] + n] = 1;"},
    };
    judge_all(KERNELS, COUNT_OF(KERNELS), judge_stability);
}

static void a_kernel_too_long_to_prove_stays_checked(void **state) {
    (void)state;
    static const struct sample LONG = {
        .body = "\n#define TIMES_8(s) s s s s s s s s\n"
                "TIMES_8(TIMES_8(TIMES_8(sum += in[++x]; sum ^= in[++x]; sum *= in[++x]; sum -= "
                "in[++x];)))"
                "out[i] = sum;",
        .count = 2 * LONG_KERNEL_ACCESSES,
    };
    judge_all(&LONG, 1, judge_long_kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_and_extents_are_as_expected),
        cmocka_unit_test(arithmetic_is_marked_only_where_it_cannot_wrap),
        cmocka_unit_test(ordinary_launches_prove_the_same),
        cmocka_unit_test(a_kernel_too_long_to_prove_stays_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
