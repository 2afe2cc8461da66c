/* Keeps the process as its host set it up, around calls into a library that would change it. */
#pragma once

#include <stddef.h>

/* The end of a visit puts back every signal's handler. Visits may overlap. */
void guest_visit_begin(void);
void guest_visit_end(void);

/* Calls `work` during a visit, on a thread of its own that has the standard floating-point mode.
 * If the host handles its own faults, as a JVM does, not even a moment with another's handlers is
 * safe: then that thread, and those that it starts, cannot set any. */
void guest_call(void (*work)(void *context), void *context);

/* Sets the stack size of threads whose starter names none, and returns what it was. */
size_t exchange_default_stack_size(size_t bytes);
