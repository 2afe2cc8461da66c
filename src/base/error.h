/* Failures travel as a weft_status, with their reason kept for each thread. */
#pragma once

#include <weft.h>

/* Records the reason for weft_last_error() and returns `status`. The arguments may include the
 * current reason, to give it more context. */
weft_status fail(weft_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

weft_status fail_out_of_memory(void);

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        weft_status status_ = (call);                                                              \
        if (status_ != WEFT_OK)                                                                    \
            return status_;                                                                        \
    } while (0)
