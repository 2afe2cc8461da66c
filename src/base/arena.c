#include "base/arena.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 32 * 1024, FIRST_LIST_CAPACITY = 4 };

struct arena_chunk {
    struct arena_chunk *previous;
    max_align_t memory[];
};

struct arena_cleanup {
    struct arena_cleanup *previous;
    void (*run)(void *);
    void *resource;
};

weft_status arena_guard(struct arena *arena, weft_status (*work)(struct arena *, void *context),
                        void *context) {
    jmp_buf *outer = arena->out_of_memory;
    jmp_buf landing;
    if (setjmp(landing)) {
        arena->out_of_memory = outer;
        return fail_out_of_memory();
    }
    arena->out_of_memory = &landing;
    weft_status status = work(arena, context);
    arena->out_of_memory = outer;
    return status;
}

void arena_release(struct arena *arena) {
    for (struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->previous)
        cleanup->run(cleanup->resource);
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (struct arena){.out_of_memory = arena->out_of_memory};
}

static void *try_allocate(struct arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return NULL;
    bytes = round_up(MAX(bytes, 1), alignof(max_align_t));
    if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
        size_t capacity = MAX(bytes, CHUNK_BYTES);
        struct arena_chunk *chunk = calloc(1, sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        chunk->previous = arena->chunks;
        arena->chunks = chunk;
        arena->next = (char *)chunk->memory;
        arena->end = arena->next + capacity;
    }
    void *memory = arena->next;
    arena->next += bytes;
    return memory;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
    void *memory = try_allocate(arena, count, size);
    if (!memory)
        longjmp(*arena->out_of_memory, 1);
    return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size + 1, 1);
    if (size)
        memcpy(copy, data, size);
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_defer(struct arena *arena, void (*cleanup)(void *), void *resource) {
    struct arena_cleanup *entry = try_allocate(arena, 1, sizeof *entry);
    if (!entry) {
        cleanup(resource);
        longjmp(*arena->out_of_memory, 1);
    }
    *entry = (struct arena_cleanup){arena->cleanups, cleanup, resource};
    arena->cleanups = entry;
}

/* A list's capacity is a power of two, which is kept in the word before its items. */
void *arena_make_room(struct arena *arena, void *items, size_t count, size_t size) {
    if (items && count < ((size_t *)items)[-1])
        return items;
    size_t capacity = items ? 2 * count : FIRST_LIST_CAPACITY;
    char *block = arena_allocate(arena, 1, alignof(max_align_t) + capacity * size);
    void *grown = block + alignof(max_align_t);
    ((size_t *)grown)[-1] = capacity;
    if (items)
        memcpy(grown, items, count * size);
    return grown;
}
