#include "runtime/memory/transfers.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "runtime/memory/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* How much is remembered or merged at a time, which takes about a millisecond. */
enum { CONTESTED_SLICE_BYTES = 2 << 20 };

/* ---- Which bytes move ---- */

static bool is_contested(struct byte_use use) {
    return use.may_write && use.others_write && !use.must_write;
}

/* A byte that the kernel may skip goes up too, so that it comes back unchanged. */
static bool needs_upload(struct byte_use use) {
    return (use.may_read || (use.may_write && !use.must_write)) && !is_contested(use);
}

static bool needs_download(struct byte_use use) {
    return use.may_write && !is_contested(use);
}

/* A kernel that stopped early may have missed bytes that it was sure to write. */
static bool needs_download_after_fault(struct byte_use use) {
    return use.may_write && needs_upload(use);
}

static bool needs_download_between_passes(struct byte_use use) {
    return needs_download(use) && use.others_read;
}

static bool needs_upload_between_passes(struct byte_use use) {
    return needs_upload(use) && use.others_write;
}

static bool is_entangled(struct byte_use use) {
    return (use.may_write && use.others_read) ||
           ((use.may_read || use.may_write) && use.others_write);
}

/* ---- Moving a run of bytes ---- */

typedef weft_status run_mover(struct transfers *, size_t region, struct extent run);

static struct host_array host_of(const struct transfers *transfers, size_t region) {
    return transfers->regions.items[region].arrays[0]->host;
}

static weft_status upload(struct transfers *transfers, size_t region, struct extent run) {
    return host_copy(transfers->queue, UPLOAD, host_of(transfers, region),
                     transfers->mirrors[region].base, run);
}

static weft_status download(struct transfers *transfers, size_t region, struct extent run) {
    return host_copy(transfers->queue, DOWNLOAD, host_of(transfers, region),
                     transfers->mirrors[region].base, run);
}

static weft_status remember_and_upload(struct transfers *transfers, size_t region,
                                       struct extent run) {
    struct mirror *mirror = &transfers->mirrors[region];
    if (!mirror->sent)
        mirror->sent = malloc(transfers->regions.items[region].size);
    if (!mirror->sent)
        return fail_out_of_memory();
    for (uint64_t at = run.begin; at < run.end; at += CONTESTED_SLICE_BYTES) {
        char *host;
        TRY(host_acquire(host_of(transfers, region), &host));
        memcpy(mirror->sent + at, host + at, MIN(run.end - at, CONTESTED_SLICE_BYTES));
        host_release(host_of(transfers, region), host, false);
    }
    return host_copy(transfers->queue, UPLOAD, (struct host_array){NULL, mirror->sent},
                     mirror->base, run);
}

static weft_status merge_slice(struct transfers *transfers, size_t region, uint64_t at,
                               uint64_t size, char *result) {
    const struct mirror *mirror = &transfers->mirrors[region];
    char *host;
    TRY(host_copy(transfers->queue, DOWNLOAD, (struct host_array){NULL, result}, mirror->base + at,
                  (struct extent){0, size}));
    TRY(host_acquire(host_of(transfers, region), &host));
    merge_changes(host + at, result, mirror->sent + at, size,
                  transfers->regions.items[region].store_unit);
    host_release(host_of(transfers, region), host, true);
    return WEFT_OK;
}

static weft_status merge(struct transfers *transfers, size_t region, struct extent run) {
    char *result = malloc(MIN(run.end - run.begin, CONTESTED_SLICE_BYTES));
    weft_status status = result ? WEFT_OK : fail_out_of_memory();
    for (uint64_t at = run.begin; status == WEFT_OK && at < run.end; at += CONTESTED_SLICE_BYTES)
        status =
            merge_slice(transfers, region, at, MIN(run.end - at, CONTESTED_SLICE_BYTES), result);
    free(result);
    return status;
}

static const char *name_of(const struct transfers *transfers, const struct region *region) {
    return transfers->plan->request->kernel->image.parameters[region->arrays[0]->parameter].name;
}

static weft_status move_runs(struct transfers *transfers, byte_rule *rule, run_mover *move,
                             const char *verb) {
    const struct regions *regions = &transfers->regions;
    for (size_t i = 0; i < regions->count; i++)
        for (struct extent run = {0, 0}; next_run(regions, &regions->items[i], rule, &run);) {
            log_line("%s %s bytes %" PRIu64 " to %" PRIu64 " of %s",
                     transfers->plan->request->kernel->image.name, verb, run.begin, run.end,
                     name_of(transfers, &regions->items[i]));
            TRY(move(transfers, i, run));
        }
    return WEFT_OK;
}

