/* The totals behind weft_get_statistics. */
#pragma once

#include <stdint.h>

extern struct statistics {
    _Atomic uint64_t compilations, disk_cache_hits, bytes_uploaded, bytes_downloaded;
} statistics;
