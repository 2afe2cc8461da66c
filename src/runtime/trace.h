/* WEFT_TRACE: what each device did and when, in Chrome's trace format. */
#pragma once

#include "runtime/plan.h"

extern _Atomic bool trace_is_off;

int64_t trace_start_span(void);
void trace_write_launch(int64_t start, const struct plan *plan);

/* A time for one of the calls below, which end the span. It is 0 where there is no trace. */
static inline int64_t trace_begin(void) {
    return atomic_load_explicit(&trace_is_off, memory_order_relaxed) ? 0 : trace_start_span();
}

/* Of the plan's box and passes, on its device. */
static inline void trace_launch(int64_t start, const struct plan *plan) {
    if (start)
        trace_write_launch(start, plan);
}

void trace_copy(int64_t start, const struct device *device, enum direction direction,
                uint64_t bytes);

/* `outcome` is "compiled" or says where else the code came from. */
void trace_compile(int64_t start, const struct device *device, const char *kernel,
                   const char *outcome);
