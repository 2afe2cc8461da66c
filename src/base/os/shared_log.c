#include "base/os/shared_log.h"

#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* The bytes whose locks stand for changing the file, and for having it open. */
enum { WRITING_BYTE, PRESENCE_BYTE };

static bool lock_byte(int file, int command, short type, off_t byte) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    int result;
    do
        result = fcntl(file, command, &lock);
    while (result != 0 && errno == EINTR);
    return result == 0;
}

/* Where the file system has no locks, a single process still writes a good file. */
static void begin_writing(int file) {
    lock_byte(file, F_OFD_SETLKW, F_WRLCK, WRITING_BYTE);
}

static bool end_writing(int file, bool succeeded) {
    int reason = errno;
    lock_byte(file, F_OFD_SETLK, F_UNLCK, WRITING_BYTE);
    errno = reason;
    return succeeded;
}

static bool write_texts(int file, off_t offset, const char *first, const char *second,
                        const char *third, const char *fourth) {
    const char *texts[] = {first, second, third, fourth};
    struct iovec parts[COUNT_OF(texts)];
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(texts); size += parts[i++].iov_len)
        parts[i] = (struct iovec){(void *)texts[i], strlen(texts[i])};
    errno = ENOSPC; /* what a short write means */
    return pwritev(file, parts, COUNT_OF(parts), offset) == (ssize_t)size;
}

bool shared_log_open(const char *path, const char *opening, const char *separator,
                     const char *closing, struct shared_log *log) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    begin_writing(file);
    bool is_in_use = !lock_byte(file, F_OFD_SETLK, F_WRLCK, PRESENCE_BYTE) && errno == EAGAIN;
    lock_byte(file, F_OFD_SETLK, F_RDLCK, PRESENCE_BYTE);
    *log = (struct shared_log){file, opening, separator, closing};
    if (end_writing(file, is_in_use || (ftruncate(file, 0) == 0 &&
                                        write_texts(file, 0, opening, closing, "", ""))))
        return true;
    close(file);
    return false;
}

bool shared_log_reopen(struct shared_log *log) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", log->file);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    lock_byte(file, F_OFD_SETLK, F_RDLCK, PRESENCE_BYTE);
    close(log->file);
    log->file = file;
    return true;
}

bool shared_log_add(const struct shared_log *log, const char *record) {
    begin_writing(log->file);
    off_t size = lseek(log->file, 0, SEEK_END), end = size - (off_t)strlen(log->closing);
    const char *separator = end > (off_t)strlen(log->opening) ? log->separator : "";
    bool added = write_texts(log->file, end, separator, "\n", record, log->closing);
    int reason = errno;
    if (!added && ftruncate(log->file, size) == 0)
        write_texts(log->file, end, log->closing, "", "", "");
    errno = reason;
    return end_writing(log->file, added);
}
