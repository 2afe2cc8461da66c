#include "base/map.h"

enum { FIRST_CAPACITY = 16 };

struct map_entry {
    const void *key;
    void *value;
};

static struct map_entry *find_entry(const struct map *map, const void *key) {
    size_t slot = (size_t)((uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    for (;; slot++) {
        struct map_entry *entry = &map->entries[slot & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

static void grow(struct arena *arena, struct map *map) {
    struct map grown = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY,
                        .count = map->count};
    grown.entries = ARENA_NEW(arena, struct map_entry, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *find_entry(&grown, map->entries[i].key) = map->entries[i];
    *map = grown;
}

void *map_get(const struct map *map, const void *key) {
    return map->capacity ? find_entry(map, key)->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const void *key, void *value) {
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    struct map_entry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
}
