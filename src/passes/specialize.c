/* What is done for each variant of a kernel, whatever the device. */
#include "passes/pipeline.h"

#include "base/error.h"
#include "ir/builtins.h"
#include "ir/pieces.h"
#include "ir/values.h"
#include "ir/verify.h"
#include "passes/aliasing.h"
#include "passes/link_math.h"
#include "passes/loop_checks.h"
#include "passes/redundant_checks.h"
#include "passes/spins.h"

/* Unrolling comes before the last sroa, so that small private arrays end up in registers. Jump
 * threading and induction-variable widening are left out: both make vector code worse. */
static const char OPTIMIZE[] =
    "function(sccp," PASS_COMBINE ",simplifycfg,loop-mssa(loop-rotate,licm,simple-loop-unswitch),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,sroa,"
    "gvn<no-pre;no-load-pre>,loop-mssa(licm),dse,adce," PASS_COMBINE ",simplifycfg)";

static void specialize_call(struct unit *unit, const struct variant *variant, LLVMValueRef call) {
    switch (builtin_called(call)) {
    case BUILTIN_LOCAL_SIZE:
        replace_instruction(call, const_i32(unit, variant->group[builtin_selector(call)]));
        break;
    case BUILTIN_LOCAL_ID:
        set_range(unit, call, 0, variant->group[builtin_selector(call)] - 1);
        break;
    case BUILTIN_GROUP_ID:
    case BUILTIN_PASS: set_range(unit, call, 0, INT32_MAX - 1); break;
    case BUILTIN_GLOBAL_SIZE:
    case BUILTIN_GROUP_COUNT: set_range(unit, call, 1, INT32_MAX); break;
#ifdef WEFT_BENCH_WITHOUT_CHECKS /* only for the benchmark's measure of what checks cost */
    case BUILTIN_CHECK: LLVMInstructionEraseFromParent(call); break;
#endif
    default: break;
    }
}

/* sroa cuts what is copied through private memory at any byte. */
static void split_odd_accesses(struct unit *unit) {
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < instructions.count; i++)
        if (LLVMIsALoadInst(instructions.items[i]) || LLVMIsAStoreInst(instructions.items[i]))
            split_access(unit, instructions.items[i], LARGEST_ACCESS);
}

weft_status specialize_kernel(struct unit *unit, const struct prepared_kernel *kernel,
                              const struct variant *variant) {
    TRY(unit_read_bitcode(unit, kernel->bitcode.data, kernel->bitcode.size));
    footprint_apply(unit, kernel->footprint, variant->proved);
    fix_steering(unit, &kernel->steering, &variant->fixed);
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    for (size_t i = 0; i < instructions.count; i++)
        specialize_call(unit, variant, instructions.items[i]);
    describe_aliasing(unit, kernel, variant);
    TRY(link_math(unit));

    TRY(unit_run_passes(unit, OPTIMIZE, NULL));
    remove_redundant_checks(unit);
    TRY(hoist_loop_checks(unit));
    split_odd_accesses(unit);
    remove_needless_polls(unit);
    unit_dump(unit, "specialized");
    return verify_kernel(unit, kernel->image, STAGE_SPECIALIZED);
}
