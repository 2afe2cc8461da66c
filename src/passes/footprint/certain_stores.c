/* The stores with the same buffer, offset and size are one target. Working backwards through the
 * graph, each block gets conditions under which every path from it meets the target: a branch with
 * one hopeless side adds its own condition, and any other takes those of both sides.
 *
 * A loop whose counter is in the offset is counted: the store must come in this iteration, and all
 * the earlier ones must have gone round. Any other loop is taken to end, so going round it again is
 * as good as arriving. That is sound because no condition can depend on what such a loop changes.
 */
#include "passes/footprint/certain_stores.h"

#include "analysis/divergence.h"
#include "analysis/pointers.h"
#include "ir/builtins.h"
#include "passes/footprint/conditions.h"
#include "passes/footprint/facts.h"

#include <string.h>

enum { MAX_BLOCK_VISITS = 1 << 19 };

struct target {
    const struct term *offset;
    uint32_t parameter, size;
};

struct finder {
    struct kernel_values *values;
    struct facts facts;
    struct selection *selection;
    struct coverage coverage;
    struct linearizer linearizer;
    const struct loop *counted[MAX_COUNTERS];       /* for the present target */
    const struct conditions *repeats[MAX_COUNTERS]; /* for their earlier iterations */
    const struct conditions **at;                   /* by block index */
    size_t visits;
};

/* ---- Paths ---- */

/* Either the whole kernel on the way to a target, or one loop on the way to its back edge. */
struct region {
    const struct loop *loop;
    size_t begin, end;
};

static const struct conditions *across_edge(const struct finder *finder,
                                            const struct region *region, const struct block *from,
                                            const struct block *to) {
    for (size_t i = 0; !region->loop && i < MAX_COUNTERS && finder->counted[i]; i++) {
        const struct loop *loop = finder->counted[i];
        if (loop_contains(loop, from) && (to == loop->header || !loop_contains(loop, to)))
            return NULL;
    }
    if (!loop_contains(region->loop, to))
        return NULL;
    if (block_dominates(to, from))
        return &NO_CONDITIONS;
    return to->index > from->index && to->index < region->end ? finder->at[to->index] : NULL;
}

static const struct conditions *through_branch(struct finder *finder, const struct region *region,
                                               const struct block *block) {
    struct linearizer *linearizer = &finder->linearizer;
    const block_list *successors = &block->successors;
    if (!successors->count || successors->count > 2)
        return NULL;
    const struct block *left = successors->items[0],
                       *right = successors->items[successors->count - 1];
    const struct conditions *a = across_edge(finder, region, block, left);
    const struct conditions *b = across_edge(finder, region, block, right);
    if (!a == !b)
        return require_both(linearizer, a, b);
    if (opcode_of(LLVMGetBasicBlockTerminator(block->ref)) != LLVMBr)
        return NULL;

    const struct block *place = region->loop ? region->loop->header : block;
    for (size_t i = 0; i < MAX_COUNTERS; i++)
        linearizer->counted[i] =
            loop_contains(finder->counted[i], place) ? finder->counted[i] : NULL;
    return require_truth(linearizer, edge_condition(finder->values, block, a ? left : right),
                         a ? a : b);
}

/* The blocks that hold the target have NO_CONDITIONS already, and the others null. */
static const struct conditions *work_backwards(struct finder *finder, const struct region *region) {
    for (size_t index = region->end; index-- > region->begin; finder->visits++) {
        const struct block *block = finder->values->cfg->blocks.items[index];
        const struct conditions **here = &finder->at[index];
        if (!*here)
            *here = through_branch(finder, region, block);
        for (size_t i = 0; !region->loop && i < MAX_COUNTERS; i++)
            if (finder->counted[i] && finder->counted[i]->header == block)
                *here = require_both(&finder->linearizer, finder->repeats[i], *here);
    }
    return finder->at[region->begin];
}

static void clear_region(struct finder *finder, const struct region *region) {
    memset((void *)(finder->at + region->begin), 0,
           (region->end - region->begin) * sizeof *finder->at);
}

static const struct conditions *conditions_to_repeat(struct finder *finder, unsigned counter) {
    const block_list *blocks = &finder->values->cfg->blocks;
    const struct loop *loop = finder->counted[counter];
    struct region region = {loop, loop->header->index, loop->header->index};
    while (region.end < blocks->count && loop_contains(loop, blocks->items[region.end]))
        region.end++;
    clear_region(finder, &region);
    finder->linearizer.earlier = FIRST_COUNTER + counter;
    const struct conditions *conditions = work_backwards(finder, &region);
    finder->linearizer.earlier = 0;
    return conditions;
}

