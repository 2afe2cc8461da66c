/* Counts the bytes that Weft moves. */
#pragma once

#include "harness.h"

#include <stdlib.h>

static inline const char *default_device(void) {
    const char *device = getenv("WEFT_DEVICE");
    return device && *device ? device : "auto";
}

static inline bool on_split(void) {
    return strchr(default_device(), '+');
}

/* Whether launches use a device with memory of its own. Under `auto`, small ones do not. */
static inline bool on_gpu(void) {
    return strcmp(default_device(), "cpu") != 0 && strcmp(default_device(), "auto") != 0;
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

/* What a split moves depends on its shares, which splits.c fixes. */
#define assert_ints_moved(up, down)                                                                \
    do {                                                                                           \
        weft_statistics traffic_ = take_traffic();                                                 \
        if (on_split())                                                                            \
            break;                                                                                 \
        assert_int_equal(traffic_.bytes_uploaded, (up) * sizeof(int));                             \
        assert_int_equal(traffic_.bytes_downloaded, (down) * sizeof(int));                         \
    } while (0)
