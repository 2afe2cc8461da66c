/* A hash table from pointers to pointers, in an arena. It starts as all zeros. */
#pragma once

#include "base/arena.h"

struct map {
    struct map_entry *entries;
    size_t capacity, count;
};

/* Null when the key is absent. */
void *map_get(const struct map *map, const void *key);

/* Adds or replaces. The key is not null. */
void map_put(struct arena *arena, struct map *map, const void *key, void *value);
