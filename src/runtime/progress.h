#pragma once

#include "backend/backend.h"

/* Accepts null. */
static inline void progress_reset(weft_progress *progress) {
    if (progress) {
        progress->cancelled = false;
        progress->pass = -1;
    }
}
