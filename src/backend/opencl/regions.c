#include "backend/opencl/regions.h"

#include "backend/opencl/source/source.h"
#include "base/error.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdlib.h>

struct entry {
    cl_mem buffer; /* null while it is free */
    size_t next_free;
};

/* Entry n is for region FIRST_BUFFER_REGION + n. The free list ends with `count`. */
static struct {
    pthread_mutex_t lock;
    struct entry *entries;
    size_t count, first_free;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t entry_number(device_address address) {
    return (address >> REGION_SHIFT) - FIRST_BUFFER_REGION;
}

static bool grow_table(void) {
    size_t count = MAX(2 * table.count, 64);
    struct entry *entries = count <= REGION_COUNT - FIRST_BUFFER_REGION
                                ? realloc(table.entries, count * sizeof *entries)
                                : NULL;
    if (!entries)
        return false;
    for (table.entries = entries; table.count < count; table.count++)
        entries[table.count] = (struct entry){.next_free = table.count + 1};
    return true;
}

weft_status region_add(cl_mem buffer, device_address *address) {
    pthread_mutex_lock(&table.lock);
    bool has_room = table.first_free < table.count || grow_table();
    if (has_room) {
        *address = region_start(FIRST_BUFFER_REGION + table.first_free);
        table.entries[table.first_free].buffer = buffer;
        table.first_free = table.entries[table.first_free].next_free;
    }
    pthread_mutex_unlock(&table.lock);
    return has_room ? WEFT_OK : fail_out_of_memory();
}

cl_mem region_remove(device_address address) {
    size_t number = entry_number(address);
    pthread_mutex_lock(&table.lock);
    cl_mem buffer = table.entries[number].buffer;
    table.entries[number] = (struct entry){.next_free = table.first_free};
    table.first_free = number;
    pthread_mutex_unlock(&table.lock);
    return buffer;
}

cl_mem region_buffer(device_address address) {
    size_t number = entry_number(address);
    pthread_mutex_lock(&table.lock);
    cl_mem buffer = number < table.count ? table.entries[number].buffer : NULL;
    pthread_mutex_unlock(&table.lock);
    return buffer;
}
