/* Files that only this user can have written, even in a folder that others share. Both calls set
 * errno when they fail, and leave weft_last_error() alone. */
#pragma once

#include "base/bytes.h"

/* Refuses all but a regular file that this user owns and no other can write. */
bool private_file_read(const char *path, struct bytes *contents);

/* Replaces the file in one step, making any missing folders for this user alone. */
bool private_file_publish(const char *path, const struct bytes *parts, size_t part_count);
