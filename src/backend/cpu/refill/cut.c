#include "backend/cpu/refill/cut.h"

#include "analysis/pointers.h"
#include "backend/cpu/gang/vectorize.h"
#include "base/numbers.h"
#include "ir/builtins.h"

enum {
    LARGEST_ITEM = 600, /* in instructions; the stages are a further copy to compile */
    MOST_COLUMNS = 24,
    SLOW_OPERATION_COST = 8,
    INNER_LOOP_TURNS = 4,
    TYPICAL_TURNS = 32, /* so many must outweigh the whole item */
};

LLVMTypeRef kept_type(const struct unit *unit, LLVMValueRef value) {
    LLVMTypeRef type = value ? LLVMTypeOf(value) : unit->i32;
    if (type == unit->f32 || type == unit->f64)
        return type;
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) > 64)
        return NULL;
    return LLVMGetIntTypeWidth(type) > 32 ? unit->i64 : unit->i32;
}

struct block *exit_of(const struct loop_cut *cut, const struct block *exiting) {
    for (size_t s = 0; s < exiting->successors.count; s++)
        if (!loop_contains(cut->loop, exiting->successors.items[s]))
            return exiting->successors.items[s];
    return NULL;
}

bool has_effect(LLVMValueRef instruction) {
    return builtin_called(instruction) == BUILTIN_ATOMIC || access_writes(instruction);
}

/* ---- Which loop ---- */

/* Neighbours leave within a turn or so of each other where an index meets a bound. */
static bool is_uneven_branch(const struct divergence *divergence, const struct block *block) {
    if (!branch_is_varying(divergence, block))
        return false;
    LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref));
    return !LLVMIsAICmpInst(condition) ||
           !shape_of(divergence, LLVMGetOperand(condition, 0)).exact_bits ||
           !shape_of(divergence, LLVMGetOperand(condition, 1)).exact_bits;
}

static unsigned block_cost(const struct divergence *divergence, const struct block *block) {
    unsigned cost = 0;
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        if (is_uniform(divergence, instruction) || LLVMIsAPHINode(instruction))
            continue;
        bool is_slow =
            accessed_pointer(instruction) || opcode_of(instruction) == LLVMFDiv ||
            calls_intrinsic(instruction, "llvm.sqrt") ||
            (is_integer_division(instruction) && !LLVMIsConstant(LLVMGetOperand(instruction, 1)));
        cost += is_slow ? SLOW_OPERATION_COST : 1;
    }
    return block->loop->parent ? INNER_LOOP_TURNS * cost : cost;
}

/* Returns whether lanes leave it unevenly. */
static bool survey_loop(struct unit *unit, struct loop_cut *cut) {
    bool is_uneven = false;
    cut->inside = loop_blocks(cut->divergence->cfg, cut->loop);
    for (size_t b = 0; b < cut->inside.count; b++) {
        struct block *block = cut->inside.items[b];
        cut->turn_cost += block_cost(cut->divergence, block);
        if (exit_of(cut, block)) {
            LIST_PUSH(unit->arena, cut->exiting, block);
            is_uneven |= is_uneven_branch(cut->divergence, block);
        }
    }
    return is_uneven;
}

static void find_blocks_before(struct unit *unit, struct loop_cut *cut) {
    const block_list *blocks = &cut->divergence->cfg->blocks;
    bool *reaches = ARENA_NEW(unit->arena, bool, blocks->count);
    block_list pending = {0};
    LIST_PUSH(unit->arena, pending, cut->loop->preheader);
    while (pending.count) {
        const struct block *block = pending.items[--pending.count];
        if (reaches[block->index])
            continue;
        reaches[block->index] = true;
        for (size_t p = 0; p < block->predecessors.count; p++)
            LIST_PUSH(unit->arena, pending, block->predecessors.items[p]);
    }
    for (size_t b = 0; b < blocks->count; b++)
        if (reaches[b])
            LIST_PUSH(unit->arena, cut->before, blocks->items[b]);
}

static bool has_any_effect(block_list blocks) {
    for (size_t b = 0; b < blocks.count; b++)
        FOR_EACH_INSTRUCTION (instruction, blocks.items[b]->ref)
            if (has_effect(instruction))
                return true;
    return false;
}

/* The later stages work out again what comes before the loop, and must get the same. */
static bool start_can_be_repeated(struct unit *unit, const struct loop_cut *cut) {
    bool writes = has_any_effect(cut->before) || has_any_effect(cut->inside);
    for (size_t b = 0; b < cut->before.count; b++) {
        FOR_EACH_INSTRUCTION (instruction, cut->before.items[b]->ref) {
            if (has_effect(instruction) && LLVMGetFirstUse(instruction))
                return false;
            if (writes && LLVMIsALoadInst(instruction) &&
                !has_metadata(unit, instruction, "invariant.load"))
                return false;
        }
    }
    return true;
}

/* ---- What crosses the cut ---- */

struct crossing {
    struct unit *unit;
    struct loop_cut *cut;
    struct map seen;
    bool is_impossible;
};

/* A gang writes whole vectors, so a column has room for one beyond its end. */
static uint32_t add_column(struct crossing *crossing, LLVMValueRef value) {
    uint32_t offset = (uint32_t)round_up(crossing->cut->bytes, SCRATCH_ALIGNMENT);
    uint64_t size = type_size(crossing->unit, kept_type(crossing->unit, value));
    crossing->cut->bytes = offset + (uint32_t)size * (BATCH_ITEMS + MAX_PART_LANES);
    return offset;
}

