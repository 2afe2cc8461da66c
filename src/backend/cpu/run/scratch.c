#include "backend/cpu/run/scratch.h"

#include "backend/cpu/task.h"
#include "base/numbers.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>

struct scratch {
    size_t size;
    alignas(SCRATCH_ALIGNMENT) char memory[];
};

static pthread_key_t key;
static bool has_key;

static void create_key(void) {
    has_key = pthread_key_create(&key, free) == 0;
}

void *thread_scratch(size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (!has_key)
        return NULL;
    struct scratch *scratch = pthread_getspecific(key);
    if (scratch && scratch->size >= bytes)
        return scratch->memory;

    struct scratch *larger =
        aligned_alloc(SCRATCH_ALIGNMENT, round_up(sizeof *larger + bytes, SCRATCH_ALIGNMENT));
    if (!larger || pthread_setspecific(key, larger) != 0) {
        free(larger);
        return NULL;
    }
    free(scratch);
    larger->size = bytes;
    return larger->memory;
}
