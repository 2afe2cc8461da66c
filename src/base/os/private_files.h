/* Files that only this user can have written, even in a folder that others share. These calls set
 * errno when they fail, and leave weft_last_error() alone. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

/* Refuses all but a regular file that this user owns and no other can write. Marks it as used
 * now. */
bool private_file_read(const char *path, struct bytes *contents);

/* Replaces the file in one step, making any missing folders for this user alone. */
bool private_file_publish(const char *path, const struct bytes *parts, size_t part_count);

/* Adds to a count that processes share, and returns what it was, or 0 on a failure. The count
 * starts again from 0 once it reaches `period`. */
uint64_t private_count_add(const char *path, uint64_t amount, uint64_t period);

struct private_file {
    const char *path;
    uint64_t bytes;
    double last_use; /* in seconds */
};

typedef LIST(struct private_file) private_file_list;

/* Adds this user's regular files in the folder whose names match a shell pattern. A missing folder
 * has none. */
bool private_files_find(struct arena *arena, const char *folder, const char *pattern,
                        private_file_list *files);

/* A file that is gone already counts as removed. */
bool private_file_remove(const char *path);

/* This user's number. */
unsigned private_files_owner(void);
