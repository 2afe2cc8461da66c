/* A thread's floating-point mode, which a program built with -ffast-math, say, has changed. */
#pragma once

#include <xmmintrin.h>

typedef unsigned float_mode;

enum { STANDARD_FLOAT_MODE = 0x1F80, FLOAT_EXCEPTION_FLAGS = 0x3F };

/* Rounds to nearest, keeps subnormals and traps nothing. Returns the mode that it found. */
static inline float_mode use_standard_float_mode(void) {
    float_mode found = _mm_getcsr();
    if ((found & ~FLOAT_EXCEPTION_FLAGS) != STANDARD_FLOAT_MODE)
        _mm_setcsr(STANDARD_FLOAT_MODE);
    return found;
}

static inline void restore_float_mode(float_mode found) {
    if ((found & ~FLOAT_EXCEPTION_FLAGS) != STANDARD_FLOAT_MODE)
        _mm_setcsr(found);
}
