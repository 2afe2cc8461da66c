/* Finds devices by name or by number. */
#pragma once

#include "backend/backend.h"

/* `name` is spelled as in WEFT_DEVICE, which null stands for. */
weft_status device_find(const char *name, struct device **device);

/* Numbered as for weft_device_describe. */
weft_status device_at(int index, struct device **device);

/* For a caller that has kept a launch from `auto`, and on the CPU, where it took this long: counts
 * it towards the search for GPUs, and returns whether any have been found. */
bool automatic_has_gpus(int64_t nanoseconds);

/* Whether nothing suggests that a launch will ever run on a device with separate memory: either
 * WEFT_DEVICE is the CPU, or the machine has no GPU and the program has found no such device. */
bool launches_stay_on_cpu(void);

/* Whether its driver stayed behind at a fork, so that any call to it might hang. */
bool is_lost(const struct backend *backend);
weft_status check_not_lost(const struct backend *backend);
