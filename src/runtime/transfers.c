/* Implicit transfers to and from a device with separate memory.
 *
 * Host arrays that overlap or touch form a region, which has one block on the device, so that the
 * kernel sees them related as they are on the host. Each byte of a region is moved, or not, by what
 * the footprints of all its arrays say about that byte. */
#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "runtime/device_memory.h"
#include "runtime/execute.h"

#include <inttypes.h>
#include <stdlib.h>

struct member {
    const struct bound_array *array;
    struct buffer_use use;
};

struct region {
    const struct member *members; /* in order of address */
    size_t member_count;
    uint64_t size;
    struct block block;
    device_address base; /* of the first member */
};

struct transfers {
    const struct plan *plan;
    struct device_queue queue;
    size_t member_count, region_count;
    struct member members[MAX_PARAMETERS];
    struct region regions[MAX_PARAMETERS];
};

/* ---- Which bytes move ---- */

struct byte_use {
    bool may_read, may_write, must_write;
};

typedef bool byte_rule(struct byte_use);

/* A byte that the kernel may skip goes up too, so that it comes back unchanged. */
static bool needs_upload(struct byte_use use) {
    return use.may_read || (use.may_write && !use.must_write);
}

static bool needs_download(struct byte_use use) {
    return use.may_write;
}

/* A kernel that stopped early may have missed bytes that it was sure to write. */
static bool needs_download_after_fault(struct byte_use use) {
    return use.may_write && needs_upload(use);
}

/* Whether `extent`, moved up by `shift`, holds `position`. Lowers `next` to where that changes. */
static bool covers(struct extent extent, uint64_t shift, uint64_t position, uint64_t *next) {
    if (extent.begin >= extent.end || position >= shift + extent.end)
        return false;
    bool inside = position >= shift + extent.begin;
    *next = MIN(*next, shift + (inside ? extent.end : extent.begin));
    return inside;
}

static uint64_t offset_in(const struct region *region, const struct member *member) {
    return member->array->place.begin - region->members->array->place.begin;
}

/* The use of every byte from `position` up to `next`. */
static struct byte_use use_at(const struct region *region, uint64_t position, uint64_t *next) {
    struct byte_use use = {0};
    *next = region->size;
    for (size_t i = 0; i < region->member_count; i++) {
        const struct member *member = &region->members[i];
        uint64_t shift = offset_in(region, member);
        use.may_read |= covers(member->use.may_read, shift, position, next);
        use.may_write |= covers(member->use.may_write, shift, position, next);
        use.must_write |= covers(member->use.must_write, shift, position, next);
    }
    return use;
}

/* The first position, from `position` on, at which `rule` does not give `answer`. */
static uint64_t skip_while(const struct region *region, uint64_t position, byte_rule *rule,
                           bool answer) {
    uint64_t next;
    while (position < region->size && rule(use_at(region, position, &next)) == answer)
        position = next;
    return position;
}

static weft_status move_bytes(const struct transfers *transfers, enum direction direction,
                              byte_rule *rule) {
    const struct launch_request *request = transfers->plan->request;
    for (size_t i = 0; i < transfers->region_count; i++) {
        const struct region *region = &transfers->regions[i];
        const struct bound_array *first = region->members->array;
        struct extent run = {0, 0};
        while ((run.begin = skip_while(region, run.end, rule, false)) < region->size) {
            run.end = skip_while(region, run.begin, rule, true);
            log_line("%s %s bytes %" PRIu64 " to %" PRIu64 " of %s", request->kernel->image.name,
                     direction == UPLOAD ? "uploads" : "downloads", run.begin, run.end,
                     request->kernel->image.parameters[first->parameter].name);
            TRY(host_copy(transfers->queue, direction,
                          (struct host_array){request->access, first->handle}, region->base, run));
        }
    }
    return WEFT_OK;
}

/* ---- Regions ---- */

