/* What can be said about a launch on each of `auto`'s options without running it there. */
#pragma once

#include "runtime/auto/policy.h"
#include "runtime/plan.h"

/* Whether the CPU runs all the items at once, in which case a GPU's slower threads cannot win. */
bool fits_in_lanes(const struct plan *plan, const struct device *cpu);

/* In nanoseconds. */
struct gpu_times {
    float with_new_inputs, with_same_inputs; /* that no GPU is likely to beat, with its transfers */
    float first_uploads; /* that the same inputs may add, until they are skipped */
};

struct gpu_times least_times_on_gpu(const struct plan *plan, const struct device *cpu);

/* What a launch costs its thread, given how long it took to return and to end on an idle GPU, and
 * how long an empty kernel takes to end there. */
float time_if_queued(float until_return, float until_end, float of_empty_kernel);

/* The devices are as in struct candidates. Opens every option that the plan allows. */
void assess(const struct plan *plan, struct device *const *devices, size_t count,
            const struct policy *policy, struct prospect *prospects);

/* After a launch on the incumbent, which stands for `weight` launches, credits its buffers with
 * what each other option would have saved or lost. Kernels that share buffers thereby agree on a
 * device, instead of dragging the data to and fro. */
void update_pulls(const struct plan *plan, const struct policy *policy, size_t incumbent,
                  const struct prospect *prospects, size_t count, float weight);
