/* Copies within the host, by as many of the pool's threads as pay. */
#pragma once

#include "passes/footprint/footprint.h"

/* Copies at least a byte, and returns a part that holds all the changes. Bytes past `known_bytes`
 * count as changed. */
struct extent update_bytes(char *to, const char *from, size_t size, size_t known_bytes);
