/* Control flow: lays out the item's blocks as analysis/divergence.h schedules them.
 *
 * Masks and phis are written as variables, which mem2reg later makes SSA. An edge into a block that
 * collects lanes adds to its mask and blends into its phis; any other edge simply sets them. */
#include "backend/cpu/gang/addresses.h"
#include "backend/cpu/gang/gang.h"
#include "backend/cpu/gang/queues.h"
#include "ir/builtins.h"

/* Up to this many instructions cost less than the test and mispredicted branch that skip them. */
enum { NOT_WORTH_SKIPPING = 12 };

struct gang_block {
    LLVMBasicBlockRef start;
    struct vectors mask_variables, mask;
    block_list collectors; /* the collecting blocks that this one is the source of */
};

struct layout {
    struct gang *gang;
    struct gang_block *blocks; /* by index */
    struct map phi_variables;
};

static const struct block_flow *flow_of(const struct layout *layout, const struct block *block) {
    return &layout->gang->divergence->flow[block->index];
}

static void declare_block(struct layout *layout, struct block *block) {
    struct gang *gang = layout->gang;
    struct unit *unit = gang->unit;
    struct gang_block *own = &layout->blocks[block->index];
    own->start = append_block(unit, LLVMGetBasicBlockName(block->ref));
    if (flow_of(layout, block)->collects)
        LIST_PUSH(unit->arena, layout->blocks[block_source(block)->index].collectors, block);
    if (!all_lanes_reach(gang->divergence, block) && !flow_of(layout, block)->complete)
        FOR_EACH_PART (part, gang)
            own->mask_variables.part[part] = build_variable(unit, vector_type(gang, unit->i1));

    FOR_EACH_PHI (phi, block->ref) {
        struct gang_value *variables = ARENA_NEW(unit->arena, struct gang_value, 1);
        map_put(unit->arena, &layout->phi_variables, phi, variables);
        if (has_scalar(gang, phi))
            variables->scalar = build_variable(unit, LLVMTypeOf(phi));
        if (has_vectors(gang, phi))
            FOR_EACH_PART (part, gang)
                variables->vectors.part[part] =
                    build_variable(unit, vector_type(gang, LLVMTypeOf(phi)));
    }
}

/* ---- Edges ---- */

/* The one constant, if any, that varying branches give a collecting phi. It is put there ahead of
 * them, which spares a loop's exit its blend in every turn. */
static LLVMValueRef standing_value(const struct divergence *divergence, LLVMValueRef phi) {
    LLVMValueRef standing = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        const struct block *from = cfg_block(divergence->cfg, LLVMGetIncomingBlock(phi, i));
        if (!from || !branch_is_varying(divergence, from))
            continue;
        if (!LLVMIsConstant(value) || (standing && value != standing))
            return NULL;
        standing = value;
    }
    return standing;
}

static void empty_collector(const struct layout *layout, const struct block *block) {
    const struct gang *gang = layout->gang;
    FOR_EACH_PART (part, gang) {
        LLVMValueRef mask = layout->blocks[block->index].mask_variables.part[part];
        if (mask)
            LLVMBuildStore(gang->builder, LLVMConstNull(LLVMGetAllocatedType(mask)), mask);
        FOR_EACH_PHI (phi, block->ref) {
            const struct gang_value *variables = map_get(&layout->phi_variables, phi);
            LLVMValueRef variable = variables->vectors.part[part];
            LLVMValueRef standing = standing_value(gang->divergence, phi);
            LLVMBuildStore(gang->builder,
                           standing ? splat(gang, standing)
                                    : LLVMGetPoison(LLVMGetAllocatedType(variable)),
                           variable);
        }
    }
}

static void send_phi_value(const struct layout *layout, LLVMValueRef phi, LLVMValueRef value,
                           bool collects) {
    const struct gang *gang = layout->gang;
    const struct gang_value *variables = map_get(&layout->phi_variables, phi);
    if (variables->scalar)
        LLVMBuildStore(gang->builder, scalar_of(gang, value), variables->scalar);
    if (!has_vectors(gang, phi))
        return;
    FOR_EACH_PART (part, gang) {
        LLVMValueRef variable = variables->vectors.part[part];
        LLVMValueRef vector = vector_of(gang, value, part);
        /* The whole block's mask will do: a lane that goes elsewhere writes again if it comes. */
        if (collects)
            vector = blend(gang, gang->mask.part[part], vector, load_variable(gang, variable));
        LLVMBuildStore(gang->builder, vector, variable);
    }
}

