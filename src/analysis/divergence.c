#include "analysis/divergence.h"

#include "ir/builtins.h"
#include "ir/values.h"

struct analysis {
    struct arena *arena;
    struct divergence *result;
    const struct map *may_guess;
    bool changed;
};

struct shape shape_of(const struct divergence *divergence, LLVMValueRef value) {
    const struct shape *shape = map_get(&divergence->shapes, value);
    return shape ? *shape : UNIFORM_SHAPE;
}

bool is_uniform(const struct divergence *divergence, LLVMValueRef value) {
    return shape_of(divergence, value).kind <= SHAPE_UNIFORM;
}

bool branch_is_varying(const struct divergence *divergence, const struct block *block) {
    return block->successors.count == 2 &&
           !is_uniform(divergence, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref)));
}

bool all_lanes_reach(const struct divergence *divergence, const struct block *block) {
    while (block->index && divergence->flow[block->index].frontier.count) {
        if (!divergence->flow[block->index].complete)
            return false;
        block = block_source(block);
    }
    return true;
}

struct block *block_source(const struct block *block) {
    return loop_contains(block->anchor->loop, block) ? block->anchor : block->anchor->dominator;
}

bool is_back_edge(const struct block *from, const struct block *to) {
    return to->index <= from->index;
}

static struct block *earlier(struct block *a, struct block *b) {
    return !a || (b && b->index < a->index) ? b : a;
}

struct block *next_to_run(const struct divergence *divergence, const struct block *from,
                          struct block *to) {
    const block_list *frontier = &divergence->flow[from->index].frontier;
    return earlier(frontier->count ? frontier->items[0] : NULL, to);
}

/* ---- Frontiers ---- */

static void mark_collecting(struct analysis *analysis, const struct block *block) {
    bool *collects = &analysis->result->flow[block->index].collects;
    analysis->changed |= !*collects;
    *collects = true;
}

static void add_to_frontier(struct analysis *analysis, const struct block *running,
                            struct block *waiting) {
    if (!waiting || waiting == running)
        return;
    block_list *frontier = &analysis->result->flow[running->index].frontier;
    size_t place = 0;
    while (place < frontier->count && frontier->items[place]->index < waiting->index)
        place++;
    if (place < frontier->count && frontier->items[place] == waiting)
        return;
    LIST_PUSH(analysis->arena, *frontier, waiting);
    for (size_t i = frontier->count - 1; i > place; i--)
        frontier->items[i] = frontier->items[i - 1];
    frontier->items[place] = waiting;
    mark_collecting(analysis, waiting);
    analysis->changed = true;
}

/* `next` runs after `from`, which has sent lanes to `first` and `second`. */
static void pass_frontier(struct analysis *analysis, const struct block *from,
                          const struct block *next, struct block *first, struct block *second) {
    const block_list *frontier = &analysis->result->flow[from->index].frontier;
    for (size_t i = 0; i < frontier->count; i++)
        add_to_frontier(analysis, next, frontier->items[i]);
    add_to_frontier(analysis, next, first);
    add_to_frontier(analysis, next, second);
}

static void follow_edges(struct analysis *analysis, const struct block *block) {
    const struct divergence *result = analysis->result;
    struct block *const *successors = block->successors.items;

    /* Visited with no lanes, a block is skipped for the first of its frontier. */
    if (result->flow[block->index].collects && next_to_run(result, block, NULL))
        pass_frontier(analysis, block, next_to_run(result, block, NULL), NULL, NULL);

    if (!branch_is_varying(result, block)) {
        for (size_t s = 0; s < block->successors.count; s++) {
            struct block *to = successors[s];
            pass_frontier(analysis, block, next_to_run(result, block, to), to, NULL);
        }
        return;
    }
    struct block *first = earlier(successors[0], successors[1]);
    struct block *second = successors[first == successors[0]];
    mark_collecting(analysis, second);
    pass_frontier(analysis, block, next_to_run(result, block, first), first, second);
    if (is_back_edge(block, first))
        pass_frontier(analysis, block, next_to_run(result, block, second), second, NULL);
    else
        mark_collecting(analysis, first);
}

static bool is_complete(const struct cfg *cfg, const struct block *block) {
    if (block->loop && block->loop->header == block)
        return false;
    for (size_t i = block_source(block)->index; i < block->index; i++) {
        const block_list *successors = &cfg->blocks.items[i]->successors;
        for (size_t s = 0; s < successors->count; s++)
            if (successors->items[s]->index > block->index)
                return false;
    }
    return true;
}

