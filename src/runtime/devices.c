#include "runtime/devices.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* In the order in which their devices are numbered. */
static const struct backend *const backends[] = {&cpu_backend, &cuda_backend, &opencl_backend};

typedef _Atomic(struct device *) remembered_device;

/* Asks `find` until it first succeeds. */
static weft_status find_once(remembered_device *memory, weft_status (*find)(struct device **),
                             struct device **device) {
    *device = atomic_load_explicit(memory, memory_order_acquire);
    if (*device)
        return WEFT_OK;
    TRY(find(device));
    atomic_store_explicit(memory, *device, memory_order_release);
    return WEFT_OK;
}

static weft_status open_cpu(struct device **device) {
    return cpu_backend.open_device(0, device);
}

/* The policy of `auto`. */
static weft_status choose_automatically(struct device **device) {
    if (cuda_backend.count_devices() == 0 || cuda_backend.open_device(0, device) != WEFT_OK)
        TRY(open_cpu(device));
    log_line("auto chooses %s (%s)", (*device)->info.id, (*device)->info.name);
    return WEFT_OK;
}

/* Reads `kind` or `kind:N`. */
static bool parse_name(const char *name, const char *kind, long *ordinal) {
    size_t length = strlen(kind);
    if (strncmp(name, kind, length) != 0)
        return false;
    char *end = (char *)name + length;
    *ordinal = end[0] == ':' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : 0;
    return *end == '\0';
}

static weft_status open_named(const struct backend *backend, long ordinal, const char *name,
                              struct device **device) {
    int count = backend->count_devices();
    if (count == 0)
        return fail(WEFT_ERROR_DEVICE,
                    "device \"%s\" is absent: this machine has no %s device, or no driver for it",
                    name, backend->name);
    if (ordinal >= count)
        return fail(WEFT_ERROR_DEVICE, "device \"%s\" is absent: the last one is %s:%d", name,
                    backend->name, count - 1);
    return backend->open_device((int)ordinal, device);
}

static weft_status find_named(const char *name, struct device **device) {
    static remembered_device cpu, automatic;
    if (strcmp(name, "cpu") == 0)
        return find_once(&cpu, open_cpu, device);
    if (strcmp(name, "auto") == 0)
        return find_once(&automatic, choose_automatically, device);
    long ordinal;
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        if (parse_name(name, backends[i]->name, &ordinal))
            return open_named(backends[i], ordinal, name, device);
    if (strchr(name, '+'))
        return fail(
            WEFT_ERROR_DEVICE,
            "device \"%s\" is not available: Weft cannot split a launch, so name one device", name);
    return fail(WEFT_ERROR_DEVICE, "unknown device \"%s\": use auto, cpu, cuda[:N] or opencl[:N]",
                name);
}

static weft_status find_default(struct device **device) {
    const char *name = getenv("WEFT_DEVICE");
    if (!name || !*name)
        return find_named("auto", device);
    weft_status status = find_named(name, device);
    return status == WEFT_OK ? status : fail(status, "WEFT_DEVICE: %s", weft_last_error());
}

weft_status device_find(const char *name, struct device **device) {
    static remembered_device by_default;
    return name && *name ? find_named(name, device) : find_once(&by_default, find_default, device);
}

weft_status device_at(int index, struct device **device) {
    int ordinal = index;
    for (size_t i = 0; ordinal >= 0 && i < COUNT_OF(backends); i++) {
        int count = backends[i]->count_devices();
        if (ordinal < count)
            return backends[i]->open_device(ordinal, device);
        ordinal -= count;
    }
    return fail(WEFT_ERROR_DEVICE, "there is no device number %d", index);
}

int weft_device_count(void) {
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        count += backends[i]->count_devices();
    return count;
}

weft_status weft_device_describe(int index, weft_device_info *info) {
    if (!info)
        return fail(WEFT_ERROR_ARGUMENT, "weft_device_describe: the result's address is null");
    struct device *device;
    TRY(device_at(index, &device));
    *info = device->info;
    return WEFT_OK;
}
