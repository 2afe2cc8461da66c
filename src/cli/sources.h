/* The text of source lines, for messages that quote them. */
#pragma once

#include "base/arena.h"

struct source_line {
    const char *text; /* with no byte-order mark or line ending; null if there is no such line */
    size_t skipped;   /* bytes before the text that a compiler's columns count */
};

/* Lines count from 1. */
struct source_line read_source_line(struct arena *arena, const char *path, unsigned number);
