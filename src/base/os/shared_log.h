/* A file that holds a list, one record a line, and that several processes may add to at once. It
 * has its opening and its closing at all times. These calls set errno when they fail. */
#pragma once

#include <stdbool.h>

struct shared_log {
    int file;
    const char *opening, *separator, *closing;
};

/* Empties the list, unless another process has it open. The texts are borrowed. */
bool shared_log_open(const char *path, const char *opening, const char *separator,
                     const char *closing, struct shared_log *log);

/* For the child of a fork, which would otherwise share its parent's locks. */
bool shared_log_reopen(struct shared_log *log);

/* For one thread at a time. A failure leaves the list as it was. */
bool shared_log_add(const struct shared_log *log, const char *record);
