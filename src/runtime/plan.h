/* What a launch asks for, checked and worked out with no regard to the device. */
#pragma once

#include "runtime/launch.h"

/* Bytes of an owner: a buffer, a movable array, or (for null) the process's address space. */
struct place {
    const void *owner;
    uint64_t begin, end;
};

/* An argument in global memory that is not null. */
struct bound_array {
    uint16_t parameter, slot;
    bool written;
    bool on_host;        /* its contents are in the host array, rather than in a buffer's storage */
    void *handle;        /* of the host array */
    weft_buffer *buffer; /* in explicit mode */
    struct place place;
};

struct plan {
    const struct launch_request *request;
    struct geometry geometry;
    struct variant variant; /* `proved` is left for the footprint to fill */
    uint32_t slot_count, local_bytes;
    size_t array_count;
    /* An array's address is only a mark that it is not null, until a device gives it one. */
    uint64_t slots[MAX_SLOTS];
    struct bound_array arrays[MAX_PARAMETERS];
};

weft_status plan_launch(const struct launch_request *request, struct plan *plan);

/* Turns the marks of local arrays into their offsets. */
void plan_place_local_arrays(struct plan *plan);
