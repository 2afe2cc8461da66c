/* What link_math leaves behind. tests/device/math.c checks the values. */
#include "passes/link_math.h"
#include "base/numbers.h"
#include "ir/math.h"
#include "ir/values.h"
#include "ir/verify.h"
#include "support/ir_text.h"

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

struct linked {
    const char *name;
    LLVMFastMathFlags flags; /* of the call */
    int loads, branches, allocas, with_flags;
};

static void count_instructions(struct unit *unit, struct linked *linked) {
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        LLVMOpcode opcode = opcode_of(instruction);
        linked->loads += opcode == LLVMLoad;
        linked->allocas += opcode == LLVMAlloca;
        linked->branches += opcode == LLVMBr && LLVMIsConditional(instruction);
        linked->with_flags +=
            LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction);
    }
}

static weft_status link_call(struct unit *unit, void *context) {
    struct linked *linked = context;
    load_ir_text(unit, "define void @weft_kernel(ptr %out, i64 %count) nounwind "
                       "null_pointer_is_valid { ret void }");
    LLVMValueRef kernel = unit_kernel(unit), out = LLVMGetParam(kernel, 0);
    LLVMPositionBuilderBefore(unit->builder,
                              LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(kernel)));

    LLVMValueRef function = math_function(unit, linked->name), arguments[3];
    assert_non_null(function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        arguments[i] =
            LLVMBuildLoad2(unit->builder, LLVMTypeOf(LLVMGetParam(function, i)), out, "");
    linked->loads = -(int)LLVMCountParams(function);
    LLVMValueRef call = build_call(unit, function, arguments);
    if (LLVMCanValueUseFastMathFlags(call))
        LLVMSetFastMathFlags(call, linked->flags);
    LLVMBuildStore(unit->builder, call, out);

    assert_int_equal(link_math(unit), WEFT_OK);
    count_instructions(unit, linked);
    struct parameter buffer = {.kind = PARAMETER_BUFFER};
    struct kernel_image image = {.name = "test", .parameters = &buffer, .parameter_count = 1};
    return verify_kernel(unit, &image, STAGE_SPECIALIZED);
}

static struct linked link_function(const char *name, LLVMFastMathFlags flags) {
    struct linked linked = {.name = name, .flags = flags};
    if (unit_run(link_call, &linked) != WEFT_OK)
        fail_msg("%s: %s", name, weft_last_error());
    return linked;
}

static void every_function_obeys_the_contract(void **state) {
    (void)state;
#define BOTH_NAMES(name, signature) #name, #name "f",
    static const char *const NAMES[] = {MATH_FUNCTIONS(BOTH_NAMES)};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        struct linked linked = link_function(NAMES[i], LLVMFastMathNone);
        assert_int_equal(linked.allocas, 0);
        assert_int_equal(linked.with_flags, 0);
    }
}

static void hot_functions_have_no_table_or_branch(void **state) {
    (void)state;
    static const char *const NAMES[] = {"exp",  "expf",  "exp2", "exp2f", "log",   "logf",
                                        "log2", "log2f", "tanh", "tanhf", "atan2", "atan2f",
                                        "erf",  "erff",  "erfc", "erfcf"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        struct linked linked = link_function(NAMES[i], LLVMFastMathNone);
        assert_int_equal(linked.loads, 0);
        assert_int_equal(linked.branches, 0);
    }
    /* The test for a huge argument, and the loop behind it. */
    assert_int_equal(link_function("sinf", LLVMFastMathNone).branches, 2);
    assert_int_equal(link_function("powf", LLVMFastMathNone).loads, 0);
}

static void fast_math_reaches_only_square_roots(void **state) {
    (void)state;
    assert_int_equal(link_function("expf", LLVMFastMathAll).with_flags, 0);
    assert_int_equal(link_function("pow", LLVMFastMathAll).with_flags, 0);
    assert_int_equal(link_function("sqrtf", LLVMFastMathAll).with_flags, 1);
}

static weft_status look_up_unknown_names(struct unit *unit, void *context) {
    (void)context;
    assert_null(math_function(unit, "sinl"));
    assert_null(math_function(unit, "sinff"));
    assert_null(math_function(unit, "si"));
    assert_null(math_function(unit, ""));
    return WEFT_OK;
}

static void unknown_names_are_not_functions(void **state) {
    (void)state;
    assert_int_equal(unit_run(look_up_unknown_names, NULL), WEFT_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_obeys_the_contract),
        cmocka_unit_test(hot_functions_have_no_table_or_branch),
        cmocka_unit_test(fast_math_reaches_only_square_roots),
        cmocka_unit_test(unknown_names_are_not_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
