/* Has a device's driver build source. */
#pragma once

#include "backend/opencl/device.h"
#include "backend/opencl/source/source.h"

struct executable {
    cl_program program;
    cl_kernel entry;
    cl_mem tables;          /* or null */
    pthread_mutex_t in_use; /* from setting the entry's arguments until it is queued */
    _Atomic bool has_run;
    size_t max_group_items; /* which its use of registers may put below the device's */
    uint32_t group_items;   /* this and the rest are as in struct source_program */
    bool can_fault;
    uint8_t slots[MAX_SLOTS];
};

/* A failure's message holds the compiler's. */
weft_status opencl_build(struct opencl_device *device, const char *source, const char *options,
                         cl_program *built);

/* `code` is from source_compile. A device that lacks what it needs gives WEFT_ERROR_DEVICE. */
weft_status opencl_load(struct device *device, const struct bytes *code,
                        struct executable **loaded);
void opencl_unload(struct device *device, struct executable *executable);
