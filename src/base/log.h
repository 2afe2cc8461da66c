/* Decisions, reported on stderr when WEFT_LOG asks for them. */
#pragma once

#include <stdbool.h>

bool log_enabled(void);
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
