/* The CPU's passes, in order. */
#include "backend/cpu/compile.h"

#include "backend/cpu/barriers.h"
#include "backend/cpu/driver/driver.h"
#include "backend/cpu/gang/alone.h"
#include "backend/cpu/item/common_rounds.h"
#include "backend/cpu/item/jam.h"
#include "backend/cpu/item/neighbours.h"
#include "backend/cpu/item/rounds.h"
#include "backend/cpu/item/strips.h"
#include "backend/cpu/local_registers.h"
#include "backend/cpu/speculation.h"
#include "backend/cpu/traversal.h"
#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "ir/remarks.h"
#include "ir/values.h"

#include <stdlib.h>
#include <string.h>

#define INLINE_GANGS "function(mem2reg,instsimplify,adce),always-inline,"

/* Jump threading joins each way out of a gang to the driver's answer to it. */
static const char OPTIMIZE[] =
    INLINE_GANGS "function(sroa,jump-threading,early-cse<memssa>,simplifycfg," PASS_COMBINE
                 ",loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),loop(indvars),"
                 "early-cse<memssa>," PASS_COMBINE ",adce,simplifycfg)";

/* Those passes take more than linear time, and mostly tune the driver's loops, which matter little
 * to a kernel of this many instructions. */
enum { LARGE_KERNEL = 3000 };
/* From here on, so do the code generator's own. */
enum { HUGE_KERNEL = 10000 };
static const char OPTIMIZE_LARGE[] = INLINE_GANGS "function(sroa,early-cse,simplifycfg,adce)";

static const char FOLD_CONSTANTS[] =
    "function(mem2reg,sccp,instsimplify,simplifycfg,instsimplify,adce)";

enum { REGISTERS_FOR_ROW = 8 };

/* As their plan has them. */
static weft_status make_gangs(struct unit *unit, const struct item *item,
                              const struct divergence *divergence, const struct cpu_target *target,
                              LLVMTargetMachineRef machine, struct gangs *gangs) {
    if (plan_is_scalar(&gangs->plan))
        divergence = assume_no_divergence(unit, item->function);
    log_line("%s: %u lanes in %u parts, for %s", item->kernel->image->name,
             gang_width(gangs->plan.main), gangs->plan.main.parts, target->name);
    remark_on_kernel(unit, "width %u: %u x %u lanes of %s", gang_width(gangs->plan.main),
                     gangs->plan.main.parts, gangs->plan.main.lanes, target->name);
    if (gangs->plan.has_scalar)
        remark_on_kernel(unit, "also compiled at width 1: launches time both and keep the faster");

    mute_remarks(unit, true);
    gangs->batch = make_batch(unit, item, divergence, target, gangs->plan.main);
    if (gangs->plan.has_scalar)
        TRY(make_lone_gang(unit, item, divergence, target, machine, &gangs->scalar));
    if (gangs->plan.has_tail)
        gangs->tail = vectorize_item(unit, item, divergence, target, gangs->plan.tail);
    if (!plan_is_scalar(&gangs->plan)) {
        TRY(split_off_common_rounds(unit, item, &divergence));
        struct map may_guess = find_safe_guesses(unit, item, divergence, gangs->plan.has_tail);
        if (may_guess.count)
            divergence =
                analyze_divergence_guessing(unit, item->function, item_lane(item), &may_guess);
    }
    if (gangs->plan.has_tail)
        gangs->plan.main = join_parts(unit, item, divergence, target, gangs->plan.main);
    mute_remarks(unit, false);
    gangs->main = vectorize_item(unit, item, divergence, target, gangs->plan.main);
    TRY(unit_check_well_formed(unit));
    gangs->uses_local_memory = variant_has_local_memory(item->variant);
    if (gangs->plan.main.is_group) {
        remark_on_kernel(unit, "a whole group runs in step, so its barriers cost nothing");
        TRY(unit_run_passes(unit, FOLD_CONSTANTS, NULL));
        gangs->uses_local_memory =
            keep_locals_in_registers(unit, item, gangs->main, gangs->plan.main.lanes);
    } else if (item->kernel->traits.has_barriers) {
        TRY(cut_at_barriers(unit, item, gangs->main, &gangs->cuts));
    }
    return WEFT_OK;
}

weft_status lower_for_cpu(struct unit *unit, const struct prepared_kernel *kernel,
                          const struct variant *variant, const struct cpu_target *target,
                          LLVMTargetMachineRef machine, struct code_header *header) {
    if (variant->fixed.is_thorough && group_may_go_in_step(kernel, variant))
        TRY(unroll_barrier_loops(unit, variant, target));
    struct item item;
    TRY(make_item(unit, kernel, variant, &item));
    unit_dump(unit, "item");

    const struct divergence *divergence = analyze_divergence(unit, item.function, item_lane(&item));
    struct memory_habits habits = find_memory_habits(unit, &item, divergence, target);
    struct traversal traversal = plan_traversal(unit, &item, &habits);
    if (habits.rows_share_loads)
        jam_rows(unit, &item, divergence, target->register_count / REGISTERS_FOR_ROW);
    else if (habits.transposes)
        loop_over_rows(unit, &item, divergence->cfg);
    if (item.rows > 1)
        divergence = analyze_divergence(unit, item.function, item_lane(&item));
    join_neighbouring_loads(unit, &item, divergence, target);
    mark_fixed_places(unit, &item);
    bool has_loops = divergence->cfg->loops.count;
    /* An item with a loop is too dear for a part of a gang to be wasted on each row. */
    struct gangs gangs = {.plan = plan_gangs(unit, &item, divergence, target, &habits),
                          .stream = has_loops ? NULL : habits.stream};
    TRY(make_gangs(unit, &item, divergence, target, machine, &gangs));
    *header = build_driver(unit, &item, &gangs);
    header->traversal = traversal;
    header->has_loops = has_loops;
    header->has_atomics = bits_any(kernel->traits.atomic, COUNT_OF(kernel->traits.atomic));
    size_t size = list_instructions(unit, item.function).count;
    LLVMDeleteFunction(item.function);
    unit_dump(unit, "gangs");

    TRY(unit_run_passes(unit, size > LARGE_KERNEL ? OPTIMIZE_LARGE : OPTIMIZE, machine));
    if (size > HUGE_KERNEL) {
        LLVMValueRef entry = LLVMGetNamedFunction(unit->module, ENTRY_FUNCTION_NAME);
        add_function_attribute(entry, "noinline");
        add_function_attribute(entry, "optnone");
    }
    unit_dump(unit, "cpu");
    return WEFT_OK;
}

weft_status compile_for_cpu(struct unit *unit, const struct prepared_kernel *kernel,
                            const struct variant *variant, const struct cpu_target *target,
                            struct bytes *code) {
    LLVMTargetMachineRef machine;
    struct code_header header;
    struct bytes object;
    TRY(use_cpu_target(unit, target, &machine));
    TRY(lower_for_cpu(unit, kernel, variant, target, machine, &header));
    TRY(unit_emit(unit, machine, LLVMObjectFile, &object));

    *code = (struct bytes){malloc(sizeof header + object.size), sizeof header + object.size};
    if (code->data) {
        memcpy(code->data, &header, sizeof header);
        memcpy(code->data + sizeof header, object.data, object.size);
    }
    free(object.data);
    return code->data ? WEFT_OK : fail_out_of_memory();
}
