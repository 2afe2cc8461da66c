#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { REASON_CAPACITY = 2048 };

static _Thread_local char reason[REASON_CAPACITY];

void set_reason(const char *format, ...) {
    char text[REASON_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(reason, text, strlen(text) + 1);
}

const char *weft_last_error(void) {
    return reason;
}
