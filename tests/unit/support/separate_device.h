/* Devices with memory of their own, as a GPU has, that run kernels through the CPU back end. New
 * memory is full of POISON. */
#pragma once

#include "backend/backend.h"

enum { POISON = 0x5a, SEPARATE_DEVICE_BYTES = 1 << 30 };

/* What all such devices have done, and what a test makes them do. */
extern struct separate_devices {
    _Atomic uint64_t uploaded, downloaded, largest_copy; /* bytes */
    _Atomic uint64_t allocations, allocated_bytes;       /* so far, and now */
    _Atomic int64_t items[2];                            /* run by each, in all passes */
    _Atomic int open_queues;
    uint64_t capacity;         /* bytes that can be allocated at once */
    _Atomic int fail_after;    /* if positive, the call that counts this down to 0 fails */
    bool fault_without_work;   /* a launch runs nothing, and faults at site 0 */
    void (*before_wait)(void); /* optional: called before compiling, launching or waiting */
    void (*on_launch)(int ordinal, const struct launch *); /* optional */
} separate;

/* Number 0 or 1. */
struct device *separate_device(int ordinal);

/* As a cmocka set-up or tear-down: fails on a leak, and puts `separate` back as it started. */
int reset_separate_devices(void **state);
#define SEPARATE_CASE(name) cmocka_unit_test_teardown(name, reset_separate_devices)
