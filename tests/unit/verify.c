/* What the kernel IR verifier accepts and refuses at each stage. */
#include "ir/verify.h"
#include "base/numbers.h"
#include "ir/limits.h"
#include "support/ir_text.h"

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

struct sample {
    const char *refusal; /* part of the message, or null if it is valid */
    const char *body, *preamble, *header;
    bool optimizer_may_make_it;
};

#define SLOTS "(ptr %a, i64 %count, i32 %n, float %x)"
#define HEADER "void @weft_kernel" SLOTS " nounwind null_pointer_is_valid"
#define REFUSED(...) {__VA_ARGS__, .optimizer_may_make_it = false}
#define OPTIMIZED(...) {__VA_ARGS__, .optimizer_may_make_it = true}

static const struct sample SAMPLES[] = {
    OPTIMIZED(NULL, "%v = load i32, ptr getelementptr (i8, ptr @t, i64 4)",
              "@t = constant [2 x i32] [i32 1, i32 2]"),
    OPTIMIZED(NULL, "%p = alloca [4 x i32]\n call void @llvm.memset(ptr %p, i8 0, i64 16, i1 0)"),
    OPTIMIZED(NULL, "%p = call {i32, i1} @llvm.sadd.with.overflow(i32 %n, i32 1)\n"
                    "%o = extractvalue {i32, i1} %p, 1"),
    OPTIMIZED(NULL, "call void @weft.check(i32 0, i64 0, i64 0)\n unreachable\n dead:"),

    OPTIMIZED("poison", "store i32 poison, ptr %a"),
    OPTIMIZED("unreachable", "unreachable\n dead:"),
    OPTIMIZED("saturate", "%v = fptosi float %x to i32"),
    OPTIMIZED("converted to an integer", "%v = ptrtoint ptr %a to i64"),
    REFUSED("one number", "%v = load i24, ptr %a"),
    OPTIMIZED("unlisted function", "call void @llvm.assume(i1 true)"),
    OPTIMIZED("memset", "call void @llvm.memset(ptr %a, i8 0, i64 16, i1 0)"),
    OPTIMIZED("mustprogress", "", "", HEADER " mustprogress"),
    OPTIMIZED("names a target", "", "target triple = \"x86_64-linux\""),
    OPTIMIZED("65540 bytes of private memory", "%p = alloca [16385 x i32]"),

    REFUSED("malformed", "%v = add i32 %v, 1"),
    REFUSED("does not define", "", "", "void @other()"),
    REFUSED("signature", "", "", "void @weft_kernel(ptr %a) nounwind null_pointer_is_valid"),
    REFUSED("null_pointer_is_valid", "", "", "void @weft_kernel" SLOTS " nounwind"),
    REFUSED("helper is not inlined", "", "define void @helper() { ret void }"),
    REFUSED("assembly", "", "module asm \"nop\""),
    REFUSED("g is not a constant table", "", "@g = global i32 0"),
    REFUSED("other than numbers", "", "@g = constant ptr null"),
    REFUSED("other than numbers", "", "@g = constant [1 x i64] [i64 ptrtoint (ptr @g to i64)]"),
    REFUSED("unlisted instruction: %v = frem", "%v = frem float %x, %x"),
    REFUSED("unlisted instruction", "%v = inttoptr i64 %count to ptr"),
    REFUSED("unlisted instruction", "%v = atomicrmw add ptr %a, i32 1 monotonic"),
    REFUSED("neither a number", "%v = bitcast i64 %count to <2 x i32>"),
    REFUSED("neither a number", "%v = fpext float %x to x86_fp80"),
    REFUSED("neither a number", "%v = load i32, ptr inttoptr (i64 8 to ptr)"),
    REFUSED("more than 64 bits", "%w = zext i32 %n to i128\n %v = udiv i128 7, %w"),
    REFUSED("more than 64 bits", "%v = call i128 @llvm.fptosi.sat(float %x)"),
    REFUSED("one number", "%v = load ptr, ptr %a"),
    REFUSED("volatile", "store volatile i32 0, ptr %a"),
    REFUSED("fixed size", "%p = alloca i32, i32 %n"),
    REFUSED("entry block", "br label %next\n next: %p = alloca i32"),
    REFUSED("indirect call", "call void %a()"),
    REFUSED("assembly", "call void asm \"nop\", \"\"()"),
    REFUSED("unlisted function", "call void @abort()", "declare void @abort()"),
    REFUSED("unlisted function", "call void @llvm.memcpy(ptr %a, ptr %a, i64 4, i1 0)"),
    REFUSED("depends on the target", "%v = call float @llvm.minnum(float %x, float %x)"),
    REFUSED("math function", "%v = call float @weft.math.nonesuch(float %x)",
            "declare float @weft.math.nonesuch(float)"),
    REFUSED("wrong signature", "call void @weft.poll(i32 0)", "declare void @weft.poll(i32)"),
    REFUSED("dimension", "%v = call i32 @weft.global_id(i32 3)"),
    REFUSED("dimension", "%v = call i32 @weft.global_id(i32 %n)"),
    REFUSED("site", "call void @weft.barrier(i32 1)"),
    REFUSED("operation", "%v = call i32 @weft.atomic.i32(i32 99, ptr %a, i32 0, i32 0)"),
    REFUSED("other than add", "%v = call float @weft.atomic.f32(i32 5, ptr %a, float %x, float %x)",
            "declare float @weft.atomic.f32(i32, ptr, float, float)"),
};

