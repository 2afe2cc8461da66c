/* Whole files and temporary folders, for the `weft` command. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

bool file_exists(const char *path);

/* The contents are in the arena, followed by a zero byte. The path "-" is the standard stream. */
weft_status file_read(struct arena *arena, const char *path, struct bytes *contents);
weft_status file_write(const char *path, const void *data, size_t size);

/* The folder and all in it are removed when the arena is released. */
weft_status temporary_folder_create(struct arena *arena, const char **path);
void folder_remove(const char *path);

/* The running program's own file, with symbolic links resolved. */
weft_status program_path(struct arena *arena, char **path);