static weft_status move_up(struct transfers *transfers, byte_rule *rule) {
    TRY(move_runs(transfers, rule, upload, "uploads"));
    return move_runs(transfers, is_contested, remember_and_upload, "uploads");
}

static weft_status move_down(struct transfers *transfers, byte_rule *rule) {
    TRY(move_runs(transfers, rule, download, "downloads"));
    return move_runs(transfers, is_contested, merge, "merges");
}

/* ---- A launch's transfers ---- */

static weft_status add_mirror(struct transfers *transfers, const struct region *region) {
    /* The first array may be less aligned than a later one needs to be. */
    uint64_t padding = region->arrays[0]->place.begin % region->alignment;
    struct block block;
    weft_status status = block_allocate(transfers->queue.device, padding + region->size, &block);
    if (status != WEFT_OK)
        return fail(status, "array '%s': %s", name_of(transfers, region), weft_last_error());
    device_address base = block.address + padding;
    transfers->mirrors[transfers->mirror_count++] = (struct mirror){block, base, NULL};
    for (size_t i = 0; i < region->array_count; i++)
        transfers->plan->slots[region->arrays[i]->slot] =
            base + offset_in(region, region->arrays[i]);
    return WEFT_OK;
}

void transfers_begin(struct transfers *transfers, struct plan *plan, const struct buffer_use *uses,
                     const struct buffer_use *const *others, size_t other_count) {
    transfers->plan = plan;
    transfers->queue.device = NULL;
    transfers->mirror_count = 0;
    transfers->regions.uses = uses;
    transfers->regions.others = others;
    transfers->regions.other_count = other_count;
    find_regions(plan, &transfers->regions);
}

weft_status transfers_send(struct transfers *transfers) {
    struct device_queue queue;
    TRY(queue_open(transfers->plan->device, &queue));
    transfers->queue = queue;
    weft_status status = WEFT_OK;
    for (size_t i = 0; status == WEFT_OK && i < transfers->regions.count; i++)
        status = add_mirror(transfers, &transfers->regions.items[i]);
    if (status == WEFT_OK)
        status = move_up(transfers, needs_upload);
    plan_place_local_arrays(transfers->plan);
    return queue_settle(queue, status);
}

void transfers_expect_delivery(const struct transfers *transfers) {
    const struct regions *regions = &transfers->regions;
    const struct backend *backend = transfers->queue.device->backend;
    for (size_t i = 0; backend->expect_download && i < regions->count; i++)
        for (struct extent run = {0, 0};
             next_run(regions, &regions->items[i], needs_download, &run);)
            backend->expect_download(transfers->queue.queue, transfers->mirrors[i].base + run.begin,
                                     run.end - run.begin);
}

weft_status transfers_deliver(struct transfers *transfers, weft_status outcome) {
    byte_rule *rule = outcome == WEFT_ERROR_FAULT ? needs_download_after_fault : needs_download;
    return queue_settle(transfers->queue, move_down(transfers, rule));
}

weft_status transfers_publish(struct transfers *transfers) {
    return queue_settle(transfers->queue, move_down(transfers, needs_download_between_passes));
}

weft_status transfers_catch_up(struct transfers *transfers) {
    return queue_settle(transfers->queue, move_up(transfers, needs_upload_between_passes));
}

void transfers_end(struct transfers *transfers) {
    if (transfers->queue.device)
        transfers->queue.device->backend->close_queue(transfers->queue.queue);
    transfers->queue.device = NULL;
    while (transfers->mirror_count) {
        const struct mirror *mirror = &transfers->mirrors[--transfers->mirror_count];
        block_free(mirror->block);
        free(mirror->sent);
    }
}

bool transfers_are_entangled(const struct transfers *transfers) {
    return count_bytes(&transfers->regions, is_entangled) > 0;
}

uint64_t transfers_bytes(const struct transfers *transfers) {
    const struct regions *regions = &transfers->regions;
    return count_bytes(regions, needs_upload) + count_bytes(regions, needs_download) +
           2 * count_bytes(regions, is_contested);
}
