/* Counts the bytes that Weft moves. */
#pragma once

#include "harness.h"

#include <stdlib.h>

/* Whether the default device has memory of its own. */
static inline bool on_gpu(void) {
    const char *device = getenv("WEFT_DEVICE");
    return !(device && strcmp(device, "cpu") == 0) && weft_device_count() > 1;
}

/* What has moved since the last call. */
static inline weft_statistics take_traffic(void) {
    static weft_statistics before;
    weft_statistics now = weft_get_statistics(), since = now;
    since.bytes_uploaded -= before.bytes_uploaded;
    since.bytes_downloaded -= before.bytes_downloaded;
    before = now;
    return since;
}

#define assert_ints_moved(up, down)                                                                \
    do {                                                                                           \
        weft_statistics traffic_ = take_traffic();                                                 \
        assert_int_equal(traffic_.bytes_uploaded, (up) * sizeof(int));                             \
        assert_int_equal(traffic_.bytes_downloaded, (down) * sizeof(int));                         \
    } while (0)
