/* What this machine is made of. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LINE_BYTES = 64, PROCESSOR_MODEL_BYTES = 49 };

void processor_model(char model[PROCESSOR_MODEL_BYTES]);
uint64_t physical_memory_bytes(void);

/* Whether the kernel offers a GPU's device file. This starts no driver. */
bool machine_has_gpu(void);

/* Whether the process's limits, and the system's, would now let it allocate this much more. */
bool memory_has_room(uint64_t bytes);

/* Makes this thread's stores that went around the cache visible before its later ones. */
void finish_streamed_stores(void);

/* Compilers write a plain prefetch unless told that the processor has this, though all accept it.
 */
static inline void prefetch_for_writing(const void *address) {
    __asm__("prefetchw (%0)" : : "r"(address));
}
