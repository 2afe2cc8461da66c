#include "backend/gpu/batches.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/clock.h"

enum {
    MAX_BATCH = 4096,
    /* A launch that is watched has batches of about this long, or else of one pass. */
    WATCHED_BATCH_NANOSECONDS = 500000,
    BATCH_GROWTH = 8,
};

static int32_t next_watched_batch(int32_t batch, int64_t nanoseconds, int32_t multiple) {
    int64_t fitting = (int64_t)batch * WATCHED_BATCH_NANOSECONDS / MAX(nanoseconds, 1);
    int32_t next = (int32_t)MIN(MAX(fitting, 1), MIN(batch * BATCH_GROWTH, MAX_BATCH));
    return next < multiple ? next : next - next % multiple;
}

weft_status run_batches(const struct launch *launch, const struct batcher *batcher) {
    struct weft_progress *progress = launch->progress;
    int32_t batch = progress ? 1 : MAX_BATCH;
    for (int32_t done = 0;;) {
        int32_t first = launch->first_pass + done, count = MIN(batch, launch->pass_count - done);
        /* The whole batch will run, whatever is cancelled now. */
        if (progress)
            progress->pass = first + count - 1;
        int64_t start = clock_nanoseconds();
        TRY(batcher->issue(batcher->context, first, count));
        done += count;
        if (done == launch->pass_count)
            return WEFT_OK;

        bool has_faulted;
        TRY(batcher->wait(batcher->context, &has_faulted));
        if (has_faulted)
            return WEFT_OK;
        if (progress && progress->cancelled)
            return WEFT_CANCELLED;
        if (progress)
            batch = next_watched_batch(batch, clock_nanoseconds() - start, batcher->multiple);
    }
}
