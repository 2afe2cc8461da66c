#include "failing.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

_Atomic int allocations_until_failure;

static bool fails(void) {
    int left = allocations_until_failure;
    while (left > 0 && !atomic_compare_exchange_weak(&allocations_until_failure, &left, left - 1))
        continue;
    return left == 1;
}

/* The linker gives these names their meaning. */
#define WRAP(type, name, parameters, arguments, failure)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails() ? failure : __real_##name arguments;                                        \
    }

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *memory, size_t size), (memory, size), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size), (memory, alignment, size),
     ENOMEM)
