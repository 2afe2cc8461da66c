/* Runs a kernel's host-compiled twin one item at a time, for the right results. */
#pragma once

#include "kernel.h"

#include "../device/fault_message.h"

/* Each fault that a launch may report: an item's first, unless its group has left before then. */
struct possible_faults {
    int count;
    struct fault_report reports[MAX_PATTERNED_ITEMS];
};

/* Calls `run_item(context)` for each item and pass of the kernel's range. After a fault the arrays
 * hold nothing of use. */
void run_reference(const struct random_kernel *kernel, void (*run_item)(void *), void *context,
                   struct possible_faults *faults);

/* Asserts that the latest launch reported one of them. */
void check_fault(const struct possible_faults *faults);

weft_range range_of(const struct random_kernel *kernel);

/* A case that is named after the kernel's seed, and has the kernel as its state. */
struct CMUnitTest seeded_test(const struct random_kernel *kernel, CMUnitTestFunction function);
