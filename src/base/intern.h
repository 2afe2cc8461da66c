/* Keeps one copy of each distinct run of bytes, so that equal things have equal addresses. */
#pragma once

#include "base/map.h"

/* Starts as all zeros. */
struct intern_table {
    struct map by_hash;
    size_t count;
};

/* The table's copy, aligned for a pointer or a 64-bit number. Padding is compared too. */
const void *intern(struct arena *arena, struct intern_table *table, const void *data, size_t size);

/* How many copies the table held before this one. */
size_t interned_number(const void *copy);
