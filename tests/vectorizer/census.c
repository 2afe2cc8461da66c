#include "analysis/cfg.h"
#include "base/error.h"
#include "ir/values.h"
#include "runtime/api/registry.h"

#include "census.h"

#include <string.h>

static bool is_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static void count_instruction(struct unit *unit, struct census *census, LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    census->loads += opcode == LLVMLoad && is_vector(instruction);
    unsigned hint = LLVMGetMDKindIDInContext(unit->context, "nontemporal", strlen("nontemporal"));
    if (opcode == LLVMStore && is_vector(LLVMGetOperand(instruction, 0)))
        ++*(LLVMGetMetadata(instruction, hint) ? &census->streamed_stores : &census->stores);
    census->masked_loads += calls_intrinsic(instruction, "llvm.masked.load");
    census->masked_stores += calls_intrinsic(instruction, "llvm.masked.store");
    census->gathers += calls_intrinsic(instruction, "llvm.masked.gather");
    census->scatters += calls_intrinsic(instruction, "llvm.masked.scatter");
    census->broadcast_loads += opcode == LLVMLoad && type == unit->f32;
    census->mask_tests += opcode == LLVMBitCast && !is_vector(instruction) &&
                          is_vector(LLVMGetOperand(instruction, 0));
    census->own_calls +=
        called_function(instruction) && !LLVMIsDeclaration(called_function(instruction));
    census->reductions += calls_intrinsic(instruction, "llvm.vector.reduce.add") ||
                          calls_intrinsic(instruction, "llvm.vector.reduce.fadd");
    census->lane_moves += opcode == LLVMExtractElement;
    census->vector_divisions += is_integer_division(instruction) && is_vector(instruction);
    census->packings += calls_intrinsic(instruction, "llvm.x86.avx512.mask.compress") ||
                        calls_intrinsic(instruction, "llvm.x86.avx2.permd");
    census->locked_operations += opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
    if ((opcode == LLVMFAdd || opcode == LLVMFMul) && is_vector(instruction) &&
        LLVMGetVectorSize(type) > census->float_lanes)
        census->float_lanes = LLVMGetVectorSize(type);
}

static void count_source(struct unit *unit, struct census *census) {
    const struct cfg *cfg = cfg_build(unit, unit_kernel(unit));
    census->source_loops = (unsigned)cfg->loops.count;
    for (size_t b = 0; b < cfg->blocks.count; b++)
        FOR_EACH_INSTRUCTION (instruction, cfg->blocks.items[b]->ref)
            census->looped_source_loads +=
                cfg->blocks.items[b]->loop && LLVMIsALoadInst(instruction);
}

static struct variant typical_variant(const struct kernel *kernel) {
    struct variant variant = {0};
    struct geometry geometry = {.size = {SIDE, SIDE, 1}, .group = {1, 1, 1}};
    if (kernel->prepared.traits.uses_groups) {
        geometry.group[0] = variant.group[0] = SIDE;
        variant.group[1] = variant.group[2] = 1;
    }
    uint64_t slots[MAX_SLOTS], *slot = slots;
    for (size_t p = 0; p < kernel->image.parameter_count; p++) {
        const struct parameter *parameter = &kernel->image.parameters[p];
        *slot++ = SIDE;
        if (parameter->kind != PARAMETER_SCALAR)
            *slot++ = parameter->kind == PARAMETER_LOCAL ? parameter->local_count : ARRAY_LENGTH;
        if (parameter->kind == PARAMETER_LOCAL)
            bits_add(variant.local, p);
    }
    struct footprint_query query = {&geometry, {{0, 0, 0}, {SIDE, SIDE, 1}}, 1, slots};
    footprint_evaluate(kernel->prepared.footprint, &query, variant.proved, NULL);
    return variant;
}

static weft_status compile_and_count(struct unit *unit, void *context) {
    struct census *census = context;
    struct kernel *kernel;
    TRY(registry_find(census->function, &kernel));
    struct variant variant = typical_variant(kernel);
    variant.wide_buffers = census->wide_buffers;
    variant.fixed.is_thorough = census->is_thorough;
    LLVMTargetMachineRef machine;
    TRY(specialize_kernel(unit, &kernel->prepared, &variant));
    count_source(unit, census);
    TRY(use_cpu_target(unit, census->target, &machine));
    TRY(lower_for_cpu(unit, &kernel->prepared, &variant, census->target, machine, &census->header));
    value_list all = list_instructions(
        unit, LLVMGetNamedFunction(unit->module,
                                   census->counted ? census->counted : ENTRY_FUNCTION_NAME));
    for (size_t i = 0; i < all.count; i++)
        count_instruction(unit, census, all.items[i]);
    return WEFT_OK;
}

struct census take_census(struct census census) {
    if (unit_run(compile_and_count, &census) != WEFT_OK)
        fail_msg("%s", weft_last_error());
    return census;
}
