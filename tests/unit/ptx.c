/* The shape of the PTX that kernels compile to, which needs no driver. */
#include "backend/cuda/ptx/ptx.h"
#include "ir/values.h"
#include "support/ir_text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* A kernel over two buffers, %a and %b, and a scalar %n. Its body may use the item's %id. */
struct sample {
    const char *body;
    uint16_t group;
    bool b_is_local, orders_atomics, a_is_atomic;
};

static struct bytes code;

static const struct ptx_program *program(void) {
    return (const struct ptx_program *)code.data;
}

static weft_status compile_in_unit(struct unit *unit, void *context) {
    const struct sample *sample = context;
    load_ir_text(unit, arena_format(unit->arena,
                                    "declare void @weft.poll()\n"
                                    "declare float @weft.atomic.f32(i32, ptr, float, float)\n"
                                    "@\"r\\C3\\A9.sum\" = constant [2 x i32] [i32 3, i32 5]\n"
                                    "define void @weft_kernel(ptr %%a, i64 %%a.count, ptr %%b,"
                                    " i64 %%b.count, i32 %%n) nounwind null_pointer_is_valid {\n"
                                    "entry: %%id = call i32 @weft.global_id(i32 0)\n"
                                    "%s\n ret void }",
                                    sample->body));
    struct parameter buffer = {.kind = PARAMETER_BUFFER, .element_size = 4, .alignment = 4};
    struct parameter parameters[] = {buffer, buffer, {.kind = PARAMETER_SCALAR}};
    struct prepared_kernel kernel = {
        .image = &(struct kernel_image){.parameters = parameters, .parameter_count = 3},
        .traits = {.has_barriers = strstr(sample->body, "barrier"),
                   .orders_atomics = sample->orders_atomics,
                   .atomic = {sample->a_is_atomic}},
    };
    uint16_t flat = sample->group ? 1 : 0;
    struct variant variant = {.group = {sample->group, flat, flat}};
    if (sample->b_is_local)
        bits_add(variant.local, 1);
    return ptx_compile(unit, &kernel, &variant, &code);
}

static int free_code(void **state __attribute__((unused))) {
    free(code.data);
    code.data = NULL;
    return 0;
}

static void compile_sample(struct sample sample) {
    free_code(NULL);
    if (unit_run(compile_in_unit, &sample) != WEFT_OK)
        fail_msg("%s", weft_last_error());
}

#define compile(...) compile_sample((struct sample){.body = __VA_ARGS__})

static void assert_count(const char *text, int expected) {
    int count = 0;
    for (const char *at = program()->text; (at = strstr(at, text)); at++)
        count++;
    if (count != expected)
        fail_msg("\"%s\" is there %d times, not %d:\n%s", text, count, expected, program()->text);
}

/* A short kernel is there once for each item that overlaps, and once for those left over. */
static void assert_count_in_item(const char *text, int expected) {
    assert_int_equal(program()->traits.item_loop, OVERLAPPED_ITEMS);
    assert_count(text, expected * (ITEMS_TO_OVERLAP + 1));
}

TEST(arithmetic_rounds_every_step) {
    compile("%x = load float, ptr %a, !invariant.load !{}\n"
            "%y = load float, ptr %b\n"
            "%product = fmul float %x, %y\n"
            "%sum = fadd float %product, %x\n"
            "%quotient = fdiv float %sum, %y\n"
            "store float %quotient, ptr %b",
            .group = 64);
    const char *once[] = {"mul.rn.f32", "add.rn.f32", "div.rn.f32", "ld.global.nc.f32",
                          "ld.global.f32"};
    for (size_t i = 0; i < sizeof once / sizeof *once; i++)
        assert_count(once[i], 1);
    assert_count("fma", 0);
    assert_count("ftz", 0);
    assert_count("ld.global", 2); /* a kernel that cannot fault does not look for faults */
    assert_false(program()->traits.can_fault);
}

