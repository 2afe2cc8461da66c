#include "runtime/history.h"

#include "base/numbers.h"
#include "runtime/plan.h"

#include <math.h>
#include <stdlib.h>

static uint32_t bit_length(uint64_t number) {
    return 64 - (uint32_t)__builtin_clzll(number | 1);
}

/* Tells launches apart by half a doubling of items, a doubling of passes, or two of the bytes in
 * host arrays. */
static uint32_t size_class_of(const struct plan *plan) {
    uint64_t items = (uint64_t)box_items(&plan->launch.box), host_bytes = 0;
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++)
        host_bytes += a->buffer ? 0 : a->place.end - a->place.begin;
    /* The classes part at 5/4 and 7/4 of a power of two, well away from the usual sizes. */
    uint32_t length = bit_length(items);
    uint64_t quarters = length > 3 ? items >> (length - 3) : items << (3 - length);
    uint32_t half_doublings = 2 * length + (uint32_t)(quarters - 3) / 2;
    return half_doublings | bit_length((uint64_t)plan->launch.pass_count) << 8 |
           bit_length(host_bytes) / 2 << 16;
}

struct record *history_find(const struct plan *plan, const void *owner, size_t bytes) {
    uint32_t size_class = size_class_of(plan);
    _Atomic(struct record *) *chain =
        &plan->request->kernel->history.chains[size_class % HISTORY_CHAINS];
    struct record *first = atomic_load_explicit(chain, memory_order_acquire);
    for (struct record *record = first; record; record = record->next)
        if (record->size_class == size_class && record->owner == owner)
            return record;

    /* If two threads add the same record at once, the later hides the earlier. */
    struct record *added = calloc(1, bytes);
    if (!added)
        return NULL;
    *added = (struct record){
        .next = first, .owner = owner, .size_class = size_class, .work = plan_work(plan)};
    pthread_mutex_init(&added->lock, NULL);
    while (!atomic_compare_exchange_weak(chain, &added->next, added))
        continue;
    return added;
}

struct record *history_nearest(const struct plan *plan, const struct record *record) {
    struct record *nearest = NULL;
    float least = INFINITY;
    for (size_t i = 0; i < HISTORY_CHAINS; i++)
        for (struct record *r = plan->request->kernel->history.chains[i]; r; r = r->next) {
            float ratio = MAX(r->work / record->work, record->work / r->work);
            if (r != record && r->owner == record->owner && ratio < least) {
                least = ratio;
                nearest = r;
            }
        }
    return nearest;
}

void history_free(struct history *history) {
    for (size_t i = 0; i < HISTORY_CHAINS; i++)
        for (struct record *record = history->chains[i], *next; record; record = next) {
            next = record->next;
            pthread_mutex_destroy(&record->lock);
            free(record);
        }
}
