/* A back end sets the pass, and looks for a cancellation between passes. */
#include "runtime/progress.h"

#include "base/error.h"

#include <stdlib.h>

weft_status weft_progress_create(weft_progress **progress) {
    if (!progress)
        return fail(WEFT_ERROR_ARGUMENT, "weft_progress_create: the result's address is null");
    *progress = malloc(sizeof **progress);
    progress_reset(*progress);
    return *progress ? WEFT_OK : fail_out_of_memory();
}

void weft_progress_free(weft_progress *progress) {
    free(progress);
}

int weft_current_pass(const weft_progress *progress) {
    return progress ? progress->pass : -1;
}

void weft_cancel(weft_progress *progress) {
    if (progress)
        progress->cancelled = true;
}