TEST(fast_math_approximates) {
    compile("%x = load float, ptr %a\n"
            "%y = load float, ptr %b\n"
            "%quotient = fdiv fast float %x, %y\n"
            "%product = fmul fast float %quotient, %quotient\n"
            "%sum = fadd fast float %product, %x\n"
            "store float %sum, ptr %b",
            .group = 64);
    assert_count("div.full.f32", 1);
    assert_count("fma.rn.f32", 1);
}

#define CHECK_ID                                                                                   \
    "%index = sext i32 %id to i64\n"                                                               \
    "call void @weft.check(i32 7, i64 %index, i64 %a.count)\n"

TEST(checks_share_one_exit) {
    compile(CHECK_ID "store i32 1, ptr %a\n"
                     "call void @weft.check(i32 8, i64 %index, i64 %b.count)\n"
                     "store i32 2, ptr %b");
    assert_count("atom.relaxed.gpu.global.exch", 1);
}

TEST(a_checked_loop_loads_ahead) {
    compile("br label %loop\n"
            "loop: %k = phi i32 [%id, %entry], [%next, %loop]\n"
            "%sum = phi i32 [0, %entry], [%total, %loop]\n"
            "%index = sext i32 %k to i64\n"
            "call void @weft.check(i32 0, i64 %index, i64 %a.count)\n"
            "%p = getelementptr i32, ptr %a, i64 %index\n"
            "%x = load i32, ptr %p, !invariant.load !{}\n"
            "%total = add i32 %sum, %x\n"
            "%next = add i32 %k, 3\n"
            "%more = icmp slt i32 %next, %n\n"
            "br i1 %more, label %loop, label %done\n"
            "done: store i32 %total, ptr %b");
    assert_count("@wanted ld.global.nc.u32", 8);
}

#define UPDATE_A                                                                                   \
    "%p = getelementptr i32, ptr %a, i32 %id\n"                                                    \
    "%x = load i32, ptr %p\n"                                                                      \
    "%y = mul i32 %x, %n\n"                                                                        \
    "store i32 %y, ptr %p\n"

static int loads_before_a_store(void) {
    const char *store = strstr(program()->text, "st.global");
    int count = 0;
    for (const char *at = program()->text; (at = strstr(at, "ld.global")) && at < store; at++)
        count++;
    return count;
}

TEST(items_load_together_unless_they_read_their_own_stores) {
    compile(UPDATE_A);
    assert_int_equal(loads_before_a_store(), ITEMS_TO_OVERLAP);
    compile(UPDATE_A "%z = load i32, ptr %b\n"
                     "%q = getelementptr i32, ptr %b, i32 %z\n"
                     "store i32 %z, ptr %q");
    assert_int_equal(loads_before_a_store(), 1);
}

TEST(a_block_may_copy_a_tally) {
    const char *body = "%p = getelementptr i32, ptr %a, i32 %id\n"
                       "call i32 @weft.atomic.i32(i32 6, ptr %p, i32 %n, i32 0)";
    compile(body, .a_is_atomic = true);
    assert_count_in_item("red.relaxed.cta.shared.max.s32", 1);
    compile(body, .a_is_atomic = true, .orders_atomics = true);
    assert_count("cta.shared", 0);
}

TEST(local_memory_is_shared_and_zeroed) {
    compile("%x = load i32, ptr %b\n"
            "store i32 %x, ptr %a",
            .group = 1024, .b_is_local = true);
    assert_count(".extern .shared .align 16", 1);
    assert_count("ld.shared.u32", 1);
    assert_non_null(strstr(program()->text, "st.shared.v4"));
    assert_count("bar.sync", 1);
    assert_count(".reqntid 1024", 1);
    assert_true(program()->traits.block_is_group);
}

#define CHOOSE(first, second)                                                                      \
    "%is_first = icmp slt i32 %id, %n\n"                                                           \
    "%p = select i1 %is_first, ptr " first ", ptr " second "\n"

TEST(pointers_choose_between_memories) {
    compile(CHOOSE("%a", "%b") "store i32 1, ptr %p\n"
                               "call i32 @weft.atomic.i32(i32 4, ptr %p, i32 1, i32 0)",
            .group = 64, .b_is_local = true);
    assert_count("st.u32", 1);
    assert_count("atom.relaxed.gpu.add.u32", 1);
    compile(CHOOSE("null", "%b") "store i32 1, ptr %p", .group = 64, .b_is_local = true);
    assert_count("cvta.to.shared", 0);
}

