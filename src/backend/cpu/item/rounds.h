/* Writes out every round of the loops that hold barriers, as those of a sorting network do. Where
 * one gang then runs the group, each lane's places in local memory are constants
 * (local_registers.h). That takes long to compile, so it is for thorough variants. */
#pragma once

#include "analysis/cfg.h"
#include "backend/cpu/target.h"
#include "passes/pipeline.h"

enum { THOROUGH_CODE_BUDGET = 24000 }; /* vector instructions for a whole group */

/* Whether the kernel has barriers, and its group a shape that one gang could run. */
bool group_may_go_in_step(const struct prepared_kernel *kernel, const struct variant *variant);
bool every_loop_has_barrier(const struct cfg *cfg);

/* For the unit's kernel. It leaves the loops that are too long, or whose counters are unknown. */
weft_status unroll_barrier_loops(struct unit *unit, const struct variant *variant,
                                 const struct cpu_target *target);
