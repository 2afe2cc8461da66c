/* What is done once for a kernel, whatever it is launched with. */
#include "passes/pipeline.h"

#include "base/error.h"
#include "ir/builtins.h"
#include "ir/values.h"
#include "ir/verify.h"
#include "passes/aliasing.h"
#include "passes/normalize.h"
#include "passes/redundant_checks.h"
#include "passes/spins.h"

#include <stdlib.h>

/* Enough to show the footprint analysis each index and loop in its plainest form. */
static const char SIMPLIFY[] =
    "function(early-cse<memssa>,simplifycfg," PASS_COMBINE
    ",simplifycfg,early-cse,loop-mssa(loop-rotate,licm),gvn<no-pre;no-load-pre>,"
    "adce," PASS_COMBINE ",simplifycfg)";

/* A C compiler sends a jump out of a scope through the scope's end, with a number that says where
 * to go next. That hides the shape of any loop that has a local variable and a `break`. */
static bool switches_on_constants(struct unit *unit) {
    FOR_EACH_BLOCK (block, unit_kernel(unit)) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        LLVMValueRef choice = LLVMIsASwitchInst(terminator) ? LLVMGetOperand(terminator, 0) : NULL;
        for (unsigned i = 0; LLVMIsAPHINode(choice) && i < LLVMCountIncoming(choice); i++)
            if (LLVMIsAConstantInt(LLVMGetIncomingValue(choice, i)))
                return true;
    }
    return false;
}

static void find_builtin_uses(struct unit *unit, struct kernel_traits *traits) {
    FOR_EACH_BLOCK (block, unit_kernel(unit)) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            switch (builtin_called(instruction)) {
            case BUILTIN_BARRIER: traits->has_barriers = traits->uses_groups = true; break;
            case BUILTIN_LOCAL_ID:
            case BUILTIN_LOCAL_SIZE:
            case BUILTIN_GROUP_ID:
            case BUILTIN_GROUP_COUNT: traits->uses_groups = true; break;
            case BUILTIN_ATOMIC: traits->orders_atomics |= !!LLVMGetFirstUse(instruction); break;
            default: break;
            }
        }
    }
}

static bool has_fast_math(LLVMValueRef function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (LLVMCanValueUseFastMathFlags(instruction) &&
                LLVMGetFastMathFlags(instruction) &
                    (LLVMFastMathAllowReassoc | LLVMFastMathAllowContract))
                return true;
        }
    }
    return false;
}

static weft_status prepare(struct unit *unit, void *context) {
    struct prepared_kernel *kernel = context;
    const struct kernel_image *image = kernel->image;
    TRY(unit_read_bitcode(unit, image->bitcode, image->bitcode_size));
    unit_dump(unit, "front");
    TRY(verify_kernel(unit, image, STAGE_FRONT_END));

    TRY(unit_run_passes(unit, "function(sroa)", NULL));
    if (switches_on_constants(unit))
        TRY(unit_run_passes(unit, "function(jump-threading)", NULL));
    TRY(unit_run_passes(unit, SIMPLIFY, NULL));
    TRY(normalize_control_flow(unit));
    remove_redundant_checks(unit);
    kernel->traits.spins = add_spin_polls(unit);
    unit_dump(unit, "prepared");

    kernel->traits.loops = survey_loops(unit);
    find_builtin_uses(unit, &kernel->traits);
    find_buffer_accesses(unit, image, &kernel->traits);
    kernel->traits.has_fast_math = has_fast_math(unit_kernel(unit));
    if (!kernel->traits.has_fast_math)
        find_steering(unit, &kernel->steering);
    TRY(footprint_build(unit, image, &kernel->footprint));
    return unit_write_bitcode(unit, &kernel->bitcode);
}

weft_status prepare_kernel(const struct kernel_image *image, struct prepared_kernel *kernel) {
    *kernel = (struct prepared_kernel){.image = image};
    weft_status status = unit_run(prepare, kernel);
    if (status != WEFT_OK)
        prepared_kernel_release(kernel);
    return status;
}

void prepared_kernel_release(struct prepared_kernel *kernel) {
    free(kernel->footprint);
    free(kernel->bitcode.data);
    *kernel = (struct prepared_kernel){0};
}
