/* A block of memory from malloc, which its holder frees. */
#pragma once

#include <weft.h>

struct bytes {
    uint8_t *data;
    size_t size;
};

/* The copy is followed by a zero byte that `size` leaves out, so text stays a C string. */
weft_status bytes_copy(const void *data, size_t size, struct bytes *copy);