TEST(small_groups_that_never_meet_share_blocks) {
    const char *body = "%group = call i32 @weft.group_id(i32 0)\n store i32 %group, ptr %a";
    compile(body, .group = 7);
    assert_false(program()->traits.block_is_group);
    compile(body, .group = 256);
    assert_true(program()->traits.block_is_group);
}

#define BARRIER_IF(condition)                                                                      \
    "%wanted = icmp " condition "\n"                                                               \
    "br i1 %wanted, label %wait, label %after\n"                                                   \
    "wait: call void @weft.barrier(i32 0)\n"                                                       \
    "br label %after\n"                                                                            \
    "after:"

TEST(barriers_vote_only_where_an_item_may_be_missing) {
    compile("call void @weft.poll()\n" BARRIER_IF("sgt i32 %n, 3"), .group = 64);
    assert_count("bar.sync", 1);
    assert_count("barrier.red", 0);
    assert_count("ld.relaxed", 0);

    compile(CHECK_ID "call void @weft.poll()\n" BARRIER_IF("sgt i32 %n, 3"), .group = 64);
    assert_count("bar.sync", 0);
    assert_count("barrier.red.popc", 1);
    assert_count("ld.relaxed", 1);

    compile(BARRIER_IF("sgt i32 %id, 3"), .group = 64);
    assert_count("bar.sync", 0);
    assert_count("barrier.red.popc", 2);
}

TEST(only_the_first_barrier_after_a_check_votes) {
    compile("call void @weft.barrier(i32 0)\n" CHECK_ID "call void @weft.barrier(i32 1)\n"
            "call void @weft.barrier(i32 2)",
            .group = 64);
    assert_count("bar.sync", 2);
    assert_count("barrier.red.popc", 1);
}

TEST(a_warp_gathers_after_it_frees_a_lock) {
    compile("call i32 @weft.atomic.i32(i32 1, ptr %a, i32 0, i32 0)\n"
            "call void @weft.barrier(i32 0)",
            .group = 64, .orders_atomics = true);
    assert_count("bar.warp.sync", 1);
}

TEST(atomics_order_only_when_asked) {
    const char *body = "call i32 @weft.atomic.i32(i32 3, ptr %a, i32 1, i32 0)\n"
                       "call i64 @weft.atomic.i64(i32 7, ptr %b, i64 1, i64 0)\n"
                       "call i32 @weft.atomic.i32(i32 0, ptr %a, i32 0, i32 0)\n"
                       "call i32 @weft.atomic.i32(i32 1, ptr %b, i32 0, i32 0)";
    compile(body, .group = 64, .b_is_local = true, .orders_atomics = true);
    assert_count("atom.acq_rel.gpu.global.cas.b32", 1);
    assert_count("atom.acq_rel.cta.shared.min.u64", 1);
    assert_count("ld.acquire.gpu.global.b32", 1);
    assert_count("st.release.cta.shared.b32", 1);
    compile(body, .group = 64, .b_is_local = true);
    assert_count(".relaxed.", 4);
}

TEST(float_add_has_a_path_for_subnormals) {
    compile("%x = load float, ptr %b\n"
            "call float @weft.atomic.f32(i32 4, ptr %a, float %x, float 0.0)");
    assert_count_in_item("atom.relaxed.gpu.global.add.f32", 1);
    assert_count_in_item("atom.relaxed.gpu.global.cas.b32", 1);
}

TEST(private_atomics_are_plain) {
    compile("%own = alloca i32\n"
            "store i32 %n, ptr %own\n"
            "%x = call i32 @weft.atomic.i32(i32 4, ptr %own, i32 1, i32 0)\n"
            "store i32 %x, ptr %a");
    assert_count("atom.", 0);
    compile("%own = alloca i32\n" CHOOSE("%own", "%a") //
            "call i32 @weft.atomic.i32(i32 4, ptr %p, i32 1, i32 0)");
    assert_count_in_item("isspacep.local", 1);
    assert_count_in_item("atom.", 1);
}