static void find_members(struct transfers *transfers, const struct launch *launch) {
    const struct plan *plan = transfers->plan;
    const struct footprint *footprint = plan->request->kernel->prepared.footprint;
    struct footprint_query query = {&launch->geometry, launch->box, launch->pass_count,
                                    plan->slots};
    uint64_t proved[BITS_WORDS(MAX_CLAIMS)];
    struct buffer_use uses[MAX_PARAMETERS];
    footprint_evaluate(footprint, &query, proved, uses);
    transfers->member_count = 0;
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++)
        if (a->on_host)
            transfers->members[transfers->member_count++] = (struct member){a, uses[a->parameter]};
    if (!launch->progress || launch->pass_count == 1)
        return;

    /* Of a launch that may be cancelled, only the first pass is sure to run. */
    query.passes = 1;
    footprint_evaluate(footprint, &query, proved, uses);
    for (size_t i = 0; i < transfers->member_count; i++) {
        struct member *member = &transfers->members[i];
        member->use.must_write = uses[member->array->parameter].must_write;
    }
}

static int compare_members(const void *left, const void *right) {
    const struct place *a = &((const struct member *)left)->array->place;
    const struct place *b = &((const struct member *)right)->array->place;
    if (a->owner != b->owner)
        return (uintptr_t)a->owner < (uintptr_t)b->owner ? -1 : 1;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Makes the region that starts with member `first`. */
static weft_status allocate_region(struct transfers *transfers, size_t first, uint64_t *slots) {
    const struct parameter *parameters = transfers->plan->request->kernel->image.parameters;
    struct region *region = &transfers->regions[transfers->region_count];
    *region = (struct region){.members = &transfers->members[first]};
    struct place place = region->members->array->place;
    uint32_t alignment = 1;
    for (size_t i = first; i < transfers->member_count; i++) {
        const struct bound_array *array = transfers->members[i].array;
        if (array->place.owner != place.owner || array->place.begin > place.end)
            break;
        place.end = MAX(place.end, array->place.end);
        alignment = MAX(alignment, parameters[array->parameter].alignment);
        region->member_count++;
    }
    region->size = place.end - place.begin;

    /* The first member may be less aligned than a later one needs to be. */
    uint64_t padding = place.begin % alignment;
    weft_status status =
        block_allocate(transfers->queue.device, padding + region->size, &region->block);
    if (status != WEFT_OK)
        return fail(status, "array '%s': %s", parameters[region->members->array->parameter].name,
                    weft_last_error());
    transfers->region_count++;
    region->base = region->block.address + padding;
    for (size_t i = 0; i < region->member_count; i++)
        slots[region->members[i].array->slot] =
            region->base + offset_in(region, &region->members[i]);
    return WEFT_OK;
}

static weft_status upload(struct transfers *transfers, uint64_t *slots) {
    qsort(transfers->members, transfers->member_count, sizeof(struct member), compare_members);
    for (size_t first = 0; first < transfers->member_count;
         first += transfers->regions[transfers->region_count - 1].member_count)
        TRY(allocate_region(transfers, first, slots));
    return move_bytes(transfers, UPLOAD, needs_upload);
}

static weft_status download(const struct transfers *transfers, weft_status outcome) {
    if (outcome == WEFT_OK || outcome == WEFT_CANCELLED)
        TRY(move_bytes(transfers, DOWNLOAD, needs_download));
    else if (outcome == WEFT_ERROR_FAULT)
        TRY(move_bytes(transfers, DOWNLOAD, needs_download_after_fault));
    return outcome;
}

weft_status execute_with_transfers(struct plan *plan, struct device_queue queue,
                                   const struct launch *launch, struct fault *fault) {
    struct transfers transfers;
    transfers.plan = plan;
    transfers.queue = queue;
    transfers.region_count = 0;
    find_members(&transfers, launch);
    weft_status status = upload(&transfers, plan->slots);
    if (status == WEFT_OK)
        status = download(&transfers, launch_and_wait(plan, queue, launch, fault));
    else
        status = queue_finish(queue, status, fault);
    for (size_t i = 0; i < transfers.region_count; i++)
        block_free(transfers.regions[i].block);
    return status;
}