static struct parameter parameters[] = {
    {.kind = PARAMETER_BUFFER, .name = "a", .type = WEFT_TYPE_I32, .element_size = 4},
    {.kind = PARAMETER_SCALAR, .name = "n", .type = WEFT_TYPE_I32},
    {.kind = PARAMETER_SCALAR, .name = "x", .type = WEFT_TYPE_F32},
};

static const struct kernel_image IMAGE = {
    .name = "sample", .parameters = parameters, .parameter_count = 3, .site_count = 1};

static void expect(weft_status status, const char *refusal, const char *text) {
    if (refusal ? status == WEFT_OK || !strstr(weft_last_error(), refusal) : status != WEFT_OK)
        fail_msg("wanted \"%s\" and got \"%s\" for\n%s", refusal ? refusal : "success",
                 status == WEFT_OK ? "success" : weft_last_error(), text);
}

static weft_status verify_sample(struct unit *unit, void *context) {
    const struct sample *sample = context;
    const char *text = arena_format(unit->arena, "%s\ndefine %s {\n%s\nret void\n}",
                                    sample->preamble ? sample->preamble : "",
                                    sample->header ? sample->header : HEADER, sample->body);
    load_ir_text(unit, text);
    expect(verify_kernel(unit, &IMAGE, STAGE_FRONT_END), sample->refusal, text);
    expect(verify_kernel(unit, &IMAGE, STAGE_SPECIALIZED),
           sample->optimizer_may_make_it ? NULL : sample->refusal, text);
    return WEFT_OK;
}

static void each_stage_gives_its_verdict(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++)
        assert_int_equal(unit_run(verify_sample, (void *)&SAMPLES[i]), WEFT_OK);
}

static weft_status verify_long_kernel(struct unit *unit, void *context) {
    (void)context;
    load_ir_text(unit, "define " HEADER " { ret void }");
    LLVMValueRef kernel = unit_kernel(unit);
    LLVMPositionBuilderBefore(unit->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
    for (int i = 0; i < MAX_INSTRUCTIONS; i++)
        LLVMBuildStore(unit->builder, LLVMGetParam(kernel, 2), LLVMGetParam(kernel, 0));
    return verify_kernel(unit, &IMAGE, STAGE_FRONT_END);
}

static void too_much_code_passes_a_limit(void **state) {
    (void)state;
    assert_int_equal(unit_run(verify_long_kernel, NULL), WEFT_ERROR_LIMIT);
    assert_non_null(strstr(weft_last_error(), "200001 instructions"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stage_gives_its_verdict),
        cmocka_unit_test(too_much_code_passes_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
