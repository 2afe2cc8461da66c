/* 128-bit hashes, which stand for their input in the kernel cache. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct digest {
    uint64_t high, low;
};

struct digest digest_of(const void *data, size_t size);

static inline bool digest_equal(struct digest a, struct digest b) {
    return a.high == b.high && a.low == b.low;
}