static void send_lanes(const struct layout *layout, const struct block *from,
                       const struct block *to, struct vectors lanes) {
    const struct gang *gang = layout->gang;
    bool collects = flow_of(layout, to)->collects;
    FOR_EACH_PHI (phi, to->ref) {
        LLVMValueRef value = phi_value_from(phi, from->ref);
        if (!collects || value != standing_value(gang->divergence, phi))
            send_phi_value(layout, phi, value, collects);
    }
    FOR_EACH_PART (part, gang) {
        LLVMValueRef variable = layout->blocks[to->index].mask_variables.part[part];
        if (!variable)
            return;
        LLVMValueRef mask = lanes.part[part];
        if (collects)
            mask = LLVMBuildOr(gang->builder, load_variable(gang, variable), mask, "");
        LLVMBuildStore(gang->builder, mask, variable);
    }
}

static LLVMBasicBlockRef next_start(const struct layout *layout, const struct block *from,
                                    struct block *to) {
    return layout->blocks[next_to_run(layout->gang->divergence, from, to)->index].start;
}

static void emit_jump(const struct layout *layout, const struct block *from, struct block *to) {
    send_lanes(layout, from, to, layout->gang->mask);
    LLVMBuildBr(layout->gang->builder, next_start(layout, from, to));
}

static void emit_uniform_branch(const struct layout *layout, const struct block *block,
                                LLVMValueRef condition) {
    const struct gang *gang = layout->gang;
    LLVMBasicBlockRef edges[] = {append_block(gang->unit, ""), append_block(gang->unit, "")};
    LLVMBuildCondBr(gang->builder, scalar_of(gang, condition), edges[0], edges[1]);
    for (size_t s = 0; s < 2; s++) {
        LLVMPositionBuilderAtEnd(gang->builder, edges[s]);
        emit_jump(layout, block, block->successors.items[s]);
    }
}

struct loop_test {
    LLVMValueRef varying, uniform;
};

/* Takes apart `steps < most && size <= 4`, for a back edge that is taken if the condition is
 * `stays`, so that the uniform half need not be put in every part's mask. */
static struct loop_test split_loop_test(const struct gang *gang, LLVMValueRef condition,
                                        bool stays) {
    struct loop_test whole = {condition, NULL};
    unsigned second = 1;
    if (LLVMIsASelectInst(condition) &&
        LLVMGetOperand(condition, 1 + stays) == const_int(gang->unit->i1, !stays))
        second += !stays;
    else if (opcode_of(condition) != (stays ? LLVMAnd : LLVMOr))
        return whole;
    LLVMValueRef halves[] = {LLVMGetOperand(condition, 0), LLVMGetOperand(condition, second)};
    for (size_t h = 0; h < 2; h++)
        if (is_uniform(gang->divergence, halves[h]))
            return (struct loop_test){halves[!h], halves[h]};
    return whole;
}

static void emit_varying_branch(const struct layout *layout, const struct block *block,
                                LLVMValueRef condition) {
    const struct gang *gang = layout->gang;
    struct block *const *successors = block->successors.items;
    bool stays =
        loop_contains(block->loop, successors[0]) && loop_contains(block->loop, successors[1]);
    remark(gang->unit, LLVMGetBasicBlockTerminator(block->ref),
           stays ? REMARK_DIVERGENT_BRANCH : REMARK_DIVERGENT_LOOP);
    size_t first = successors[1]->index < successors[0]->index;
    bool repeats = is_back_edge(block, successors[first]);
    struct loop_test test = {condition, NULL};
    if (repeats && !flow_of(layout, successors[first])->collects)
        test = split_loop_test(gang, condition, !first);
    struct vectors lanes[2] = {0};
    for (size_t s = 0; s < 2; s++) {
        FOR_EACH_PART (part, gang) {
            LLVMValueRef taken = vector_of(gang, s == first ? test.varying : condition, part);
            lanes[s].part[part] = mask_and(gang, gang->mask.part[part],
                                           s ? LLVMBuildNot(gang->builder, taken, "") : taken);
        }
        send_lanes(layout, block, successors[s], lanes[s]);
    }

    LLVMBasicBlockRef next = next_start(layout, block, successors[first]);
    if (!repeats) {
        LLVMBuildBr(gang->builder, next);
        return;
    }
    LLVMValueRef again = any_lane(gang, lanes[first]);
    if (test.uniform) {
        LLVMValueRef holds = LLVMBuildFreeze(gang->builder, scalar_of(gang, test.uniform), "");
        again = mask_and(gang, first ? LLVMBuildNot(gang->builder, holds, "") : holds, again);
    }
    LLVMBuildCondBr(gang->builder, again, next, next_start(layout, block, successors[!first]));
}

