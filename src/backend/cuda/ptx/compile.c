/* The order of the steps from kernel IR to PTX.
 *
 * Results match the CPU's because LLVM, unless an instruction carries fast-math flags, writes each
 * operation with an explicit rounding mode and no .ftz, which also forbids ptxas to fuse them. */
#include "analysis/cfg.h"
#include "backend/backend.h"
#include "backend/cuda/ptx/lowering.h"
#include "base/error.h"
#include "passes/normalize.h"

#include <llvm-c/Target.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void initialize_target(void) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
}

static weft_status set_target(struct unit *unit, LLVMTargetMachineRef *machine) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_target);
    return unit_set_target(unit, "nvptx64-nvidia-cuda", PTX_PROCESSOR, "+ptx63", machine);
}

/* Groups whose items cannot meet are only numbers, so they keep their shape if it fills warps. */
static bool block_should_be_group(const struct lowering *lowering) {
    unsigned items = group_items(lowering->variant);
    bool fills_warps = items > WARP_SIZE && items % WARP_SIZE == 0;
    return items > 1 &&
           (lowering->kernel->traits.spins || (fills_warps && !lowering->traits.tallies.count));
}

/* A kernel with a loop of its own keeps a thread busy enough. */
static enum item_loop choose_item_loop(const struct lowering *lowering) {
    enum { SHORT_KERNEL = 80, CHECK_SIZE = 10 /* a load behind one needs registers to go early */ };
    if (cfg_build(lowering->unit, lowering->function)->loops.count)
        return lowering->traits.tallies.count ? FOR_TALLIES : ONE_ITEM;
    size_t size = list_instructions(lowering->unit, lowering->function).count +
                  CHECK_SIZE * list_builtin_calls(lowering, BUILTIN_CHECK).count;
    return size > SHORT_KERNEL ? SHARED_SET_UP : OVERLAPPED_ITEMS;
}

static void choose_form(struct lowering *lowering) {
    const struct kernel_traits *kernel = &lowering->kernel->traits;
    struct ptx_traits *traits = &lowering->traits;
    bool items_meet = kernel->has_barriers || variant_has_local_memory(lowering->variant);
    if (!items_meet && !kernel->orders_atomics)
        traits->tallies =
            find_tallies(lowering->unit, lowering->kernel, lowering->variant, lowering->function);
    traits->block_is_group = items_meet || block_should_be_group(lowering);
    traits->item_loop = traits->block_is_group ? ONE_ITEM : choose_item_loop(lowering);
}

static void list_slots(struct lowering *lowering) {
    const struct kernel_image *image = lowering->kernel->image;
    for (size_t p = 0; p < image->parameter_count; p++) {
        unsigned slot = parameter_first_slot(image->parameters, p);
        if (image->parameters[p].kind == PARAMETER_BUFFER && !bits_has(lowering->variant->local, p))
            bits_add(lowering->traits.global_slots, slot);
        if (bits_has(lowering->kernel->traits.written, p))
            bits_add(lowering->traits.written_slots, slot);
    }
}

static LLVMValueRef declare_shared_memory(struct unit *unit) {
    LLVMValueRef shared = LLVMAddGlobalInAddressSpace(unit->module, LLVMArrayType2(unit->i8, 0),
                                                      "local_memory", SPACE_SHARED);
    LLVMSetAlignment(shared, LOCAL_ALIGNMENT);
    return shared;
}

/* PTX allows fewer characters in a name than a source language does. */
static void rename_tables(struct unit *unit) {
    for (LLVMValueRef table = LLVMGetFirstGlobal(unit->module); table;
         table = LLVMGetNextGlobal(table)) {
        LLVMSetLinkage(table, LLVMInternalLinkage);
        LLVMSetValueName2(table, "table", strlen("table"));
    }
}

static weft_status emit_program(const struct lowering *lowering, LLVMTargetMachineRef machine,
                                struct bytes *code) {
    struct bytes text;
    TRY(unit_emit(lowering->unit, machine, LLVMAssemblyFile, &text));
    size_t size = sizeof(struct ptx_program) + text.size + 1;
    struct ptx_program *program = malloc(size);
    if (program) {
        program->traits = lowering->traits;
        memcpy(program->text, text.data, text.size + 1);
        *code = (struct bytes){(uint8_t *)program, size};
    }
    free(text.data);
    return program ? WEFT_OK : fail_out_of_memory();
}

weft_status ptx_compile(struct unit *unit, const struct prepared_kernel *kernel,
                        const struct variant *variant, struct bytes *code) {
    struct lowering lowering = {
        .unit = unit,
        .kernel = kernel,
        .variant = variant,
        .function = unit_kernel(unit),
    };
    list_slots(&lowering);
    choose_form(&lowering);
    lowering.wants_registers = loops_over_roots(&lowering);
    bool stores_can_wait =
        lowering.traits.item_loop == OVERLAPPED_ITEMS && loads_precede_stores(&lowering);
    LLVMTargetMachineRef machine;
    TRY(set_target(unit, &machine));
    rename_tables(unit);
    lowering.shared = declare_shared_memory(unit);
    if (kernel->traits.has_barriers) {
        TRY(normalize_control_flow(unit));
        find_barriers(&lowering);
    }
    unroll_short_loops(&lowering);
    back_off_in_waits(&lowering);
    redirect_tallies(&lowering);
    lower_atomics(&lowering);
    build_entry(&lowering);
    lower_faults(&lowering);
    hide_null_pointers(&lowering);
    unit_dump(unit, "cuda-lowered");
    TRY(unit_check_well_formed(unit));

    TRY(unit_run_passes(unit, "function(lower-atomic,infer-address-spaces),default<O3>", machine));
    issue_loads_early(&lowering);
    if (stores_can_wait)
        delay_stores(&lowering);
    unbranch_roots(&lowering);
    shorten_divisions(&lowering);
    select_instructions(&lowering);
    unit_dump(unit, "cuda-optimized");
    return emit_program(&lowering, machine, code);
}
