#include "backend/cpu/run/worker.h"

#include "backend/cpu/run/scratch.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/machine.h"

#include <string.h>

enum {
    ALIGNED_ROW_CELLS = 24, /* in a shorter row, the masked ends cost more than alignment saves */
    MOST_TALLY_BYTES = 16 << 20,
    TALLY_BYTES_PER_ITEM = 2, /* beyond this, making and folding a copy costs more than locks do */
};

/* Arrays from malloc or the JVM start inside a cache line. An index is taken to be the id, plus a
 * multiple of the line. */
static int32_t alignment_shortfall(const struct grid *grid) {
    const struct launch *launch = grid->launch;
    const struct code_header *header = &launch->executable->header;
    uint64_t size = header->traversal.aligned_element_size;
    if (!size || grid->box.end[0] - grid->box.begin[0] < ALIGNED_ROW_CELLS * header->cell[0])
        return 0;
    int64_t first =
        (header->is_folded ? 0 : launch->geometry.origin[header->lane_axis]) + grid->box.begin[0];
    uint64_t address = launch->slots[header->traversal.aligned_slot] + (uint64_t)first * size;
    uint32_t cell = (uint32_t)header->cell[0];
    uint32_t to_line = (uint32_t)(-address % SCRATCH_ALIGNMENT) / (uint32_t)size;
    return (int32_t)(-to_line % cell);
}

static void fold_box(struct grid *grid) {
    const struct launch *launch = grid->launch;
    uint64_t width = launch->executable->row_length(launch->slots, launch->geometry.size);
    int32_t length = grid->row_length = width && width < INT32_MAX ? (int32_t)width : INT32_MAX;
    int32_t first = launch->geometry.origin[0] + launch->box.begin[0];
    int32_t last = launch->geometry.origin[0] + launch->box.end[0] - 1;
    struct box *box = &grid->box;
    box->begin[1] = first / length;
    box->end[1] = last / length + 1;
    bool is_one_row = box->end[1] - box->begin[1] == 1;
    box->begin[0] = is_one_row ? first % length : 0;
    box->end[0] = is_one_row ? last % length + 1 : length;
}

static void count_cells(struct grid *grid) {
    grid->cell_count = 1;
    for (size_t d = 0; d < 3; d++) {
        uint32_t items = (uint32_t)(grid->box.end[d] - grid->box.begin[d]);
        items += d ? 0 : (uint32_t)grid->shortfall;
        grid->cells[d] = (items - 1) / (uint32_t)cell_items(grid, d) + 1;
        grid->cell_count *= grid->cells[d];
    }
}

struct grid make_grid(const struct launch *launch, struct fault *fault) {
    struct grid grid = {.launch = launch, .fault = fault};
    for (unsigned d = 0; d < 3; d++) {
        unsigned axis = swapped_axis(launch->executable->header.lane_axis, d);
        grid.box.begin[d] = launch->box.begin[axis];
        grid.box.end[d] = launch->box.end[axis];
    }
    if (launch->executable->header.is_folded)
        fold_box(&grid);
    grid.shortfall = alignment_shortfall(&grid);
    count_cells(&grid);
    return grid;
}

void deal_singly(struct grid *grid) {
    grid->goes_singly = true;
    grid->shortfall = 0;
    count_cells(grid);
}

static enum way leading_way(const struct grid *grid) {
    return grid->goes_singly ? WAY_SCALAR : trial_leader(&grid->launch->executable->trial);
}

/* The scratch memory for copies of the slots and tallies, or 0 if they are not worth it. */
static size_t own_tally_bytes(const struct grid *grid, int threads) {
    const struct code_header *header = &grid->launch->executable->header;
    if (!header->tallies.count)
        return 0;
    uint64_t bytes = tally_bytes(&header->tallies, grid->launch->slots);
    double items =
        (double)grid->cell_count * cell_items(grid, 0) * header->cell[1] * header->cell[2];
    if (bytes > MOST_TALLY_BYTES || (double)bytes * threads > items * (double)TALLY_BYTES_PER_ITEM)
        return 0;
    return bytes + grid->launch->slot_count * sizeof(uint64_t);
}

