#include "runtime/devices.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/forks.h"
#include "base/os/machine.h"
#include "base/os/threads.h"
#include "base/settings.h"
#include "runtime/auto/auto.h"
#include "runtime/split/split.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* In the order in which their devices are numbered, and preferred by `auto`. */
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

static weft_status find_cpu(struct device **device) {
    static remembered_device cpu;
    return find_once(&cpu, open_cpu, device);
}

static struct automatic automatic;
static _Atomic bool has_found_separate_device;

static void forget_lost_gpus(void) {
    if (drivers_are_lost)
        automatic_forget_gpus(&automatic);
}

bool is_lost(const struct backend *backend) {
    return drivers_are_lost && !backend->shares_host_memory;
}

weft_status check_not_lost(const struct backend *backend) {
    if (!is_lost(backend))
        return WEFT_OK;
    return fail(WEFT_ERROR_DEVICE,
                "%s cannot be used in a process that was forked after a GPU's driver started: fork "
                "before the first use of a GPU, or exec",
                backend->name);
}

static int count_devices(const struct backend *backend) {
    return is_lost(backend) ? 0 : backend->count_devices();
}

static void start_automatic(void) {
    struct device *cpu;
    if (find_cpu(&cpu) != WEFT_OK)
        return;
    bool has_gpu = !drivers_are_lost && machine_has_gpu();
    if (!has_gpu)
        log_line("auto chooses cpu: this machine has no GPU");
    automatic_start(&automatic, cpu, backends + 1, has_gpu ? COUNT_OF(backends) - 1 : 0,
                    clock_nanoseconds);
    on_fork_in_child(forget_lost_gpus);
}

static weft_status open_automatic(struct device **device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TRY(find_cpu(device));
    pthread_once(&once, start_automatic);
    *device = &automatic.composite.device;
    return WEFT_OK;
}

static weft_status open_numbered(const struct backend *backend, int ordinal,
                                 struct device **device) {
    if (!backend->shares_host_memory && !has_found_separate_device)
        has_found_separate_device = true;
    return backend->open_device(ordinal, device);
}

/* Reads decimal digits, if `*text` starts with `mark` and one. */
static bool parse_number(const char **text, char mark, long *number) {
    if ((*text)[0] != mark || !isdigit((unsigned char)(*text)[1]))
        return false;
    char *end;
    *number = strtol(*text + 1, &end, 10);
    *text = end;
    return true;
}

/* One device of a name: `kind[:ordinal][=weight]`. */
struct term {
    const struct backend *backend;
    long ordinal, weight;
    bool has_weight;
    const char *text;
    int length; /* without the weight */
};

static bool parse_term(const char **text, struct term *term) {
    *term = (struct term){.text = *text};
    size_t length = strcspn(*text, ":=+");
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        if (strlen(backends[i]->name) == length && strncmp(*text, backends[i]->name, length) == 0)
            term->backend = backends[i];
    *text += length;
    parse_number(text, ':', &term->ordinal);
    term->length = (int)(*text - term->text);
    term->has_weight = parse_number(text, '=', &term->weight);
    return term->backend && term->weight <= UINT32_MAX && (**text == '+' || **text == '\0');
}

static weft_status parse_terms(const char *name, struct term *terms, size_t *count) {
    const char *text = name;
    *count = 0;
    do {
        if (*count == MAX_MEMBERS)
            return fail(WEFT_ERROR_DEVICE, "device \"%s\" joins more than %d devices", name,
                        MAX_MEMBERS);
        if (!parse_term(&text, &terms[(*count)++]))
            return fail(WEFT_ERROR_DEVICE,
                        "unknown device \"%s\": use auto, cpu, cuda[:N], opencl[:N], or several "
                        "devices joined by +",
                        name);
    } while (*text++);

    long total = 0;
    for (const struct term *term = terms; term < terms + *count; term++) {
        total += term->weight;
        if (term->has_weight != terms->has_weight)
            return fail(WEFT_ERROR_DEVICE, "device \"%s\" gives weights to only some devices",
                        name);
        for (const struct term *other = terms; other < term; other++)
            if (other->backend == term->backend && other->ordinal == term->ordinal)
                return fail(WEFT_ERROR_DEVICE, "device \"%s\" names %.*s twice", name, term->length,
                            term->text);
    }
    if (terms->has_weight && !total)
        return fail(WEFT_ERROR_DEVICE, "device \"%s\" has no weight above 0", name);
    return WEFT_OK;
}

static weft_status open_term(const struct term *term, struct device **device) {
    const struct backend *backend = term->backend;
    TRY(check_not_lost(backend));
    int count = count_devices(backend);
    if (count == 0)
        return fail(WEFT_ERROR_DEVICE,
                    "device \"%.*s\" is absent: this machine has no %s device, or no driver for it",
                    term->length, term->text, backend->name);
    if (term->ordinal >= count)
        return fail(WEFT_ERROR_DEVICE, "device \"%.*s\" is absent: the last one is %s:%d",
                    term->length, term->text, backend->name, count - 1);
    return open_numbered(backend, (int)term->ordinal, device);
}

static weft_status find_named(const char *name, struct device **device) {
    static remembered_device remembered_automatic;
    if (strcmp(name, "cpu") == 0)
        return find_cpu(device);
    if (strcmp(name, "auto") == 0)
        return find_once(&remembered_automatic, open_automatic, device);

    struct term terms[MAX_MEMBERS];
    struct device *members[MAX_MEMBERS], *cpu;
    uint32_t weights[MAX_MEMBERS];
    size_t count;
    TRY(parse_terms(name, terms, &count));
    if (count == 1)
        return open_term(terms, device);
    for (size_t i = 0; i < count; i++) {
        TRY(open_term(&terms[i], &members[i]));
        weights[i] = (uint32_t)terms[i].weight;
    }
    TRY(find_cpu(&cpu));
    return split_find(cpu, members, terms->has_weight ? weights : NULL, count, clock_nanoseconds,
                      device);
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
    static _Atomic bool has_checked_settings;
    if (!has_checked_settings) {
        TRY(check_settings());
        has_checked_settings = true;
    }
    return name && *name ? find_named(name, device) : find_once(&by_default, find_default, device);
}

bool automatic_has_gpus(int64_t nanoseconds) {
    struct device *device;
    if (device_find("auto", &device) != WEFT_OK)
        return false;
    if (!automatic.candidates.count)
        candidates_encourage(&automatic.candidates, nanoseconds);
    return automatic.candidates.count > 1;
}

bool launches_stay_on_cpu(void) {
    struct device *device;
    if (device_find(NULL, &device) != WEFT_OK)
        return false;
    if (device != &automatic.composite.device)
        return device->backend == &cpu_backend;
    return !automatic.candidates.backend_count && !has_found_separate_device;
}

weft_status device_at(int index, struct device **device) {
    int ordinal = index;
    for (size_t i = 0; ordinal >= 0 && i < COUNT_OF(backends); i++) {
        int count = count_devices(backends[i]);
        if (ordinal < count)
            return open_numbered(backends[i], ordinal, device);
        ordinal -= count;
    }
    return fail(WEFT_ERROR_DEVICE, "there is no device number %d", index);
}

int weft_device_count(void) {
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        count += count_devices(backends[i]);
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
