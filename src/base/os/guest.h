/* Keeps the process as its host set it up, around calls into a library that would change it. */
#pragma once

#include "base/os/float_mode.h"

#include <signal.h>
#include <stddef.h>

/* What one thread had when it began a visit. */
struct guest_visit {
    stack_t signal_stack;
    float_mode float_mode;
};

/* The end of a visit puts back every signal's handler. Visits may overlap. Meanwhile the thread has
 * the standard floating-point mode, which the threads that it starts inherit. */
struct guest_visit guest_visit_begin(void);
void guest_visit_end(struct guest_visit visit);

/* Sets the stack size of threads whose starter names none, and returns what it was. */
size_t exchange_default_stack_size(size_t bytes);
