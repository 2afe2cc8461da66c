/* A kernel's variants are a list that only grows, so launches walk it with no lock. An entry joins
 * the list before its code exists; the first thread to need the code compiles it under the entry's
 * own lock, while other variants compile beside it. */
#include "runtime/code/variants.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/forks.h"
#include "runtime/code/disk_cache.h"
#include "runtime/statistics.h"
#include "runtime/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void variant_init(struct compiled_variant *entry, const struct kernel *kernel,
                  struct device *device, const struct variant *variant) {
    *entry = (struct compiled_variant){.kernel = kernel, .device = device, .variant = *variant};
    pthread_mutex_init(&entry->compiling, NULL);
}

/* ---- Choosing ---- */

static bool is_subset(const uint64_t *part, const uint64_t *whole, size_t words) {
    uint64_t outside = 0;
    for (size_t i = 0; i < words; i++)
        outside |= part[i] & ~whole[i];
    return !outside;
}

static int count_members(const uint64_t *set, size_t words) {
    int count = 0;
    for (size_t i = 0; i < words; i++)
        count += __builtin_popcountll(set[i]);
    return count;
}

/* No variant can stand in for one of another family. */
static bool same_family(const struct variant *a, const struct variant *b) {
    return memcmp(a->group, b->group, sizeof a->group) == 0 &&
           memcmp(a->local, b->local, sizeof a->local) == 0 && a->short_rows == b->short_rows;
}

static bool assumes_no_more(const struct variant *a, const struct variant *b) {
    return a->wide_buffers >= b->wide_buffers && a->negative_ids >= b->negative_ids &&
           is_subset(b->aliased, a->aliased, COUNT_OF(a->aliased)) &&
           is_subset(a->proved, b->proved, COUNT_OF(a->proved));
}

static int count_assumptions(const struct variant *variant) {
    return count_members(variant->proved, COUNT_OF(variant->proved)) -
           count_members(variant->aliased, COUNT_OF(variant->aliased)) - variant->wide_buffers -
           variant->negative_ids;
}

static struct variant assume_nothing(const struct kernel *kernel, const struct variant *wanted) {
    struct variant variant = *wanted;
    variant.wide_buffers = variant.negative_ids = 1;
    memset(variant.proved, 0, sizeof variant.proved);
    for (size_t i = 0; i < kernel->image.parameter_count; i++)
        if (kernel->image.parameters[i].kind == PARAMETER_BUFFER && !bits_has(variant.local, i))
            bits_add(variant.aliased, i);
    return variant;
}

static struct compiled_variant *first_entry(struct kernel *kernel) {
    return atomic_load_explicit(&kernel->variants, memory_order_acquire);
}

static struct compiled_variant *find_exact(struct kernel *kernel, const struct device *device,
                                           const struct variant *wanted) {
    for (struct compiled_variant *entry = first_entry(kernel); entry; entry = entry->next)
        if (entry->device == device && memcmp(&entry->variant, wanted, sizeof *wanted) == 0)
            return entry;
    return NULL;
}

/* Finds the exact variant or, if its family is full, the closest one that can stand in. */
static struct compiled_variant *find_entry(struct kernel *kernel, const struct device *device,
                                           const struct variant *wanted, bool *full) {
    struct compiled_variant *best = find_exact(kernel, device, wanted);
    if (best)
        return best;
    int family_size = 0;
    for (struct compiled_variant *entry = first_entry(kernel); entry; entry = entry->next) {
        if (entry->device != device || !same_family(&entry->variant, wanted))
            continue;
        family_size++;
        if (assumes_no_more(&entry->variant, wanted) &&
            (!best || count_assumptions(&entry->variant) > count_assumptions(&best->variant)))
            best = entry;
    }
    *full = family_size >= MAX_VARIANTS;
    return *full ? best : NULL;
}

/* Null if there is no memory. */
static struct compiled_variant *add_entry(struct kernel *kernel, struct device *device,
                                          struct variant variant) {
    struct compiled_variant *entry = malloc(sizeof *entry);
    if (entry) {
        variant_init(entry, kernel, device, &variant);
        entry->next = first_entry(kernel);
        atomic_store_explicit(&kernel->variants, entry, memory_order_release);
    }
    return entry;
}

struct compiled_variant *variant_find(struct kernel *kernel, struct device *device,
                                      const struct variant *wanted) {
    bool full;
    struct compiled_variant *entry = find_entry(kernel, device, wanted, &full);
    if (entry)
        return entry;
    lock_take(&kernel->adding_variant);
    entry = find_entry(kernel, device, wanted, &full);
    if (!entry && full)
        log_line("%s has %d variants on %s: the next serves every launch", kernel->image.name,
                 MAX_VARIANTS, device->info.id);
    if (!entry)
        entry = add_entry(kernel, device, full ? assume_nothing(kernel, wanted) : *wanted);
    lock_release(&kernel->adding_variant);
    return entry;
}

/* ---- Compiling ---- */

struct compilation {
    const struct prepared_kernel *kernel;
    const struct compiled_variant *entry;
    struct bytes code;
};

