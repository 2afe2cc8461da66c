/* `auto`: a composite device that gives each launch to whichever has proved fastest. */
#pragma once

#include "runtime/auto/candidates.h"

struct automatic {
    struct composite composite;
    struct candidates candidates;
};

/* With no back ends to search, every launch goes straight to the CPU. */
void automatic_start(struct automatic *automatic, struct device *cpu,
                     const struct backend *const *backends, size_t backend_count,
                     int64_t (*clock)(void));

/* From now on, uses the CPU alone. */
void automatic_forget_gpus(struct automatic *automatic);
