#include "base/os/private_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_if_private(int file, struct bytes *contents) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IWGRP | S_IWOTH)) {
        errno = EACCES;
        return false;
    }
    uint8_t *data = malloc((size_t)status.st_size + 1);
    ssize_t size = data ? read(file, data, (size_t)status.st_size) : -1;
    if (size < 0) {
        free(data);
        return false;
    }
    *contents = (struct bytes){data, (size_t)size};
    return true;
}

bool private_file_read(const char *path, struct bytes *contents) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    bool done = read_if_private(file, contents);
    close(file);
    return done;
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
