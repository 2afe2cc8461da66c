#include "runtime/statistics.h"

#include <weft.h>

struct statistics statistics;

weft_statistics weft_get_statistics(void) {
    return (weft_statistics){statistics.compilations, statistics.disk_cache_hits,
                             statistics.bytes_uploaded, statistics.bytes_downloaded};
}
