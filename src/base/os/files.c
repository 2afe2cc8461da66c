#include "base/os/files.h"

#include "base/error.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 1 << 16, MOST_OPEN_FOLDERS = 8 };

static weft_status fail_to(const char *action, const char *path) {
    return fail(WEFT_ERROR_ARGUMENT, "cannot %s %s: %s", action, path, strerror(errno));
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

static weft_status read_stream(struct arena *arena, FILE *file, const char *path,
                               struct bytes *contents) {
    *contents = (struct bytes){0};
    for (size_t capacity = FIRST_CAPACITY; !feof(file); capacity *= 4) {
        uint8_t *data = ARENA_NEW(arena, uint8_t, capacity + 1);
        if (contents->size)
            memcpy(data, contents->data, contents->size);
        contents->data = data;
        contents->size += fread(data + contents->size, 1, capacity - contents->size, file);
        if (ferror(file))
            return fail_to("read", path);
    }
    return WEFT_OK;
}

weft_status file_read(struct arena *arena, const char *path, struct bytes *contents) {
    if (strcmp(path, "-") == 0)
        return read_stream(arena, stdin, path, contents);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_to("read", path);
    weft_status status = read_stream(arena, file, path, contents);
    fclose(file);
    return status;
}

weft_status file_write(const char *path, const void *data, size_t size) {
    FILE *file = strcmp(path, "-") == 0 ? fopen("/dev/stdout", "abe") : fopen(path, "wbe");
    if (!file)
        return fail_to("write", path);
    bool written = fwrite(data, 1, size, file) == size;
    written &= fclose(file) == 0;
    return written ? WEFT_OK : fail_to("write", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_temporary_folder(void *path) {
    folder_remove(path);
}

weft_status temporary_folder_create(struct arena *arena, const char **path) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = P_tmpdir;
    char *folder = arena_format(arena, "%s/weft-XXXXXX", parent);
    if (!mkdtemp(folder))
        return fail_to("make a temporary folder in", parent);
    arena_defer(arena, remove_temporary_folder, folder);
    *path = folder;
    return WEFT_OK;
}

weft_status program_path(struct arena *arena, char **path) {
    static const char LINK[] = "/proc/self/exe";
    *path = realpath(LINK, ARENA_NEW(arena, char, PATH_MAX));
    return *path ? WEFT_OK : fail_to("follow", LINK);
}