static weft_status compile_in_unit(struct unit *unit, void *context) {
    struct compilation *compilation = context;
    struct device *device = compilation->entry->device;
    const struct variant *variant = &compilation->entry->variant;
    TRY(specialize_kernel(unit, compilation->kernel, variant));
    return device->backend->compile(device, unit, compilation->kernel, variant, &compilation->code);
}

static weft_status load_and_free(struct compiled_variant *entry, struct bytes code) {
    struct executable *executable;
    weft_status status = entry->device->backend->load(entry->device, &code, &executable);
    free(code.data);
    if (status == WEFT_OK)
        atomic_store_explicit(&entry->executable, executable, memory_order_release);
    return status;
}

static void report_variant(const struct compiled_variant *entry, const char *source,
                           int64_t start) {
    const struct variant *variant = &entry->variant;
    if (trace_begin())
        trace_compile(start, entry->device, entry->kernel->image.name, source);
    char group[32] = "any";
    if (variant->group[0])
        snprintf(group, sizeof group, "%d x %d x %d", variant->group[0], variant->group[1],
                 variant->group[2]);
    log_line("%s on %s: %s in %.1f ms (group: %s; claims proved: %d; arrays aliased: %d; offsets: "
             "%d bits; values fixed: %d)",
             entry->kernel->image.name, entry->device->info.id, source,
             (double)(clock_nanoseconds() - start) / 1e6, group,
             count_members(variant->proved, COUNT_OF(variant->proved)),
             count_members(variant->aliased, COUNT_OF(variant->aliased)),
             variant->wide_buffers ? 64 : 32, count_members(&variant->fixed.which, 1));
}

static struct digest cache_key(const struct compiled_variant *entry) {
    return disk_cache_key(entry->kernel->digest, &entry->variant, entry->device->target);
}

/* Specializations come and go with timing, so the statistics leave them out. */
static bool is_counted(const struct compiled_variant *entry) {
    return !entry->variant.fixed.which;
}

static bool load_from_cache(struct compiled_variant *entry) {
    int64_t start = clock_nanoseconds();
    struct bytes cached;
    if (!disk_cache_read(cache_key(entry), &cached) || load_and_free(entry, cached) != WEFT_OK)
        return false;
    statistics.disk_cache_hits += is_counted(entry);
    report_variant(entry, "read from the cache", start);
    return true;
}

static weft_status compile(struct compiled_variant *entry) {
    int64_t start = clock_nanoseconds();
    struct compilation compilation = {.kernel = &entry->kernel->prepared, .entry = entry};
    TRY(unit_run(compile_in_unit, &compilation));
    statistics.compilations += is_counted(entry);
    disk_cache_write(cache_key(entry), &compilation.code);
    TRY(load_and_free(entry, compilation.code));
    report_variant(entry, "compiled", start);
    return WEFT_OK;
}

static weft_status make_code(struct compiled_variant *entry) {
    lock_take(&entry->compiling);
    weft_status status = entry->executable || load_from_cache(entry) ? WEFT_OK : compile(entry);
    lock_release(&entry->compiling);
    return status;
}

weft_status variant_code(struct compiled_variant *entry, struct executable **executable) {
    *executable = atomic_load_explicit(&entry->executable, memory_order_acquire);
    if (*executable)
        return WEFT_OK;
    weft_status status = make_code(entry);
    *executable = entry->executable;
    return status;
}

void variant_load_if_cached(struct compiled_variant *entry) {
    lock_take(&entry->compiling);
    if (!entry->executable)
        load_from_cache(entry);
    lock_release(&entry->compiling);
}

static void make_code_in_background(void *context) {
    struct compiled_variant *entry = context;
    if (make_code(entry) == WEFT_OK)
        return;
    log_line("%s cannot run on %s: %s", entry->kernel->image.name, entry->device->info.id,
             weft_last_error());
    entry->is_refused = true;
}

enum readiness variant_make_later(struct compiled_variant *entry) {
    if (entry->executable)
        return CODE_READY;
    if (entry->is_refused)
        return CODE_REFUSED;
    if (!atomic_exchange(&entry->is_requested, true)) {
        entry->chore = (struct chore){.run = make_code_in_background, .context = entry};
        background_add(&entry->chore);
    }
    return CODE_PENDING;
}

enum readiness variant_request(struct kernel *kernel, struct device *device,
                               const struct variant *wanted) {
    struct compiled_variant *entry = variant_find(kernel, device, wanted);
    return entry ? variant_make_later(entry) : CODE_REFUSED;
}

void variant_release(struct compiled_variant *entry) {
    background_withdraw(&entry->chore);
    if (entry->executable)
        entry->device->backend->unload(entry->device, entry->executable);
    pthread_mutex_destroy(&entry->compiling);
}

void variants_free(struct kernel *kernel) {
    for (struct compiled_variant *entry = first_entry(kernel), *next; entry; entry = next) {
        next = entry->next;
        variant_release(entry);
        free(entry);
    }
}
