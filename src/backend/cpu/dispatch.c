/* Deals a launch to threads.
 *
 * The box is a grid of cells, each a gang or a group, numbered along x first. Every thread has a
 * share of the numbers, the same in each launch so that its data stays in its cache, and takes
 * chunks from it; then it helps with the others' shares. Waking threads costs more than a small
 * launch does, so the caller starts alone unless the kernel has lately been slow. */
#include "backend/cpu/dispatch.h"

#include "backend/cpu/load.h"
#include "backend/cpu/scratch.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/float_mode.h"
#include "base/pool.h"

#include <stdalign.h>

enum {
    MOST_THREADS = 256,
    SLICE_NANOSECONDS = 10000000, /* how long moving memory is held still */
    CHUNKS_IN_SHARE = 4,          /* at least, so that late and slow threads can be helped */
    SAMPLE_FRACTION = 16,         /* of a launch that is timed before deciding to go on alone */
};

/* The least work that is worth another thread. */
static const float THREAD_NANOSECONDS = 1500;
/* Long against claiming a chunk, and short against waiting for the last one. */
static const float CHUNK_NANOSECONDS = 30000;

struct share {
    alignas(64) _Atomic int64_t next;
    int64_t end;
};

struct job {
    const struct launch *launch;
    struct fault *fault;
    int64_t cells[3], cell_count;
    int32_t pass;
    float cell_nanoseconds;
    int64_t deadline; /* of the slice */
    bool pinned;
    int threads;
    struct share *shares;
};

static bool has_faulted(const struct job *job) {
    return atomic_load_explicit(&job->fault->raised, memory_order_relaxed);
}

static bool prepare_task(const struct job *job, struct task *task) {
    const struct launch *launch = job->launch;
    *task = (struct task){.slots = launch->slots,
                          .geometry = launch->geometry,
                          .pass = job->pass,
                          .local_bytes = launch->local_bytes,
                          .stop = &job->fault->raised};
    size_t private_bytes = launch->executable->header.private_bytes;
    if (!private_bytes && !launch->local_bytes)
        return true;
    task->private_memory = thread_scratch(private_bytes + launch->local_bytes);
    if (!task->private_memory)
        return false;
    task->local_memory = (char *)task->private_memory + private_bytes;
    return true;
}

/* The largest box that starts at cell `first` and has at most `count`. Returns how many it has. */
static int64_t find_box(const struct job *job, int64_t first, int64_t count, struct box *box) {
    const struct box *whole = &job->launch->box;
    const int32_t *cell = job->launch->executable->header.cell;
    int64_t taken = 1;
    bool spans = true; /* all of the dimensions so far */
    for (size_t d = 0; d < 3; d++) {
        int64_t start = first, length = 1;
        if (first >= job->cells[d]) {
            start = first % job->cells[d];
            first /= job->cells[d];
        } else {
            first = 0;
        }
        if (spans)
            length = MIN(job->cells[d] - start, taken == 1 ? count : count / taken);
        spans &= length == job->cells[d];
        taken *= length;
        box->begin[d] = (int32_t)(whole->begin[d] + start * cell[d]);
        box->end[d] = (int32_t)MIN(whole->end[d], box->begin[d] + length * cell[d]);
    }
    return taken;
}

static void raise_fault(const struct job *job, const struct fault *own) {
    if (atomic_exchange(&job->fault->raised, 1))
        return;
    job->fault->site = own->site;
    job->fault->index = own->index;
    job->fault->length = own->length;
    for (size_t d = 0; d < 3; d++)
        job->fault->item[d] = own->item[d];
}

static void run_cells(const struct job *job, struct task *task, int64_t first, int64_t end) {
    while (first < end && !has_faulted(job)) {
        first += find_box(job, first, end - first, &task->box);
        if (job->launch->executable->entry(task))
            raise_fault(job, &task->fault);
    }
}

static int64_t chunk_length(const struct job *job, float cell_nanoseconds) {
    int64_t most = job->cell_count / job->threads / CHUNKS_IN_SHARE;
    float wanted = cell_nanoseconds > 0 ? CHUNK_NANOSECONDS / cell_nanoseconds : 1;
    return MAX(1, wanted < (float)most ? (int64_t)wanted : most);
}

static void work_on_shares(void *context, int worker) {
    struct job *job = context;
    struct task task;
    if (!prepare_task(job, &task))
        return;
    float_mode mode = use_standard_float_mode();
    int64_t length = chunk_length(job, job->cell_nanoseconds), now = clock_nanoseconds();
    for (int turn = 0; turn < job->threads; turn++) {
        struct share *share = &job->shares[(worker + turn) % job->threads];
        while (atomic_load_explicit(&share->next, memory_order_relaxed) < share->end &&
               now < job->deadline && !has_faulted(job)) {
            int64_t first = atomic_fetch_add_explicit(&share->next, length, memory_order_relaxed);
            int64_t end = MIN(first + length, share->end), start = now;
            if (first >= end)
                break;
            run_cells(job, &task, first, end);
            now = clock_nanoseconds();
            /* Cheap cells may be followed by dear ones, so chunks grow by steps. */
            int64_t fitting = chunk_length(job, (float)(now - start + 1) / (float)(end - first));
            length = MIN(fitting, 4 * length);
        }
    }
    restore_float_mode(mode);
}

