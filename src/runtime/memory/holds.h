/* Keeps a launch's buffers on its devices while it runs. */
#pragma once

#include "runtime/plan.h"

/* Takes copies of one plan, each for its own device, and gives their buffers addresses. Of several,
 * the first is the CPU's. A buffer that the kernel writes is then held there alone, and is a host
 * array to the devices with separate memory. */
weft_status hold_buffers(struct plan *const *plans, size_t count);
void release_buffers(const struct plan *plan);

/* The bytes that hold_buffers would copy now, for plans on these devices. */
uint64_t bytes_to_hold(const struct plan *plan, struct device *const *devices, size_t count);
