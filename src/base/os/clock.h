#pragma once

#include <stdint.h>

/* Nanoseconds on a clock that never goes back. */
int64_t clock_nanoseconds(void);
