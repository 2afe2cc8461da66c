/* Brings back from a copy only what a kernel changed in it. Other threads may be writing the rest
 * of the target. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Where a unit of `result` differs from the same unit of `sent`, copies it to `target`. Comparing
 * whole units (of 1, 2, 4 or 8 bytes) keeps two devices' stores to one place from mixing. */
void merge_changes(char *target, const char *result, const char *sent, size_t size, uint32_t unit);

/* Atomically adds the difference instead. The units are aligned integers of 4 or 8 bytes. */
void merge_sums(char *target, const char *result, const char *sent, size_t size, uint32_t unit);
