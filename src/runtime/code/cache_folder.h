/* Where the kernel cache lies, and how it keeps to its size limit. */
#pragma once

#include "runtime/code/digest.h"

#include <limits.h>

/* False if there is no folder. */
bool cache_entry_path(struct digest key, char path[PATH_MAX]);

/* Whether an entry of this size is small enough to keep. */
bool cache_admits(uint64_t bytes);

/* Follows each new entry, and may evict others. */
void cache_note_added(uint64_t bytes);
