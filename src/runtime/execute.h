/* The two ways to run a box of a plan on one device. Each gives the plan's host arrays their
 * addresses; its buffers are held there already. */
#pragma once

#include "runtime/plan.h"

/* On a device that shares host memory. */
weft_status execute_in_place(struct plan *plan, struct device_queue queue,
                             const struct launch *launch, struct fault *fault);

/* On a device with separate memory: uploads, runs and downloads. */
weft_status execute_with_transfers(struct plan *plan, struct device_queue queue,
                                   const struct launch *launch, struct fault *fault);

static inline weft_status launch_and_wait(struct plan *plan, struct device_queue queue,
                                          const struct launch *launch, struct fault *fault) {
    plan_place_local_arrays(plan);
    return queue_finish(queue, queue.device->backend->launch(queue.queue, launch), fault);
}
