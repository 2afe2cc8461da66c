#include "backend/cuda/blocks.h"

#include "base/numbers.h"

#include <string.h>

/* Counts of blocks are for each multiprocessor. */
enum {
    RESIDENT_BLOCKS = 8,
    BLOCKS_TO_EVEN_OUT = 15,
    MOST_ITEMS_IN_THREAD = 8,
    MOST_TALLY_BLOCKS = 32,
    WANTED_ITEMS_FOR_A_CELL = 16, /* of a tally, in a block, which has to clear and fold them all */
    LEAST_ITEMS_FOR_A_CELL = 2,
    MOST_TALLY_ITEMS_IN_THREAD = 1 << 14,
};

/* Several items, as long as that leaves enough blocks. */
static uint64_t items_for(enum item_loop loop, uint64_t blocks_each) {
    if (loop == OVERLAPPED_ITEMS)
        return blocks_each >= 2 * RESIDENT_BLOCKS ? ITEMS_TO_OVERLAP : 1;
    return loop == SHARED_SET_UP ? MIN(blocks_each / BLOCKS_TO_EVEN_OUT, MOST_ITEMS_IN_THREAD) : 1;
}

static uint64_t items_for_tallies(uint64_t cells, uint64_t threads, uint64_t blocks_each) {
    uint64_t wanted = MAX(divide_rounding_up(cells * WANTED_ITEMS_FOR_A_CELL, threads),
                          blocks_each / MOST_TALLY_BLOCKS);
    return MIN(MIN(wanted, blocks_each / 2), MOST_TALLY_ITEMS_IN_THREAD);
}

static void add_item_loop(struct block_plan *plan, const struct ptx_traits *traits,
                          const struct launch *launch, int multiprocessors) {
    uint64_t threads = (uint64_t)plan->threads[0] * plan->threads[1] * plan->threads[2];
    uint64_t blocks_each = (uint64_t)box_items(&launch->box) / threads / (uint64_t)multiprocessors;
    uint64_t bytes = tally_copy_bytes(&traits->tallies, launch->slots);
    uint64_t cells = bytes <= MAX_LOCAL_BYTES ? bytes / sizeof(int32_t) : 0;
    uint64_t items = items_for(traits->item_loop, blocks_each);
    if (cells)
        items = MAX(items, items_for_tallies(cells, threads, blocks_each));

    uint64_t width = (uint64_t)(launch->box.end[0] - launch->box.begin[0]);
    items = plan->threads[0] % WARP_SIZE ? 1 : MAX(1, MIN(items, width / plan->threads[0]));
    plan->items_in_thread = (int32_t)items;
    plan->shape.items[0] *= plan->items_in_thread;
    if (cells && items * threads >= cells * LEAST_ITEMS_FOR_A_CELL)
        plan->shared_bytes = (unsigned)bytes;
}

struct block_plan plan_blocks(const struct ptx_traits *traits, const struct launch *launch,
                              int multiprocessors) {
    struct block_plan plan = {
        .threads = {1, 1, 1}, .items_in_thread = 1, .shared_bytes = launch->local_bytes};
    if (traits->block_is_group) {
        const int32_t *group = launch->geometry.group;
        memcpy(plan.shape.items, group, sizeof plan.shape.items);
        plan.threads[0] = (unsigned)(group[0] * group[1] * group[2]);
        return plan;
    }
    plan.shape = fastest_block_shape(&launch->box, multiprocessors);
    for (int d = 0; d < 3; d++)
        plan.threads[d] = (unsigned)plan.shape.items[d];
    if (traits->item_loop != ONE_ITEM)
        add_item_loop(&plan, traits, launch, multiprocessors);
    return plan;
}
