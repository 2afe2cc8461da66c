#include "backend/cpu/tallies.h"

#include "backend/cpu/task.h"
#include "base/numbers.h"

static uint64_t cells_in(const struct tally *tally, const uint64_t *slots) {
    return slots[tally->slot + 1] * tally->element_size / tally->cell_size;
}

static uint64_t bytes_in(const struct tally *tally, const uint64_t *slots) {
    return round_up(cells_in(tally, slots) * tally->cell_size, SCRATCH_ALIGNMENT);
}

uint64_t tally_bytes(const struct tallies *tallies, const uint64_t *slots) {
    uint64_t bytes = 0;
    for (size_t t = 0; t < tallies->count; t++)
        bytes += bytes_in(&tallies->items[t], slots);
    return bytes;
}

/* Sign extension keeps both the signed and the unsigned order of 32-bit values. */
static int64_t combine(enum atomic_operation operation, int64_t a, int64_t b) {
    switch (operation) {
    case ATOMIC_MIN: return MIN(a, b);
    case ATOMIC_MAX: return MAX(a, b);
    case ATOMIC_UNSIGNED_MIN: return (int64_t)MIN((uint64_t)a, (uint64_t)b);
    case ATOMIC_UNSIGNED_MAX: return (int64_t)MAX((uint64_t)a, (uint64_t)b);
    case ATOMIC_AND: return a & b;
    case ATOMIC_OR: return a | b;
    case ATOMIC_XOR: return a ^ b;
    default: return (int64_t)((uint64_t)a + (uint64_t)b);
    }
}

#define DEFINE_CELLS(type)                                                                         \
    static void fill_##type(enum atomic_operation operation, type *copy, uint64_t count) {         \
        type identity = (type)atomic_identity(operation, sizeof(type));                            \
        for (uint64_t i = 0; i < count; i++)                                                       \
            copy[i] = identity;                                                                    \
    }                                                                                              \
    static void fold_##type(enum atomic_operation operation, const type *copy,                     \
                            _Atomic type *shared, uint64_t first, uint64_t end) {                  \
        type identity = (type)atomic_identity(operation, sizeof(type));                            \
        for (uint64_t i = first; i < end; i++) {                                                   \
            if (copy[i] == identity)                                                               \
                continue;                                                                          \
            if (operation == ATOMIC_ADD) {                                                         \
                atomic_fetch_add(&shared[i], copy[i]);                                             \
                continue;                                                                          \
            }                                                                                      \
            type old = atomic_load(&shared[i]);                                                    \
            while (!atomic_compare_exchange_weak(&shared[i], &old,                                 \
                                                 (type)combine(operation, old, copy[i])))          \
                continue;                                                                          \
        }                                                                                          \
    }
DEFINE_CELLS(int32_t)
DEFINE_CELLS(int64_t)

void open_tallies(const struct tallies *tallies, uint64_t *slots, char *memory) {
    for (const struct tally *tally = tallies->items; tally < tallies->items + tallies->count;
         tally++) {
        if (tally->cell_size == sizeof(int32_t))
            fill_int32_t(tally->operation, (void *)memory, cells_in(tally, slots));
        else
            fill_int64_t(tally->operation, (void *)memory, cells_in(tally, slots));
        if (slots[tally->slot]) /* a kernel may test for null */
            slots[tally->slot] = (uint64_t)memory;
        memory += bytes_in(tally, slots);
    }
}

static void fold_cells(const struct tally *tally, const void *copy, void *shared, uint64_t first,
                       uint64_t end) {
    if (tally->cell_size == sizeof(int32_t))
        fold_int32_t(tally->operation, copy, shared, first, end);
    else
        fold_int64_t(tally->operation, copy, shared, first, end);
}

void fold_tallies(const struct tallies *tallies, const uint64_t *copy_slots, const uint64_t *slots,
                  int thread, int threads) {
    for (const struct tally *tally = tallies->items; tally < tallies->items + tallies->count;
         tally++) {
        void *copy = (void *)copy_slots[tally->slot], *shared = (void *)slots[tally->slot];
        uint64_t count = cells_in(tally, slots), first = count * thread / threads;
        fold_cells(tally, copy, shared, first, count);
        fold_cells(tally, copy, shared, 0, first);
    }
}
