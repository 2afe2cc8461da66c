/* Failures travel as a weft_status, with their reason kept for each thread. */
#pragma once

#include <weft.h>

void set_reason(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records the reason for weft_last_error() and yields `status`, in a form that static analysis can
 * follow. The arguments may include the current reason, to give it more context. */
#define fail(status, ...) (set_reason(__VA_ARGS__), (weft_status)(status))

static inline weft_status fail_out_of_memory(void) {
    return fail(WEFT_ERROR_MEMORY, "out of host memory");
}

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        weft_status status_ = (call);                                                              \
        if (status_ != WEFT_OK)                                                                    \
            return status_;                                                                        \
    } while (0)
