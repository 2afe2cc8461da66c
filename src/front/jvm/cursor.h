/* Reads big-endian numbers from untrusted bytes. Past the end it reads zeros and notes the fact, so
 * that a caller need look only once, when it has finished. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *next, *end;
    bool overran;
};

static inline size_t cursor_left(const struct cursor *cursor) {
    return (size_t)(cursor->end - cursor->next);
}

/* The next `size` bytes, or none if there are fewer. */
static inline struct cursor cursor_take(struct cursor *cursor, size_t size) {
    if (size > cursor_left(cursor)) {
        cursor->next = cursor->end;
        cursor->overran = true;
        return *cursor;
    }
    cursor->next += size;
    return (struct cursor){cursor->next - size, cursor->next, false};
}

static inline uint32_t read_unsigned(struct cursor *cursor, size_t size) {
    uint32_t value = 0;
    for (struct cursor part = cursor_take(cursor, size); part.next < part.end; part.next++)
        value = value << 8 | *part.next;
    return value;
}

static inline int32_t read_signed(struct cursor *cursor, size_t size) {
    uint32_t sign = UINT32_C(1) << (8 * size - 1);
    return (int32_t)((read_unsigned(cursor, size) ^ sign) - sign);
}

static inline uint16_t read_u2(struct cursor *cursor) {
    return (uint16_t)read_unsigned(cursor, 2);
}
