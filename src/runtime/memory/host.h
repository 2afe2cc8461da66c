/* Host arrays, which stay where they are (C) or may move (Java).
 *
 * An array is named by a handle. Where a call is given no host_access, the handle is the array's
 * address. Otherwise it is the binding's own name for a whole array: equal handles are the same
 * array, and different ones do not overlap. */
#pragma once

#include "runtime/queue.h"

/* Both calls come on the calling thread. Several arrays may be held at once, each once, for about
 * 10 ms at most, and never while the engine compiles or waits for a kernel on a GPU. */
struct host_access {
    void *(*acquire)(void *context, void *handle); /* null if there is no memory */
    void (*release)(void *context, void *handle, void *address, bool written);
    void *context;
};

struct host_array {
    const struct host_access *access; /* optional */
    void *handle;
};

static inline struct host_array fixed_array(device_address address) {
    return (struct host_array){NULL, (void *)(uintptr_t)address};
}

/* Holds the array still until host_release. */
weft_status host_acquire(struct host_array array, char **address);
void host_release(struct host_array array, char *address, bool written);

enum direction { UPLOAD, DOWNLOAD };

/* Copies `part` of the array, whose first byte corresponds to `base`, and counts the bytes. No
 * launch is running on the queue. */
weft_status host_copy(struct device_queue queue, enum direction direction, struct host_array array,
                      device_address base, struct extent part);