/* ---- Shapes ---- */

static struct shape phi_shape(const struct divergence *result, const struct block *block,
                              LLVMValueRef phi) {
    struct shape shape = {SHAPE_UNKNOWN, 0, 0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        shape = shape_either(shape, shape_of(result, LLVMGetIncomingValue(phi, i)));
    if (!result->flow[block->index].collects)
        return shape;
    return shape_likely(shape);
}

static struct shape instruction_shape(const struct divergence *result, const struct block *block,
                                      LLVMValueRef instruction) {
    enum { MAX_OPERANDS = 4 };
    enum builtin builtin = builtin_called(instruction);
    if (LLVMIsAPHINode(instruction))
        return phi_shape(result, block, instruction);
    if (LLVMIsAAllocaInst(instruction) || builtin == BUILTIN_ATOMIC ||
        builtin == BUILTIN_GLOBAL_ID || builtin == BUILTIN_LOCAL_ID)
        return VARYING_SHAPE;

    /* No rule looks past the first few operands, so the last one stands for all the rest. */
    struct shape operands[MAX_OPERANDS] = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        struct shape shape = shape_of(result, LLVMGetOperand(instruction, i));
        if (count < MAX_OPERANDS)
            operands[count++] = shape;
        else
            operands[count - 1] = shape_either(operands[count - 1], shape);
    }
    return shape_of_operation(instruction, operands, count);
}

bool is_guess(const struct divergence *divergence, LLVMValueRef value) {
    return map_get(&divergence->guesses, value) && shape_of(divergence, value).exact_bits;
}

/* Lane 0's value can be worked out only from operands that have exact bits. */
static struct shape guess_shape(struct analysis *analysis, LLVMValueRef instruction,
                                struct shape proved) {
    if (proved.kind != SHAPE_LINEAR || proved.exact_bits)
        return proved;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        if (!shape_of(analysis->result, LLVMGetOperand(instruction, i)).exact_bits)
            return proved;
    map_put(analysis->arena, &analysis->result->guesses, instruction, instruction);
    if (!proved.stride)
        return UNIFORM_SHAPE;
    proved.exact_bits = LLVMGetIntTypeWidth(LLVMTypeOf(instruction));
    return proved;
}

static void update_shapes(struct analysis *analysis, const struct block *block) {
    FOR_EACH_INSTRUCTION (instruction, block->ref) {
        struct shape *known = map_get(&analysis->result->shapes, instruction);
        struct shape shape = instruction_shape(analysis->result, block, instruction);
        if (map_get(analysis->may_guess, instruction))
            shape = guess_shape(analysis, instruction, shape);
        shape = shape_either(*known, shape);
        analysis->changed |= !shapes_equal(*known, shape);
        *known = shape;
    }
}

struct divergence *assume_no_divergence(struct unit *unit, LLVMValueRef function) {
    struct divergence *result = ARENA_NEW(unit->arena, struct divergence, 1);
    result->cfg = cfg_build(unit, function);
    result->flow = ARENA_NEW(unit->arena, struct block_flow, result->cfg->blocks.count);
    return result;
}

struct divergence *analyze_divergence(struct unit *unit, LLVMValueRef function,
                                      LLVMValueRef lane_index) {
    return analyze_divergence_guessing(unit, function, lane_index, &(struct map){0});
}

struct divergence *analyze_divergence_guessing(struct unit *unit, LLVMValueRef function,
                                               LLVMValueRef lane_index,
                                               const struct map *may_guess) {
    struct divergence *result = assume_no_divergence(unit, function);
    const block_list *blocks = &result->cfg->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        result->flow[i].complete = i && is_complete(result->cfg, blocks->items[i]);
        FOR_EACH_INSTRUCTION (instruction, blocks->items[i]->ref)
            map_put(unit->arena, &result->shapes, instruction,
                    ARENA_NEW(unit->arena, struct shape, 1));
    }
    if (lane_index) {
        struct shape counting = {SHAPE_LINEAR, 32, 1};
        map_put(unit->arena, &result->shapes, lane_index,
                arena_copy(unit->arena, &counting, sizeof counting));
    }

    /* Shapes and frontiers start at their best and only get worse. */
    struct analysis analysis = {unit->arena, result, may_guess, true};
    while (analysis.changed) {
        analysis.changed = false;
        for (size_t i = 0; i < blocks->count; i++) {
            update_shapes(&analysis, blocks->items[i]);
            follow_edges(&analysis, blocks->items[i]);
        }
    }
    return result;
}
