#include "runtime/auto/candidates.h"

#include "base/log.h"
#include "runtime/split/split.h"

#include <string.h>

static bool has_uuid(const struct device *device) {
    static const uint8_t UNKNOWN[sizeof device->uuid];
    return memcmp(device->uuid, UNKNOWN, sizeof UNKNOWN) != 0;
}

bool same_card(const struct device *a, const struct device *b) {
    if (has_uuid(a) && has_uuid(b))
        return memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0;
    return a->backend != b->backend && strcmp(a->info.name, b->info.name) == 0;
}

static bool is_new_gpu(const struct device *device, struct device *const *known, size_t count) {
    if (!device->info.is_gpu) {
        log_line("auto passes over %s, which is not a GPU", device->info.id);
        return false;
    }
    for (size_t i = CPU_OPTION + 1; i < count; i++)
        if (same_card(device, known[i])) {
            log_line("auto passes over %s, which is the same card as %s", device->info.id,
                     known[i]->info.id);
            return false;
        }
    return true;
}

static void search(void *context) {
    struct candidates *candidates = context;
    struct device **devices = candidates->devices;
    size_t count = 1;
    for (size_t b = 0; b < candidates->backend_count; b++) {
        const struct backend *backend = candidates->backends[b];
        for (int i = 0; count < MAX_MEMBERS && i < backend->count_devices(); i++) {
            struct device *device;
            if (backend->open_device(i, &device) == WEFT_OK && is_new_gpu(device, devices, count))
                devices[count++] = device;
        }
    }
    log_line("auto has found %zu GPUs", count - 1);
    if (count > 1 && split_find(devices[CPU_OPTION], devices, NULL, count, candidates->clock,
                                &devices[count]) == WEFT_OK)
        count++;
    atomic_store_explicit(&candidates->count, count, memory_order_release);
}

void candidates_encourage(struct candidates *candidates, int64_t nanoseconds) {
    candidates->savings += nanoseconds;
    if (candidates->savings < SAVINGS_WORTH_A_SEARCH ||
        atomic_exchange(&candidates->is_searching, true))
        return;
    log_line("auto looks for GPUs in the background");
    candidates->search = (struct chore){.run = search, .context = candidates};
    background_add(&candidates->search);
}
