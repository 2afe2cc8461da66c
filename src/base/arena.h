/* Memory that is released all at once.
 *
 * Allocation never returns null: it leaves through the enclosing arena_guard instead. So guarded
 * code holds no lock, keeps its other resources through arena_defer, and does not allocate from
 * inside a callback of LLVM or the JVM. */
#pragma once

#include <weft.h>

#include <setjmp.h>

/* Starts as all zeros. One thread uses it at a time. */
struct arena {
    struct arena_chunk *chunks;
    struct arena_cleanup *cleanups;
    char *next, *end;
    jmp_buf *out_of_memory;
};

/* Returns what `work` does, or WEFT_ERROR_MEMORY if the arena runs out during it. */
weft_status arena_guard(struct arena *arena, weft_status (*work)(struct arena *, void *context),
                        void *context);

/* Runs the deferred clean-ups, latest first, and leaves the arena empty and usable. */
void arena_release(struct arena *arena);

/* Zeroed, and aligned for any type. */
void *arena_allocate(struct arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

/* The copy is followed by a zero byte. */
void *arena_copy(struct arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

void arena_defer(struct arena *arena, void (*cleanup)(void *), void *resource);

/* A growing array in an arena. It starts as all zeros, and its items move as it grows. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* The value must not read the list that it joins. */
#define LIST_PUSH(arena, list, ...)                                                                \
    ((list).items = (__typeof__((list).items))arena_make_room(                                     \
         arena, (void *)(list).items, (list).count, sizeof(__typeof__(*(list).items))),            \
     (list).items[(list).count++] = (__VA_ARGS__))

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));