TEST(private_arrays_are_zeroed_in_wide_stores) {
    compile("%own = alloca [251 x i32]\n"
            "call void @llvm.memset.p0.i64(ptr %own, i8 0, i64 1004, i1 false)\n"
            "%to = getelementptr i32, ptr %own, i32 %n\n"
            "store i32 1, ptr %to\n"
            "%from = getelementptr i32, ptr %own, i32 %id\n"
            "%x = load i32, ptr %from\n"
            "store i32 %x, ptr %a");
    assert_count_in_item("st.local.v2.u64", 1);
    assert_count("st.local.u8", 0);
}

TEST(tables_get_plain_names) {
    compile("%p = getelementptr i32, ptr @\"r\\C3\\A9.sum\", i32 %id\n"
            "%x = load i32, ptr %p\n"
            "store i32 %x, ptr %a");
    assert_count("\xC3", 0);
    assert_count("ld.global.nc.u32", 1);
}

TEST(conversions_keep_their_meaning) {
    compile("%bit = icmp slt i32 %id, %n\n"
            "%x = sitofp i1 %bit to float\n"
            "store float %x, ptr %a",
            .group = 64);
    assert_count("0fBF800000", 1); /* -1 */
    compile("%x = load float, ptr %a\n"
            "%y = call i32 @llvm.fptosi.sat.i32.f32(float %x)\n"
            "store i32 %y, ptr %a",
            .group = 64);
    assert_count("cvt.rzi.s32.f32", 1);
    assert_count("selp", 0);
    compile("%x = load double, ptr %a\n"
            "%y = call i64 @llvm.fptoui.sat.i64.f64(double %x)\n"
            "store i64 %y, ptr %a",
            .group = 64);
    assert_count("setp.nan", 1);
}

TEST(a_loop_divides_through_floats_unless_it_keeps_its_divisor) {
    for (int varies = 0; varies <= 1; varies++) {
        char body[512];
        snprintf(body, sizeof body,
                 "br label %%loop\n"
                 "loop: %%k = phi i32 [%%id, %%entry], [%%next, %%loop]\n"
                 "%%rest = urem i32 %s\n"
                 "%%next = add i32 %%k, %%rest\n"
                 "%%more = icmp ne i32 %%rest, 0\n"
                 "br i1 %%more, label %%loop, label %%done\n"
                 "done: store i32 %%k, ptr %%b",
                 varies ? "%n, %k" : "%k, %n");
        compile(body);
        assert_count("rem.u32", 1);
        assert_count("rcp.approx", varies);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_rounds_every_step),
        cmocka_unit_test(fast_math_approximates),
        cmocka_unit_test(checks_share_one_exit),
        cmocka_unit_test(a_checked_loop_loads_ahead),
        cmocka_unit_test(items_load_together_unless_they_read_their_own_stores),
        cmocka_unit_test(a_block_may_copy_a_tally),
        cmocka_unit_test(local_memory_is_shared_and_zeroed),
        cmocka_unit_test(pointers_choose_between_memories),
        cmocka_unit_test(small_groups_that_never_meet_share_blocks),
        cmocka_unit_test(barriers_vote_only_where_an_item_may_be_missing),
        cmocka_unit_test(only_the_first_barrier_after_a_check_votes),
        cmocka_unit_test(a_warp_gathers_after_it_frees_a_lock),
        cmocka_unit_test(atomics_order_only_when_asked),
        cmocka_unit_test(float_add_has_a_path_for_subnormals),
        cmocka_unit_test(private_atomics_are_plain),
        cmocka_unit_test(private_arrays_are_zeroed_in_wide_stores),
        cmocka_unit_test(tables_get_plain_names),
        cmocka_unit_test(conversions_keep_their_meaning),
        cmocka_unit_test(a_loop_divides_through_floats_unless_it_keeps_its_divisor),
    };
    return cmocka_run_group_tests(tests, NULL, free_code);
}
