#include "base/os/private_files.h"

#include "base/numbers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

unsigned private_files_owner(void) {
    return geteuid();
}

static bool is_own_file(const struct stat *status) {
    return S_ISREG(status->st_mode) && status->st_uid == private_files_owner();
}

/* Returns a descriptor, or -1. */
static int open_private(const char *path, int flags, struct stat *status) {
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    if (file < 0 || (fstat(file, status) == 0 && is_own_file(status) &&
                     !(status->st_mode & (S_IWGRP | S_IWOTH))))
        return file;
    close(file);
    errno = EACCES;
    return -1;
}

bool private_file_read(const char *path, struct bytes *contents) {
    struct stat status;
    int file = open_private(path, O_RDONLY, &status);
    if (file < 0)
        return false;
    futimens(file, NULL);
    uint8_t *data = malloc((size_t)status.st_size + 1);
    ssize_t size = data ? read(file, data, (size_t)status.st_size) : -1;
    close(file);
    if (size < 0) {
        free(data);
        return false;
    }
    *contents = (struct bytes){data, (size_t)size};
    return true;
}

/* A failure shows when the file itself is made. */
static void make_parent_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

bool private_file_publish(const char *path, const struct bytes *parts, size_t part_count) {
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= (int)sizeof temporary) {
        errno = ENAMETOOLONG;
        return false;
    }
    make_parent_folders(temporary);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return false;
    bool written = true;
    for (size_t i = 0; written && i < part_count; i++)
        written = write(file, parts[i].data, parts[i].size) == (ssize_t)parts[i].size;
    if (close(file) == 0 && written && rename(temporary, path) == 0)
        return true;
    unlink(temporary);
    return false;
}

/* The count is the file's length, since appending needs no lock. */
uint64_t private_count_add(const char *path, uint64_t amount, uint64_t period) {
    struct stat status;
    int file = open_private(path, O_WRONLY | O_APPEND | O_CREAT, &status);
    if (file < 0)
        return 0;
    bool added = dprintf(file, "%*s", (int)MIN(amount, period), "") >= 0;
    close(file);
    if ((uint64_t)status.st_size + amount >= period)
        unlink(path);
    return added ? (uint64_t)status.st_size : 0;
}

static double seconds_of(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void close_folder(void *listing) {
    closedir(listing);
}

bool private_files_find(struct arena *arena, const char *folder, const char *pattern,
                        private_file_list *files) {
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || errno == ENOTDIR;
    arena_defer(arena, close_folder, listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch(pattern, entry->d_name, 0) != 0)
            continue;
        const char *path = arena_format(arena, "%s/%s", folder, entry->d_name);
        struct stat status;
        if (lstat(path, &status) != 0 || !is_own_file(&status))
            continue;
        struct private_file file = {path, (uint64_t)status.st_size,
                                    MAX(seconds_of(status.st_atim), seconds_of(status.st_mtim))};
        LIST_PUSH(arena, *files, file);
    }
    return true;
}

bool private_file_remove(const char *path) {
    return unlink(path) == 0 || errno == ENOENT;
}