static void emit_terminator(const struct layout *layout, const struct block *block) {
    const struct gang *gang = layout->gang;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ref);
    if (!block->successors.count)
        LLVMBuildRet(gang->builder, const_i32(gang->unit, 0));
    else if (block->successors.count == 1)
        emit_jump(layout, block, block->successors.items[0]);
    else if (branch_is_varying(gang->divergence, block))
        emit_varying_branch(layout, block, LLVMGetCondition(terminator));
    else
        emit_uniform_branch(layout, block, LLVMGetCondition(terminator));
}

/* ---- Blocks ---- */

static bool is_cheap_with_no_lanes(const struct gang *gang, LLVMValueRef instruction) {
    if (is_in_registers(gang, instruction))
        return !is_uniform(gang->divergence, instruction);
    if (is_load_or_store(instruction))
        return gang->target->least_masked_bytes <=
                   type_size(gang->unit, accessed_type(instruction)) &&
               plan_access(gang->unit, gang->item, gang->divergence, gang->target, instruction)
                       .pattern == ACCESS_REGULAR;
    if (builtin_called(instruction) == BUILTIN_CHECK)
        return !is_uniform(gang->divergence, instruction);
    return builtin_called(instruction) == NOT_A_BUILTIN && !is_integer_division(instruction) &&
           !is_guess(gang->divergence, instruction) && opcode_of(instruction) != LLVMFDiv &&
           !calls_intrinsic(instruction, "llvm.sqrt");
}

/* Whether a block that may be visited with no lanes should just run then. */
static bool runs_with_no_lanes(const struct layout *layout, const struct block *block) {
    const struct divergence *divergence = layout->gang->divergence;
    if (block->successors.count != 1)
        return false;
    struct block *successor = block->successors.items[0];
    if (!flow_of(layout, successor)->collects ||
        next_to_run(divergence, block, successor) != next_to_run(divergence, block, NULL))
        return false;
    unsigned count = 0;
    FOR_EACH_INSTRUCTION (instruction, block->ref)
        if (++count > NOT_WORTH_SKIPPING || !is_cheap_with_no_lanes(layout->gang, instruction))
            return false;
    return true;
}

static void enter_block(const struct layout *layout, const struct block *block) {
    struct gang *gang = layout->gang;
    struct gang_block *own = &layout->blocks[block->index];
    LLVMPositionBuilderAtEnd(gang->builder, own->start);
    gang->all_lanes = all_lanes_reach(gang->divergence, block);
    if (gang->all_lanes) {
        own->mask = gang->entry_mask;
    } else if (flow_of(layout, block)->complete) {
        own->mask = layout->blocks[block_source(block)->index].mask;
    } else {
        FOR_EACH_PART (part, gang)
            own->mask.part[part] = load_variable(gang, own->mask_variables.part[part]);
        if (flow_of(layout, block)->collects && !runs_with_no_lanes(layout, block)) {
            LLVMBasicBlockRef body = append_block(gang->unit, "");
            LLVMBuildCondBr(gang->builder, any_lane(gang, own->mask), body,
                            next_start(layout, block, NULL));
            LLVMPositionBuilderAtEnd(gang->builder, body);
        }
    }
    gang->mask = own->mask;
    for (size_t c = 0; c < own->collectors.count; c++)
        empty_collector(layout, own->collectors.items[c]);
}

static void emit_phi(const struct layout *layout, LLVMValueRef phi) {
    struct gang *gang = layout->gang;
    const struct gang_value *variables = map_get(&layout->phi_variables, phi);
    struct gang_value *value = define_value(gang, phi);
    if (variables->scalar)
        value->scalar = load_variable(gang, variables->scalar);
    if (has_vectors(gang, phi))
        FOR_EACH_PART (part, gang)
            value->vectors.part[part] = load_variable(gang, variables->vectors.part[part]);
}