static const struct conditions *conditions_to_reach(struct finder *finder,
                                                    const block_list *blocks) {
    for (unsigned i = 0; i < MAX_COUNTERS && finder->counted[i]; i++)
        finder->repeats[i] = conditions_to_repeat(finder, i);
    struct region kernel = {NULL, 0, finder->values->blocks.count};
    clear_region(finder, &kernel);
    for (size_t b = 0; b < blocks->count; b++) {
        /* After its loop, a counter stands for the last iteration alone. */
        bool is_inside = true;
        for (size_t i = 0; i < MAX_COUNTERS; i++)
            is_inside &= loop_contains(finder->counted[i], blocks->items[b]);
        if (is_inside)
            finder->at[blocks->items[b]->index] = &NO_CONDITIONS;
    }
    return work_backwards(finder, &kernel);
}

/* ---- Targets ---- */

static bool add_row(struct finder *finder, const struct condition *condition) {
    struct row row = {
        (uint8_t)condition->kind, (uint8_t)condition->width, (uint8_t)condition->earlier, {0}};
    for (unsigned v = 0; v <= THE_CONSTANT; v++) {
        const struct term *coefficient = condition->coefficients[v];
        row.coefficients[v] = NO_PLACE;
        if (coefficient && !select_node(finder->selection, facts_range(&finder->facts, coefficient),
                                        &row.coefficients[v]))
            return false;
    }
    LIST_PUSH(finder->selection->arena, finder->coverage.rows, row);
    return true;
}

static bool add_store(struct finder *finder, const struct target *target,
                      const block_list *blocks) {
    struct linearizer *linearizer = &finder->linearizer;
    struct condition offset;
    memset((void *)linearizer->counted, 0, sizeof linearizer->counted);
    const struct conditions *conditions = linearize_offset(linearizer, target->offset, &offset);
    memcpy((void *)finder->counted, (void *)linearizer->counted, sizeof finder->counted);
    if (conditions)
        conditions = require_both(linearizer, conditions, conditions_to_reach(finder, blocks));
    if (!conditions)
        return false;

    struct certain_store store = {(uint16_t)target->parameter, (uint16_t)target->size,
                                  (uint32_t)finder->coverage.rows.count,
                                  (uint32_t)conditions->count + 1};
    bool fits = add_row(finder, &offset);
    for (; fits && conditions->count; conditions = conditions->rest)
        fits = add_row(finder, conditions->first);
    if (fits)
        LIST_PUSH(finder->selection->arena, finder->coverage.stores, store);
    return fits;
}

/* A barrier that part of a group misses is a fault, which no proved check rules out. */
static bool may_fault_at_barrier(const struct kernel_values *values) {
    LLVMValueRef kernel = unit_kernel(values->unit);
    const struct divergence *divergence = NULL;
    for (size_t i = 0; i < values->blocks.count; i++) {
        FOR_EACH_INSTRUCTION (instruction, values->blocks.items[i]->ref) {
            if (builtin_called(instruction) != BUILTIN_BARRIER)
                continue;
            if (!divergence)
                divergence = analyze_divergence(values->unit, kernel, NULL);
            if (!all_lanes_reach(divergence, cfg_block_of(divergence->cfg, instruction)))
                return true;
        }
    }
    return false;
}

struct target_blocks {
    struct target target;
    block_list blocks;
};

/* `targets` has room for one for each access. Returns how many there are. */
static size_t group_stores(struct kernel_values *values, const struct survey *survey,
                           struct target_blocks *targets) {
    struct arena *arena = values->unit->arena;
    struct intern_table distinct = {0};
    for (size_t i = 0; i < survey->accesses.count; i++) {
        const struct access *access = &survey->accesses.items[i];
        if (!LLVMIsAStoreInst(access->instruction) || !access->has_one_root)
            continue;
        struct target key = {term_of(values, accessed_pointer(access->instruction)),
                             access->parameter, access->size};
        struct target_blocks *group =
            &targets[interned_number(intern(arena, &distinct, &key, sizeof key))];
        group->target = key;
        LIST_PUSH(arena, group->blocks, cfg_block_of(values->cfg, access->instruction));
    }
    return distinct.count;
}

struct coverage find_certain_stores(struct kernel_values *values, const struct survey *survey,
                                    struct recording *recording, struct selection *selection) {
    struct unit *unit = values->unit;
    struct target_blocks *targets =
        ARENA_NEW(unit->arena, struct target_blocks, survey->accesses.count);
    size_t count = group_stores(values, survey, targets);
    struct finder finder = {
        .values = values,
        .facts = facts_begin(&values->terms, recording),
        .selection = selection,
        .linearizer.terms = &values->terms,
        .at = ARENA_NEW(unit->arena, const struct conditions *, values->blocks.count),
    };
    unsigned found[MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < count && finder.visits < MAX_BLOCK_VISITS; i++) {
        const struct target *target = &targets[i].target;
        if (found[target->parameter] < MAX_STORES_TO_A_BUFFER)
            found[target->parameter] += add_store(&finder, target, &targets[i].blocks);
    }
    return finder.coverage.stores.count && !may_fault_at_barrier(values) ? finder.coverage
                                                                         : (struct coverage){0};
}