static void keep_in_column(struct crossing *crossing, kept_list *list, LLVMValueRef value) {
    if (!kept_type(crossing->unit, value)) {
        crossing->is_impossible = true;
        return;
    }
    struct kept kept = {value, add_column(crossing, value)};
    LIST_PUSH(crossing->unit->arena, *list, kept);
}

static void keep_for_loop(struct crossing *crossing, LLVMValueRef value) {
    struct loop_cut *cut = crossing->cut;
    if (!is_uniform(cut->divergence, value)) {
        keep_in_column(crossing, &cut->waiting, value);
        return;
    }
    crossing->is_impossible |= !kept_type(crossing->unit, value) || cut->cells.count == MAX_CELLS;
    struct kept kept = {value, (uint32_t)cut->cells.count * CELL_BYTES};
    LIST_PUSH(crossing->unit->arena, cut->cells, kept);
}

static bool is_new(struct crossing *crossing, LLVMValueRef value) {
    if (map_get(&crossing->seen, value))
        return false;
    map_put(crossing->unit->arena, &crossing->seen, value, value);
    return true;
}

/* An address is rebuilt so that its buffer stays known, and an extension to halve its column. */
static bool is_recomputed(const struct divergence *divergence, LLVMValueRef value) {
    if (LLVMIsAPHINode(value) || LLVMIsAFreezeInst(value))
        return false;
    return is_uniform(divergence, value) || LLVMIsAGetElementPtrInst(value) ||
           LLVMIsASExtInst(value) || LLVMIsAZExtInst(value);
}

static void provide(struct crossing *crossing, LLVMValueRef value) {
    struct loop_cut *cut = crossing->cut;
    const struct block *home = cfg_block_of(cut->divergence->cfg, value);
    if (!home || loop_contains(cut->loop, home) || !is_new(crossing, value))
        return;
    if (!is_recomputed(cut->divergence, value)) {
        keep_for_loop(crossing, value);
        return;
    }
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        provide(crossing, LLVMGetOperand(value, i));
    LIST_PUSH(crossing->unit->arena, cut->recomputed, value);
}

static void find_needs(struct crossing *crossing) {
    struct loop_cut *cut = crossing->cut;
    for (size_t b = 0; b < cut->inside.count; b++) {
        FOR_EACH_INSTRUCTION (instruction, cut->inside.items[b]->ref) {
            if (!b && LLVMIsAPHINode(instruction)) {
                keep_for_loop(crossing, instruction);
                provide(crossing, phi_value_from(instruction, cut->loop->latch->ref));
                continue;
            }
            for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
                provide(crossing, LLVMGetOperand(instruction, i));
        }
    }
}

static void keep_result(struct crossing *crossing, LLVMValueRef value) {
    keep_in_column(crossing, &crossing->cut->finished, value);
    keep_in_column(crossing, &crossing->cut->results, value);
}

static void find_results(struct crossing *crossing) {
    const struct loop_cut *cut = crossing->cut;
    if (cut->exiting.count > 1)
        keep_result(crossing, NULL);
    for (size_t e = 0; e < cut->exiting.count; e++) {
        const struct block *exiting = cut->exiting.items[e];
        FOR_EACH_PHI (phi, exit_of(cut, exiting)->ref) {
            LLVMValueRef value = phi_value_from(phi, exiting->ref);
            if (loop_contains(cut->loop, cfg_block_of(cut->divergence->cfg, value)) &&
                is_new(crossing, value))
                keep_result(crossing, value);
        }
    }
}

static bool lay_out_memory(struct unit *unit, struct loop_cut *cut) {
    struct crossing crossing = {.unit = unit, .cut = cut};
    cut->bytes = sizeof(struct batch_header);
    cut->waiting_places = add_column(&crossing, NULL);
    cut->finished_places = add_column(&crossing, NULL);
    find_needs(&crossing);
    find_results(&crossing);
    cut->bytes = (uint32_t)round_up(cut->bytes, SCRATCH_ALIGNMENT);
    return !crossing.is_impossible && cut->waiting.count + cut->finished.count <= MOST_COLUMNS;
}

static bool is_only_added_to(LLVMValueRef value, LLVMValueRef other) {
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (opcode_of(user) != LLVMAdd ||
            LLVMGetOperand(user, LLVMGetOperand(user, 0) == value) != other)
            return false;
    }
    return true;
}

/* An item must not see which gang and lane it is in, as it does through private memory. */
static bool can_change_lanes(const struct item *item) {
    LLVMValueRef lane = item_lane(item);
    LLVMValueRef index = item_parameter(item, item->function, ITEM_INDEX + item->lane_axis);
    return is_only_added_to(lane, index) && is_only_added_to(index, lane);
}

bool find_loop_cut(struct unit *unit, const struct item *item, const struct divergence *divergence,
                   struct loop_cut *cut) {
    size_t size = list_instructions(unit, item->function).count;
    if (size > LARGEST_ITEM || !can_change_lanes(item))
        return false;
    *cut = (struct loop_cut){0};
    for (size_t l = 0; l < divergence->cfg->loops.count; l++) {
        struct loop_cut other = {
            .item = item, .divergence = divergence, .loop = divergence->cfg->loops.items[l]};
        if (other.loop->parent || !survey_loop(unit, &other) || other.turn_cost <= cut->turn_cost ||
            (size_t)TYPICAL_TURNS * other.turn_cost < size)
            continue;
        find_blocks_before(unit, &other);
        if (start_can_be_repeated(unit, &other) && lay_out_memory(unit, &other))
            *cut = other;
    }
    return cut->loop;
}
