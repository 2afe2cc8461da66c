/* The allocator of the library that the tests of internals use. */
#pragma once

#include <stdatomic.h>

/* If positive, the allocation that counts this down to 0 fails. */
extern _Atomic int allocations_until_failure;
