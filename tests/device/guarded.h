/* Memory that shows stray accesses. One end touches a page that may not be read or written, and
 * the other has guard bytes. */
#pragma once

#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_BYTE = 0xa5 };
enum guarded_end { PAGE_BEFORE, PAGE_AFTER };

struct guarded {
    void *data; /* zeroed */
    size_t size;
    unsigned char *pages; /* the accessible ones */
    size_t pages_size;
};

static inline struct guarded guarded_create(size_t size, enum guarded_end end) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), pages_size = (size / page + 2) * page;
    unsigned char *mapping =
        mmap(NULL, pages_size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(mapping != MAP_FAILED);
    unsigned char *pages = mapping + page;
    assert_int_equal(mprotect(pages, pages_size, PROT_READ | PROT_WRITE), 0);
    memset(pages, GUARD_BYTE, pages_size);
    void *data = memset(end == PAGE_BEFORE ? pages : pages + pages_size - size, 0, size);
    return (struct guarded){data, size, pages, pages_size};
}

/* Also asserts that the guard bytes are unchanged. */
static inline void guarded_free(struct guarded memory) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    memset(memory.data, GUARD_BYTE, memory.size);
    assert_each(i, (int)memory.pages_size, memory.pages[i], GUARD_BYTE);
    munmap(memory.pages - page, memory.pages_size + 2 * page);
}
