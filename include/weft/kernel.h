/* What a kernel's body may use. Include <weft.h> instead of this file.
 *
 * Called on the host, these act as the only item of a range of one, so helpers serve both sides. */
#ifndef WEFT_KERNEL_H
#define WEFT_KERNEL_H

#include <stdint.h>

/* `weft cc` reads each source twice: for the host, and with WEFT_KERNEL_PASS for its kernels. */
#ifdef WEFT_KERNEL_PASS
#define WEFT_KERNEL __attribute__((used, annotate("weft.kernel")))
#define WEFT_LOCAL static __attribute__((section("weft.local")))
#else
#define WEFT_KERNEL
/* Declares a variable that a group shares, zeroed as it starts: WEFT_LOCAL float tile[16][16]; */
#define WEFT_LOCAL static
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* In a dimension other than 0, 1 and 2, ids are 0 and sizes are 1. */
int weft_global_id(int dimension); /* from the range's origin on */
int weft_global_size(int dimension);
int weft_local_id(int dimension);
int weft_local_size(int dimension);
int weft_group_id(int dimension); /* from 0 on, whatever the origin */
int weft_group_count(int dimension);
int weft_pass(void);

/* Waits for the whole group, whose earlier writes, local and global, are then visible to it. */
void weft_barrier(void);

#ifdef __cplusplus
}
#endif

/* Atomics on 32- and 64-bit integers in global or local memory; add also takes float and double.
 * All but store return the previous value.
 *
 *   weft_atomic_load(p)    weft_atomic_store(p, v)    weft_atomic_exchange(p, v)
 *   weft_atomic_inc(p)     weft_atomic_dec(p)         weft_atomic_compare_exchange(p, expected, v)
 *   weft_atomic_add(p, v), and likewise sub, min, max, and, or, xor */

#endif
