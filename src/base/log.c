#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool enabled;

static void read_setting(void) {
    const char *setting = getenv("WEFT_LOG");
    enabled = setting && *setting && strcmp(setting, "0") != 0;
}

bool log_enabled(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return enabled;
}

void log_line(const char *format, ...) {
    if (!log_enabled())
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "weft: %s\n", text);
}
