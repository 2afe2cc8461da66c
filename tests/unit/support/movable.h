/* Host arrays that move whenever they are not pinned, as Java's may. Only the main thread may pin
 * them. */
#pragma once

#include "runtime/memory/host.h"

/* Its address is its handle. */
struct movable {
    int *data;
    int count, pins, write_backs;
    bool pinned, unavailable;
};

extern const struct host_access MOVABLE_ACCESS;

/* By the calling thread. */
void assert_nothing_pinned(void);