bool worker_begin(struct worker *worker, const struct grid *grid, int number, int threads) {
    const struct launch *launch = grid->launch;
    const struct code_header *header = &launch->executable->header;
    struct task *task = &worker->task;
    worker->grid = grid;
    worker->number = number;
    worker->threads = threads;
    *task = (struct task){.slots = launch->slots,
                          .geometry = launch->geometry,
                          .whole = launch->box,
                          .row_length = grid->row_length,
                          .pass = grid->pass,
                          .way = leading_way(grid),
                          .local_bytes = launch->local_bytes,
                          .stop = &grid->fault->raised};
    size_t own_bytes = header->private_bytes + round_up(launch->local_bytes, SCRATCH_ALIGNMENT);
    size_t tallies = own_tally_bytes(grid, threads);
    if (own_bytes + tallies) {
        char *scratch = thread_scratch(own_bytes + tallies);
        if (!scratch)
            return false;
        task->private_memory = scratch;
        task->local_memory = scratch + header->private_bytes;
        if (tallies) {
            size_t slot_bytes = launch->slot_count * sizeof(uint64_t);
            uint64_t *slots =
                memcpy(scratch + own_bytes + tallies - slot_bytes, launch->slots, slot_bytes);
            open_tallies(&header->tallies, slots, scratch + own_bytes);
            task->slots = slots;
            task->owns_tallies = true;
        }
    }
    worker->host_mode = use_standard_float_mode();
    return true;
}

void worker_end_pass(const struct worker *worker) {
    if (worker->task.has_streamed)
        finish_streamed_stores();
}

void worker_end(const struct worker *worker) {
    const struct launch *launch = worker->grid->launch;
    restore_float_mode(worker->host_mode);
    worker_end_pass(worker);
    if (worker->task.owns_tallies)
        fold_tallies(&launch->executable->header.tallies, worker->task.slots, launch->slots,
                     worker->number, worker->threads);
}

/* The largest box that starts at cell `first` and has at most `count`. Returns how many it has. */
static int64_t find_box(const struct grid *grid, int64_t first, int64_t count, struct box *box) {
    const struct box *whole = &grid->box;
    const struct code_header *header = &grid->launch->executable->header;
    int64_t taken = 1;
    bool spans = true; /* all of the dimensions so far */
    for (size_t rank = 0; rank < 3; rank++) {
        size_t d = rank < 2 && header->traversal.columns_first ? 1 - rank : rank;
        int64_t start = first, length = 1;
        if (first >= grid->cells[d]) {
            start = first % grid->cells[d];
            first /= grid->cells[d];
        } else {
            first = 0;
        }
        int32_t shortfall = d ? 0 : grid->shortfall;
        if (spans && (start || !shortfall)) /* a short cell is a box of its own */
            length = MIN(grid->cells[d] - start, taken == 1 ? count : count / taken);
        spans &= length == grid->cells[d];
        taken *= length;
        int64_t begin = whole->begin[d] - shortfall + start * cell_items(grid, d);
        box->begin[d] = (int32_t)MAX(whole->begin[d], begin);
        box->end[d] = (int32_t)MIN(whole->end[d], begin + length * cell_items(grid, d));
    }
    return taken;
}

static void raise_fault(struct fault *shared, const struct fault *own) {
    if (atomic_exchange(&shared->raised, 1))
        return;
    shared->site = own->site;
    shared->index = own->index;
    shared->length = own->length;
    memcpy(shared->item, own->item, sizeof own->item);
}

void worker_run(struct worker *worker, int64_t first, int64_t end) {
    const struct grid *grid = worker->grid;
    while (first < end && !has_faulted(grid)) {
        first += find_box(grid, first, end - first, &worker->task.box);
        if (grid->launch->executable->entry(&worker->task))
            raise_fault(grid->fault, &worker->task.fault);
    }
}

/* Returns the nanoseconds for each cell. */
static float run_timed(struct worker *worker, enum way way, int64_t first, int64_t end,
                       int64_t *now) {
    int64_t start = *now;
    worker->task.way = way;
    worker_run(worker, first, end);
    *now = clock_nanoseconds();
    return (float)(*now - start + 1) / (float)(end - first);
}

float worker_run_timed(struct worker *worker, int64_t first, int64_t end, float expected,
                       int64_t *now) {
    struct trial *trial = &worker->grid->launch->executable->trial;
    int64_t half = (end - first) / 2;
    struct bout bout;
    if (!half || worker->grid->goes_singly ||
        !trial_wants_bout(trial, expected * (float)(end - first), *now, &bout))
        return run_timed(worker, leading_way(worker->grid), first, end, now);
    bout.cell_nanoseconds[0] = run_timed(worker, bout.ways[0], first, first + half, now);
    bout.cell_nanoseconds[1] = run_timed(worker, bout.ways[1], first + half, end, now);
    trial_record(trial, &bout, half);
    return bout.cell_nanoseconds[bout.ways[1] == trial_leader(trial)];
}
