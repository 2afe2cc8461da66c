#include "backend/cuda/updates.h"

#include "base/numbers.h"
#include "base/os/machine.h"
#include "base/pool.h"

#include <stdatomic.h>
#include <string.h>

/* A small copy has one piece for each thread, in whose cache it stays from launch to launch. A
 * large one has many, so that a slow thread holds up little. */
enum {
    LEAST_SHARED_BYTES = 64 * 1024,
    LEAST_PIECE_BYTES = 16 * 1024,
    MOST_SMALL_THREADS = 8,
    LEAST_LARGE_BYTES = 1 << 20,
    LARGE_PIECE_BYTES = 32 * 1024,
    MOST_PIECES = 64, /* fit in a word */
    LARGE_THREADS = 16,
};

struct update {
    char *to;
    const char *from;
    size_t size, known_bytes;
    size_t piece_bytes, piece_count;
    _Atomic uint64_t claimed, changed; /* a bit for each piece */
};

/* Returns whether it has changed. */
static bool update_piece(const struct update *update, size_t piece) {
    size_t at = piece * update->piece_bytes, size = MIN(update->size - at, update->piece_bytes);
    if (at + size <= update->known_bytes && memcmp(update->to + at, update->from + at, size) == 0)
        return false;
    memcpy(update->to + at, update->from + at, size);
    return true;
}

/* A worker starts with the piece that has its number, and then takes any that is left. */
static void update_pieces(void *context, int worker) {
    struct update *update = context;
    uint64_t all = UINT64_MAX >> (64 - update->piece_count), changed = 0;
    for (uint64_t wanted = (UINT64_C(1) << worker) & all; wanted;) {
        uint64_t claimed = atomic_fetch_or(&update->claimed, wanted);
        if (!(claimed & wanted)) {
            changed |= update_piece(update, (size_t)__builtin_ctzll(wanted)) ? wanted : 0;
            claimed = update->claimed;
        }
        wanted = ~claimed & (claimed + 1) & all;
    }
    if (changed)
        update->changed |= changed;
}

struct extent update_bytes(char *to, const char *from, size_t size, size_t known_bytes) {
    size_t threads = LARGE_THREADS, pieces = MIN(size / LARGE_PIECE_BYTES, MOST_PIECES);
    if (size < LEAST_LARGE_BYTES)
        pieces = threads =
            size < LEAST_SHARED_BYTES ? 1 : MIN(size / LEAST_PIECE_BYTES, MOST_SMALL_THREADS);
    size_t piece = round_up(divide_rounding_up(size, pieces), CACHE_LINE_BYTES);
    struct update update = {.to = to,
                            .from = from,
                            .size = size,
                            .known_bytes = known_bytes,
                            .piece_bytes = piece,
                            .piece_count = divide_rounding_up(size, piece)};
    pool_run((int)threads, update_pieces, &update);
    uint64_t changed = update.changed;
    if (!changed)
        return (struct extent){0, 0};
    return (struct extent){(size_t)__builtin_ctzll(changed) * piece,
                           MIN(size, (size_t)(64 - __builtin_clzll(changed)) * piece)};
}
