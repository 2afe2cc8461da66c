#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { REASON_CAPACITY = 2048 };

static _Thread_local char reason[REASON_CAPACITY];

weft_status fail(weft_status status, const char *format, ...) {
    char text[REASON_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(reason, text, strlen(text) + 1);
    return status;
}

weft_status fail_out_of_memory(void) {
    return fail(WEFT_ERROR_MEMORY, "out of host memory");
}

const char *weft_last_error(void) {
    return reason;
}