static void emit_call(struct gang *gang, LLVMValueRef call) {
    switch (builtin_called(call)) {
    case BUILTIN_CHECK: emit_check(gang, call); break;
    case BUILTIN_BARRIER: emit_barrier(gang, call); break;
    case BUILTIN_POLL: emit_poll(gang); break;
    case BUILTIN_ATOMIC: emit_atomic(gang, call); break;
    default: /* an intrinsic with no result is only a hint */
        if (is_enqueue(call))
            emit_enqueue(gang, call);
        else if (LLVMTypeOf(call) != gang->unit->void_type)
            emit_operation(gang, call);
    }
}

static void emit_block(const struct layout *layout, const struct block *block) {
    enter_block(layout, block);
    write_tiles_of_ended_loops(layout->gang, block);
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        switch (LLVMGetInstructionOpcode(instruction)) {
        case LLVMPHI: emit_phi(layout, instruction); break;
        case LLVMLoad:
        case LLVMStore: emit_access(layout->gang, instruction); break;
        case LLVMCall: emit_call(layout->gang, instruction); break;
        case LLVMBr:
        case LLVMRet: emit_terminator(layout, block); break;
        default: emit_operation(layout->gang, instruction);
        }
    }
}

static void begin_gang(struct gang *gang, struct gang_form form) {
    struct unit *unit = gang->unit;
    const struct item *item = gang->item;
    gang->function = add_item_like_function(unit, item, "gang", unit->i32);
    LLVMSetLinkage(gang->function, LLVMInternalLinkage);
    add_function_attribute(gang->function, "alwaysinline");
    LLVMPositionBuilderAtEnd(gang->builder,
                             LLVMAppendBasicBlockInContext(unit->context, gang->function, "entry"));

    for (unsigned p = 0; p < LLVMCountParams(gang->function); p++)
        define_value(gang, LLVMGetParam(item->function, p))->scalar =
            LLVMGetParam(gang->function, p);
    define_value(gang, item_lane(item))->scalar = const_i32(unit, 0);
    define_value(gang, item_parameter(item, item->function, ITEM_WIDTH))->scalar =
        const_i32(unit, gang_width(form));
    for (unsigned d = 0; form.is_group && d < 3; d++)
        define_value(gang, item_parameter(item, item->function, ITEM_INDEX + d))->scalar =
            const_i32(unit, 0);
    for (size_t slot = 0; slot < SPILL_SLOT_COUNT; slot++) {
        gang->spills[slot] = build_variable(unit, LLVMArrayType2(unit->i64, gang_width(form)));
        /* A store across two cache lines is slow to reach the loads that follow it. */
        LLVMSetAlignment(gang->spills[slot], gang->target->register_bytes);
    }

    LLVMValueRef active = form.masked ? item_parameter(item, gang->function, ITEM_ACTIVE)
                                      : const_i32(unit, gang_width(form));
    FOR_EACH_PART (part, gang)
        gang->entry_mask.part[part] = LLVMBuildICmp(
            gang->builder, LLVMIntSLT, lane_sequence(gang, unit->i32, part * gang->lanes, 1),
            splat(gang, active), "");
}

LLVMValueRef vectorize_item(struct unit *unit, const struct item *item,
                            const struct divergence *divergence, const struct cpu_target *target,
                            struct gang_form form) {
    struct gang gang = {.unit = unit,
                        .builder = unit->builder,
                        .item = item,
                        .divergence = divergence,
                        .target = target,
                        .lanes = form.lanes,
                        .parts = form.parts,
                        .is_group = form.is_group};
    begin_gang(&gang, form);

    const block_list *blocks = &divergence->cfg->blocks;
    struct layout layout = {.gang = &gang,
                            .blocks = ARENA_NEW(unit->arena, struct gang_block, blocks->count)};
    for (size_t b = 0; b < blocks->count; b++)
        declare_block(&layout, blocks->items[b]);
    LLVMBuildBr(gang.builder, layout.blocks[0].start);
    for (size_t b = 0; b < blocks->count; b++)
        emit_block(&layout, blocks->items[b]);
    return gang.function;
}
