/* Every operation of kernel IR, at widths that no C or Java kernel can be relied on to reach, gives
 * the same bits on OpenCL as on the CPU. */
#include "base/numbers.h"
#include "runtime/devices.h"
#include "support/ir_text.h"
#include "support/move_kernel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 64 * 64, INPUTS = 6, MAX_RESULTS = 400 };

/* Each line leaves its result in @r, of the type before the colon. It may use @a, @b and @c, of the
 * type T; @n, which is below T's width; and @d, which is neither 0 nor -1. */
static const char *const ANY_WIDTH[] = {
    "T: add T @a, @b",
    "T: sub T @a, @b",
    "T: mul T @a, @b",
    "T: shl T @a, @n",
    "T: lshr T @a, @n",
    "T: ashr T @a, @n",
    "i1: icmp slt T @a, @b",
    "i1: icmp uge T @a, @b",
    "i1: icmp eq T @a, @b",
    "i128: ashr i128 @signed, 1",
    "T: call T @llvm.smin.T(T @a, T @b)",
    "T: call T @llvm.umax.T(T @a, T @b)",
    "T: call T @llvm.abs.T(T @a, i1 false)",
    "i8: call i8 @llvm.scmp.i8.T(T @a, T @b)",
    "i8: call i8 @llvm.ucmp.i8.T(T @a, T @b)",
    "T: call T @llvm.ctpop.T(T @a)",
    "T: call T @llvm.ctlz.T(T @a, i1 false)",
    "T: call T @llvm.cttz.T(T @a, i1 false)",
    "T: call T @llvm.bitreverse.T(T @a)",
    "T: call T @llvm.sadd.sat.T(T @a, T @b)",
    "T: call T @llvm.ssub.sat.T(T @a, T @b)",
    "T: call T @llvm.uadd.sat.T(T @a, T @b)",
    "T: call T @llvm.usub.sat.T(T @a, T @b)",
};

static const char *const UP_TO_64_BITS[] = {
    "T: sdiv T @a, @d",
    "T: srem T @a, @d",
    "T: udiv T @a, @d",
    "T: urem T @a, @d",
    "T: call T @llvm.fshl.T(T @a, T @b, T @c)",
    "T: call T @llvm.fshr.T(T @a, T @b, T @c)",
    "float: sitofp T @a to float",
    "float: uitofp T @a to float",
    "double: uitofp T @a to double",
    "T: call T @llvm.fptosi.sat.T.f32(float %float)",
    "T: call T @llvm.fptoui.sat.T.f64(double %double)",
};

