#pragma once

#include <stddef.h>

/* This thread's memory for gangs and groups, aligned to SCRATCH_ALIGNMENT. It is good until the
 * thread's next call, and freed when the thread ends. Null if there is not enough. */
void *thread_scratch(size_t bytes);
