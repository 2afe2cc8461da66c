#include "base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <string.h>

struct entry {
    const struct entry *next; /* with the same hash */
    size_t number, size;
    uint64_t data[];
};

const void *intern(struct arena *arena, struct intern_table *table, const void *data, size_t size) {
    const void *hash = (const void *)(uintptr_t)(XXH3_64bits(data, size) | 1);
    const struct entry *first = map_get(&table->by_hash, hash);
    for (const struct entry *entry = first; entry; entry = entry->next)
        if (entry->size == size && memcmp(entry->data, data, size) == 0)
            return entry->data;
    struct entry *entry = arena_allocate(arena, 1, sizeof *entry + size);
    *entry = (struct entry){first, table->count++, size};
    memcpy(entry->data, data, size);
    map_put(arena, &table->by_hash, hash, entry);
    return entry->data;
}

size_t interned_number(const void *copy) {
    return ((const struct entry *)copy - 1)->number;
}
