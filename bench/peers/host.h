/* Works on host arrays: Weft in implicit mode, or with RUNS_LOOPS the C loops. */
#pragma once

#include "weft_launch.h"

#ifndef RUNS_LOOPS
#define RUNS_LOOPS false
#endif

#define DATA(host) weft_array(host, array_at(host)->count)

static inline void upload(struct array *array) {
    (void)array;
}

static inline void download(struct array *array) {
    (void)array;
}