static bool shares_remain(const struct job *job) {
    for (int t = 0; t < job->threads; t++)
        if (atomic_load_explicit(&job->shares[t].next, memory_order_relaxed) < job->shares[t].end)
            return !has_faulted(job);
    return false;
}

static void unpin(struct job *job) {
    if (job->pinned)
        job->launch->pinning->release(job->launch->pinning->context);
    job->pinned = false;
}

/* Holds the memory still, first letting it move if its slice is over. */
static weft_status pin(struct job *job) {
    const struct host_pinning *pinning = job->launch->pinning;
    if (!pinning || (job->pinned && clock_nanoseconds() < job->deadline))
        return WEFT_OK;
    unpin(job);
    TRY(pinning->acquire(pinning->context, job->launch->slots));
    job->pinned = true;
    job->deadline = clock_nanoseconds() + SLICE_NANOSECONDS;
    return WEFT_OK;
}

static weft_status run_together(struct job *job, int64_t first) {
    int64_t count = job->cell_count - first;
    float worth = job->cell_nanoseconds * (float)count / THREAD_NANOSECONDS;
    int64_t threads = MIN(MIN(pool_thread_count(), MOST_THREADS), count);
    job->threads = (int)(worth > 0 && worth < (float)threads ? MAX(1, worth) : (float)threads);

    struct share shares[MOST_THREADS];
    for (int t = 0; t < job->threads; t++) {
        atomic_init(&shares[t].next, first);
        first += count / job->threads + (t < count % job->threads);
        shares[t].end = first;
    }
    job->shares = shares;
    weft_status status = WEFT_OK;
    int64_t start = clock_nanoseconds();
    while (status == WEFT_OK && shares_remain(job) && (status = pin(job)) == WEFT_OK)
        pool_run(job->threads, work_on_shares, job);
    job->shares = NULL;
    job->cell_nanoseconds =
        (float)(clock_nanoseconds() - start) * (float)job->threads / (float)count;
    return status;
}

static bool is_small(const struct job *job, float cell_nanoseconds) {
    return cell_nanoseconds * (float)job->cell_count < 2 * THREAD_NANOSECONDS;
}

/* Runs the pass if it turns out as small as it was last time, and returns how many cells it ran. */
static int64_t run_alone(struct job *job, struct task *task) {
    if (job->cell_count == 1) {
        run_cells(job, task, 0, 1);
        return 1;
    }
    int64_t sample = MAX(1, job->cell_count / SAMPLE_FRACTION), start = clock_nanoseconds();
    run_cells(job, task, 0, sample);
    int64_t elapsed = clock_nanoseconds() - start;
    if ((float)elapsed > THREAD_NANOSECONDS) {
        job->cell_nanoseconds = (float)elapsed / (float)sample;
        return sample;
    }
    run_cells(job, task, sample, job->cell_count);
    job->cell_nanoseconds = (float)(clock_nanoseconds() - start + 1) / (float)job->cell_count;
    return job->cell_count;
}

static weft_status run_pass(struct job *job) {
    struct task task;
    if (!prepare_task(job, &task))
        return fail(WEFT_ERROR_MEMORY, "out of host memory for private arrays");
    TRY(pin(job));
    int64_t done = 0;
    if (job->cell_count == 1 || is_small(job, job->cell_nanoseconds)) {
        float_mode mode = use_standard_float_mode();
        done = run_alone(job, &task);
        restore_float_mode(mode);
    }
    return done < job->cell_count ? run_together(job, done) : WEFT_OK;
}

static weft_status run_passes(struct job *job) {
    const struct launch *launch = job->launch;
    for (int32_t p = 0; p < launch->pass_count && !has_faulted(job); p++) {
        job->pass = launch->first_pass + p;
        if (launch->progress) {
            if (p && atomic_load_explicit(&launch->progress->cancelled, memory_order_relaxed))
                return WEFT_CANCELLED;
            atomic_store_explicit(&launch->progress->pass, job->pass, memory_order_relaxed);
        }
        TRY(run_pass(job));
    }
    return WEFT_OK;
}

weft_status dispatch_launch(const struct launch *launch, struct fault *fault) {
    struct executable *executable = launch->executable;
    float known = atomic_load_explicit(&executable->cell_nanoseconds, memory_order_relaxed);
    struct job job = {.launch = launch,
                      .fault = fault,
                      .cell_count = 1,
                      /* A kernel that has never run is tried on every thread, a cell at a time. */
                      .cell_nanoseconds = known > 0 ? known : CHUNK_NANOSECONDS,
                      .deadline = INT64_MAX};
    for (size_t d = 0; d < 3; d++) {
        uint32_t items = (uint32_t)(launch->box.end[d] - launch->box.begin[d]);
        job.cells[d] = (items - 1) / (uint32_t)executable->header.cell[d] + 1;
        job.cell_count *= job.cells[d];
    }
    weft_status status = run_passes(&job);
    unpin(&job);
    if (job.cell_count > 1)
        atomic_store_explicit(&executable->cell_nanoseconds, job.cell_nanoseconds,
                              memory_order_relaxed);
    return status;
}
