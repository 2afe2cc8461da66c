/* The order of the steps from kernel IR to PTX.
 *
 * Results match the CPU's because LLVM, unless an instruction carries fast-math flags, writes each
 * operation with an explicit rounding mode and no .ftz, which also forbids ptxas to fuse them. */
#include "analysis/cfg.h"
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
static bool block_should_be_group(const struct kernel_traits *traits,
                                  const struct variant *variant) {
    if (traits->has_barriers || variant_has_local_memory(variant))
        return true;
    unsigned items = group_items(variant);
    return items > 1 && (traits->spins || (items > WARP_SIZE && items % WARP_SIZE == 0));
}

/* A short kernel waits for memory, and one with a loop already spreads its set-up thin. */
static bool threads_should_stride(const struct lowering *lowering) {
    enum { SHORT_KERNEL = 80 };
    return !lowering->block_is_group &&
           list_instructions(lowering->unit, lowering->function).count > SHORT_KERNEL &&
           !cfg_build(lowering->unit, lowering->function)->loops.count;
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
        program->block_is_group = lowering->block_is_group;
        program->threads_stride = lowering->threads_stride;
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
        .block_is_group = block_should_be_group(&kernel->traits, variant),
    };
    lowering.threads_stride = threads_should_stride(&lowering);
    LLVMTargetMachineRef machine;
    TRY(set_target(unit, &machine));
    rename_tables(unit);
    if (kernel->traits.has_barriers) {
        TRY(normalize_control_flow(unit));
        find_barriers(&lowering);
    }
    unroll_short_loops(&lowering);
    lower_atomics(&lowering);
    build_entry(&lowering);
    lower_faults(&lowering);
    hide_null_pointers(&lowering);
    unit_dump(unit, "cuda-lowered");
    TRY(unit_check_well_formed(unit));

    TRY(unit_run_passes(unit, "function(lower-atomic,infer-address-spaces),default<O3>", machine));
    issue_loads_early(&lowering);
    select_instructions(&lowering);
    unit_dump(unit, "cuda-optimized");
    return emit_program(&lowering, machine, code);
}
