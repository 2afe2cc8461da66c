/* What the peers that include <weft.h> share. */
#pragma once

#include <weft.h>

#define HELPER static inline

/* Weft compiles a hot kernel again in the background. */
#ifndef RUNS_LOOPS
#define WARM_UP_SECONDS 0.25
#endif

static inline void require(weft_status status) {
    if (status != WEFT_OK)
        give_up(weft_last_error());
}

#define LAUNCH(kernel, range, ...)                                                                 \
    require(weft_run(kernel, weft_on(range, launch_device), __VA_ARGS__))
