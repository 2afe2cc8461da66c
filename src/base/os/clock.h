#pragma once

#include <stdint.h>

/* Nanoseconds on a clock that never goes back. */
int64_t clock_nanoseconds(void);
/* The same to within some milliseconds, and several times as quick to read. */
int64_t clock_coarse_nanoseconds(void);
