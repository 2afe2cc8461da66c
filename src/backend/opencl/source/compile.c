/* The order of the steps from kernel IR to OpenCL C. */
#include "analysis/divergence.h"
#include "backend/opencl/source/writer.h"
#include "base/error.h"
#include "passes/normalize.h"

#include <stdlib.h>
#include <string.h>

static bool calls_builtin(LLVMBasicBlockRef block, enum builtin builtin) {
    FOR_EACH_INSTRUCTION (instruction, block)
        if (builtin_called(instruction) == builtin)
            return true;
    return false;
}

static bool kernel_calls(const struct writer *writer, enum builtin builtin) {
    FOR_EACH_BLOCK (block, writer->function)
        if (calls_builtin(block, builtin))
            return true;
    return false;
}

static bool always_runs_once(const struct cfg *cfg, const struct block *block) {
    for (size_t i = 0; i < cfg->blocks.count; i++)
        if (!cfg->blocks.items[i]->successors.count &&
            !block_dominates(block, cfg->blocks.items[i]))
            return false;
    return !block->loop;
}

/* PoCL miscompiles some barriers under conditions, even those that a whole group agrees on. */
static bool has_doubtful_barrier(const struct writer *writer, bool for_cpu) {
    const struct divergence *divergence = analyze_divergence(writer->unit, writer->function, NULL);
    for (size_t i = 0; i < divergence->cfg->blocks.count; i++) {
        const struct block *block = divergence->cfg->blocks.items[i];
        if (calls_builtin(block->ref, BUILTIN_BARRIER) &&
            (!all_lanes_reach(divergence, block) ||
             (for_cpu && !always_runs_once(divergence->cfg, block))))
            return true;
    }
    return false;
}

static void plan_groups(struct writer *writer, bool for_cpu) {
    const struct kernel_traits *traits = &writer->kernel->traits;
    struct source_program *program = &writer->program;
    if (traits->has_barriers || variant_has_local_memory(writer->variant))
        program->group_items = group_items(writer->variant);
    if (traits->spins)
        program->needs |= FEATURE_INDEPENDENT_ITEMS;
    bool has_barriers = kernel_calls(writer, BUILTIN_BARRIER);
    program->can_fault = kernel_calls(writer, BUILTIN_CHECK) ||
                         (has_barriers && has_doubtful_barrier(writer, for_cpu));
    writer->votes = has_barriers && program->can_fault;
}

/* Passes are queued ahead, so those after a fault have to stop themselves. */
static void poll_at_start(const struct writer *writer) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(writer->function);
    LLVMPositionBuilderBefore(writer->unit->builder, LLVMGetFirstInstruction(entry));
    build_poll(writer->unit);
}

static weft_status emit_program(const struct writer *writer, line_list lines, struct bytes *code) {
    size_t size = sizeof(struct source_program) + writer->program.table_bytes + 1;
    for (size_t i = 0; i < lines.count; i++)
        size += strlen(lines.items[i]) + 1;
    struct source_program *program = calloc(size, 1);
    if (!program)
        return fail_out_of_memory();
    *program = writer->program;
    char *end = mempcpy(program + 1, writer->tables, program->table_bytes);
    for (size_t i = 0; i < lines.count; i++)
        end = stpcpy(stpcpy(end, lines.items[i]), "\n");
    *code = (struct bytes){(uint8_t *)program, size};
    return WEFT_OK;
}

weft_status source_compile(struct unit *unit, const struct prepared_kernel *kernel,
                           const struct variant *variant, bool for_cpu, struct bytes *code) {
    struct writer writer = {
        .unit = unit, .kernel = kernel, .variant = variant, .function = unit_kernel(unit)};
    TRY(normalize_control_flow(unit));
    plan_groups(&writer, for_cpu);
    poll_at_start(&writer);
    if (writer.votes)
        TRY(merge_barriers(unit));
    expand_for_opencl(unit);
    TRY(unit_run_passes(unit, "globaldce,function(dce)", NULL));
    unit_dump(unit, "opencl-expanded");

    lay_out_tables(&writer);
    write_body(&writer);
    return emit_program(&writer, write_entry(&writer), code);
}
