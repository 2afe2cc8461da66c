#include "runtime/memory/regions.h"

#include "base/numbers.h"

#include <stdlib.h>

static int compare_arrays(const void *left, const void *right) {
    const struct place *a = &(*(const struct bound_array *const *)left)->place;
    const struct place *b = &(*(const struct bound_array *const *)right)->place;
    if (a->owner != b->owner)
        return (uintptr_t)a->owner < (uintptr_t)b->owner ? -1 : 1;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* The region that starts with the first of these sorted arrays. */
static struct region make_region(const struct kernel *kernel,
                                 const struct bound_array *const *arrays, size_t count) {
    struct region region = {.arrays = arrays, .alignment = 1, .store_unit = MAX_STORE_UNIT};
    struct place place = arrays[0]->place;
    for (; region.array_count < count; region.array_count++) {
        const struct bound_array *array = arrays[region.array_count];
        if (array->place.owner != place.owner || array->place.begin > place.end)
            break;
        place.end = MAX(place.end, array->place.end);
        region.alignment =
            MAX(region.alignment, kernel->image.parameters[array->parameter].alignment);
        if (array->written)
            region.store_unit =
                MIN(region.store_unit, kernel->prepared.traits.store_unit[array->parameter]);
    }
    region.size = place.end - place.begin;
    return region;
}

void find_regions(const struct plan *plan, struct regions *regions) {
    size_t count = 0;
    for (size_t i = 0; i < plan->array_count; i++)
        if (plan->arrays[i].on_host)
            regions->arrays[count++] = &plan->arrays[i];
    qsort((void *)regions->arrays, count, sizeof(const struct bound_array *), compare_arrays);
    regions->count = 0;
    for (size_t first = 0; first < count; first += regions->items[regions->count++].array_count)
        regions->items[regions->count] =
            make_region(plan->request->kernel, &regions->arrays[first], count - first);
}

/* Whether `extent`, moved up by `shift`, holds `position`. Lowers `next` to where that changes. */
static bool covers(struct extent extent, uint64_t shift, uint64_t position, uint64_t *next) {
    if (extent.begin >= extent.end || position >= shift + extent.end)
        return false;
    bool inside = position >= shift + extent.begin;
    *next = MIN(*next, shift + (inside ? extent.end : extent.begin));
    return inside;
}

/* The use of every byte from `position` up to `next`. */
static struct byte_use use_at(const struct regions *regions, const struct region *region,
                              uint64_t position, uint64_t *next) {
    struct byte_use use = {0};
    *next = region->size;
    for (size_t i = 0; i < region->array_count; i++) {
        size_t parameter = region->arrays[i]->parameter;
        uint64_t shift = offset_in(region, region->arrays[i]);
        const struct buffer_use *own = &regions->uses[parameter];
        use.may_read |= covers(own->may_read, shift, position, next);
        use.may_write |= covers(own->may_write, shift, position, next);
        use.must_write |= covers(own->must_write, shift, position, next);
        for (size_t o = 0; o < regions->other_count; o++) {
            const struct buffer_use *other = &regions->others[o][parameter];
            use.others_read |= covers(other->may_read, shift, position, next);
            use.others_write |= covers(other->may_write, shift, position, next);
        }
    }
    return use;
}

/* The first position, from `position` on, at which `rule` does not give `answer`. */
static uint64_t skip_while(const struct regions *regions, const struct region *region,
                           uint64_t position, byte_rule *rule, bool answer) {
    uint64_t next;
    while (position < region->size && rule(use_at(regions, region, position, &next)) == answer)
        position = next;
    return position;
}

bool next_run(const struct regions *regions, const struct region *region, byte_rule *rule,
              struct extent *run) {
    run->begin = skip_while(regions, region, run->end, rule, false);
    run->end = skip_while(regions, region, run->begin, rule, true);
    return run->begin < run->end;
}

uint64_t count_bytes(const struct regions *regions, byte_rule *rule) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < regions->count; i++)
        for (struct extent run = {0, 0}; next_run(regions, &regions->items[i], rule, &run);)
            bytes += run.end - run.begin;
    return bytes;
}