static const char *const OVERFLOWS[] = {"sadd", "ssub", "smul", "uadd", "usub", "umul"};
static const char *const ROUNDINGS[] = {"floor", "ceil", "trunc", "rint", "round", "roundeven"};
static const char *const PREDICATES[] = {"oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "ueq", "ugt", "uge", "ult", "ule", "une", "uno"};

struct text {
    struct arena arena;
    const char *body;
    const char *results[MAX_RESULTS]; /* the line that gave each */
    int result_count;
    struct bytes bitcode;
};

#define ADD(text, format, ...)                                                                     \
    ((text)->body = arena_format(&(text)->arena, "%s" format "\n", (text)->body, __VA_ARGS__))

/* Spells out T and the names after an @, which differ for each width. */
static const char *for_width(struct text *text, const char *pattern, int bits) {
    const char *line = "";
    for (const char *at = pattern; *at; at++) {
        if (*at == 'T')
            line = arena_format(&text->arena, "%si%d", line, bits);
        else if (*at == '@' && at[1] != 'l')
            line = arena_format(&text->arena, "%s%%w%d.", line, bits);
        else
            line = arena_format(&text->arena, "%s%c", line, *at);
    }
    return line;
}

static void store_word(struct text *text, const char *name, int number, const char *line) {
    int place = text->result_count++;
    assert_in_range(place, 0, MAX_RESULTS - 1);
    text->results[place] = line;
    ADD(text, "%%p%d = getelementptr i64, ptr %%row, i64 %d", place, place);
    ADD(text, "store i64 %%%s%d, ptr %%p%d", name, number, place);
}

static void add_result(struct text *text, const char *pattern, int width) {
    const char *line = for_width(text, pattern, width), *colon = strchr(line, ':');
    const char *type = arena_copy(&text->arena, line, (size_t)(colon - line));
    int n = text->result_count, bits = *type == 'i' ? (int)strtol(type + 1, NULL, 10) : 0;
    ADD(text, "%%r%d =%s", n, colon + 1);
    if (bits) {
        ADD(text, "%%w%d = %s %s %%r%d to i128", n, bits == 128 ? "bitcast" : "zext", type, n);
        ADD(text, "%%low%d = trunc i128 %%w%d to i64", n, n);
    } else {
        ADD(text, "%%w%d = %s %s %%r%d to double", n, *type == 'f' ? "fpext" : "bitcast", type, n);
        ADD(text, "%%nan%d = fcmp uno double %%w%d, 0.0", n, n);
        ADD(text, "%%bits%d = bitcast double %%w%d to i64", n, n);
        ADD(text, "%%low%d = select i1 %%nan%d, i64 -1, i64 %%bits%d", n, n, n);
    }
    store_word(text, "low", n, line);
    if (bits > 64) {
        ADD(text, "%%top%d = lshr i128 %%w%d, 64", n, n);
        ADD(text, "%%high%d = trunc i128 %%top%d to i64", n, n);
        store_word(text, "high", n, line);
    }
}

/* An input's top bits make the operand, so that the extremes of 128 bits are those of any width. */
static void add_operands(struct text *text, int bits) {
    const char *narrow = bits == 128 ? "bitcast" : "trunc";
    const char *lines = arena_format(
        &text->arena,
        "@top = lshr i128 %%a, %d\n @a = %s i128 @top to T\n @b = %s i128 %%b to T\n"
        "@c = %s i128 %%c to T\n @signed = %s T @a to i128\n"
        "@count = urem i64 %%in4, %d\n @wide = zext i64 @count to i128\n @n = %s i128 @wide to T\n"
        "@next = add T @b, 1\n @bad = icmp ule T @next, 1\n @d = select i1 @bad, T 1, T @b",
        128 - bits, narrow, narrow, narrow, bits == 128 ? "bitcast" : "sext", bits, narrow);
    ADD(text, "%s", for_width(text, lines, bits));
}

static void add_integer_operations(struct text *text, int bits) {
    add_operands(text, bits);
    for (size_t i = 0; i < COUNT_OF(ANY_WIDTH); i++)
        add_result(text, ANY_WIDTH[i], bits);
    for (size_t i = 0; bits > 1 && bits <= 64 && i < COUNT_OF(UP_TO_64_BITS); i++)
        add_result(text, UP_TO_64_BITS[i], bits);
    if (bits % 16 == 0)
        add_result(text, "T: call T @llvm.bswap.T(T @a)", bits);
    for (size_t i = 0; i < COUNT_OF(OVERFLOWS); i++) {
        const char *name = OVERFLOWS[i];
        const char *call = arena_format(
            &text->arena, "@%s = call {T, i1} @llvm.%s.with.overflow.T(T @a, T @b)", name, name);
        ADD(text, "%s", for_width(text, call, bits));
        add_result(text, arena_format(&text->arena, "T: extractvalue {T, i1} @%s, 0", name), bits);
        add_result(text, arena_format(&text->arena, "i1: extractvalue {T, i1} @%s, 1", name), bits);
    }
}

static void add_real_operations(struct text *text, const char *type, int bits) {
#define ADD_RESULT(...) add_result(text, arena_format(&text->arena, __VA_ARGS__), 0)
    for (size_t i = 0; i < COUNT_OF(ROUNDINGS); i++)
        ADD_RESULT("%s: call %s @llvm.%s.f%d(%s %%%s)", type, type, ROUNDINGS[i], bits, type, type);
    for (size_t i = 0; i < COUNT_OF(PREDICATES); i++)
        ADD_RESULT("i1: fcmp %s %s %%%s, %%other.%s", PREDICATES[i], type, type, type);
    for (int i = 0; i < 10; i++)
        ADD_RESULT("i1: call i1 @llvm.is.fpclass.f%d(%s %%%s, i32 %d)", bits, type, type, 1 << i);
    ADD_RESULT("%s: fdiv %s %%%s, %%other.%s", type, type, type, type);
    ADD_RESULT("%s: call %s @llvm.sqrt.f%d(%s %%%s)", type, type, bits, type, type);
}

static weft_status assemble(struct unit *unit, void *context) {
    struct text *text = context;
    const char *inputs = "";
    for (int i = 0; i < INPUTS; i++)
        inputs = arena_format(unit->arena,
                              "%s %%at%d = getelementptr [%d x i64], ptr %%in, i32 %%id, i32 %d\n"
                              "%%in%d = load i64, ptr %%at%d\n",
                              inputs, i, INPUTS, i, i, i);
    for (int i = 0; i < INPUTS; i += 2)
        inputs =
            arena_format(unit->arena,
                         "%s %%lo%d = zext i64 %%in%d to i128\n %%hi%d = zext i64 %%in%d to "
                         "i128\n %%up%d = shl i128 %%hi%d, 64\n %%%c = or i128 %%lo%d, %%up%d\n",
                         inputs, i, i, i, i + 1, i, i, 'a' + i / 2, i, i);
    load_ir_text(
        unit,
        arena_format(unit->arena,
                     "define void @weft_kernel(ptr %%in, i64 %%in.count, ptr %%out, i64 %%count)"
                     " nounwind null_pointer_is_valid {\n"
                     "%%id = call i32 @weft.global_id(i32 0)\n call void @weft.barrier(i32 0)\n %s"
                     "%%row = getelementptr [%d x i64], ptr %%out, i32 %%id\n"
                     "%%double = bitcast i64 %%in1 to double\n"
                     "%%other.double = bitcast i64 %%in3 to double\n"
                     "%%half = lshr i64 %%in1, 32\n %%word = trunc i64 %%half to i32\n"
                     "%%float = bitcast i32 %%word to float\n"
                     "%%other.float = fptrunc double %%other.double to float\n %s ret void }",
                     inputs, MAX_RESULTS, text->body));
    return unit_write_bitcode(unit, &text->bitcode);
}

/* Extremes of integers, and in the high word those of floats and doubles; or else any bits. */
static void make_input(int kind, uint64_t words[2]) {
    static const uint64_t HIGH_WORDS[] = {0,
                                          UINT64_MAX,
                                          INT64_MAX,
                                          UINT64_C(1) << 63,
                                          1,
                                          0x7ff0ULL << 48,
                                          0xfff0ULL << 48,
                                          0x7f80ULL << 48,
                                          0xff80ULL << 48,
                                          0x7f81ULL << 48,
                                          0x4020ULL << 48,
                                          0x4004ULL << 48,
                                          0x4f00ULL << 48,
                                          0x43e0ULL << 48,
                                          0xbf00ULL << 48,
                                          0x8001ULL << 48};
    for (int i = 0; i < 2; i++)
        words[i] =
            ((uint64_t)mrand48() << 32 ^ (uint64_t)mrand48()) >> (kind % 2 ? lrand48() % 64 : 0);
    if (kind < 32)
        words[1] = HIGH_WORDS[kind / 2];
    if (kind < 16)
        words[0] = kind % 2 ? UINT64_MAX : (uint64_t)kind / 4 % 2;
}

static uint64_t inputs[ITEMS][INPUTS], outputs[2][ITEMS][MAX_RESULTS];

/* A barrier in groups of one keeps the CPU from spreading wide integers over vector lanes, which
 * takes LLVM a minute. */
static void run_on(const char *device, struct kernel *kernel, void *out) {
    weft_range range = weft_on(weft_groups(weft_range(ITEMS), 1), device);
    struct value values[] = {
        {VALUE_HOST, .handle = inputs, .count = sizeof inputs / 8, .element_size = 8},
        {VALUE_HOST, .handle = out, .count = sizeof *outputs / 8, .element_size = 8},
    };
    assert_ok(launch_run(&(struct launch_request){kernel, &range, values, NULL, NULL}, NULL));
}

static void assert_devices_agree(struct text *text) {
    assert_ok(unit_run(assemble, text));
    struct parameter words = {PARAMETER_BUFFER, "words", WEFT_TYPE_U64, 8, .alignment = 8};
    struct kernel_image image = {.name = "operations",
                                 .arguments = &(struct argument){"words", 0},
                                 .parameters = (struct parameter[]){words, words},
                                 .sites = &(struct site){SITE_BARRIER, "", "", 1, "", NO_PARAMETER},
                                 .site_count = 1,
                                 .argument_count = 1,
                                 .parameter_count = 2,
                                 .bitcode = text->bitcode.data,
                                 .bitcode_size = text->bitcode.size};
    struct kernel *kernel;
    assert_ok(kernel_create(&image, &kernel));
    for (int i = 0; i < ITEMS; i++) {
        make_input(i / 64, &inputs[i][0]);
        make_input(i % 64, &inputs[i][2]);
        make_input(63, &inputs[i][4]);
    }
    run_on("cpu", kernel, outputs[0]);
    run_on("opencl", kernel, outputs[1]);
    for (int i = 0; i < ITEMS; i++)
        for (int k = 0; k < text->result_count; k++)
            if (outputs[0][i][k] != outputs[1][i][k])
                fail_msg("item %d: %s gives %" PRIx64 ", not %" PRIx64, i, text->results[k],
                         outputs[1][i][k], outputs[0][i][k]);
    kernel_free(kernel);
    free(text->bitcode.data);
    arena_release(&text->arena);
}

static void assert_widths_agree(const int *widths) {
    struct text text = {.body = ""};
    for (; *widths; widths++)
        add_integer_operations(&text, *widths);
    assert_devices_agree(&text);
}

TEST(narrow_integers) {
    assert_widths_agree((int[]){1, 7, 16, 32, 0});
}

TEST(long_integers) {
    assert_widths_agree((int[]){33, 48, 64, 0});
}

TEST(wide_integers) {
    assert_widths_agree((int[]){65, 96, 128, 0});
}

TEST(floats_and_doubles) {
    struct text text = {.body = ""};
    add_real_operations(&text, "float", 32);
    add_real_operations(&text, "double", 64);
    assert_devices_agree(&text);
}

int main(void) {
    if (opencl_backend.count_devices() == 0)
        return 77;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_integers),
        cmocka_unit_test(long_integers),
        cmocka_unit_test(wide_integers),
        cmocka_unit_test(floats_and_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
