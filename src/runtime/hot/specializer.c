#include "runtime/hot/specializer.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/forks.h"
#include "runtime/code/disk_cache.h"
#include "runtime/code/variants.h"
#include "runtime/hot/stability.h"

#include <stdlib.h>
#include <string.h>

enum {
    HOT_NANOSECONDS = 10000000,
    /* An OpenCL driver for a CPU does most of its compiling in the first launch, which waits. */
    SLOW_DRIVER_HOT_NANOSECONDS = 500000000,
    THOROUGH_TIME = 4,          /* times those, for a compilation that may take ten times as long */
    OVERTAKING_TIME = 10,       /* times those, for getting hot and then compiling */
    SAMPLE_NANOSECONDS = 50000, /* one short launch is timed in about this long */
};

enum policy { WHEN_HOT, ALWAYS, NEVER };

struct specialization {
    struct compiled_variant code;
    _Atomic bool may_be_cached; /* an earlier process listed it, and no launch has looked yet */
};

struct specializer {
    struct compiled_variant *general;
    enum policy policy;
    _Atomic size_t count, limit; /* the list only grows, so launches read it with no lock */
    _Atomic float untimed_work;  /* that may still run before the next sample */
    _Atomic float pace;          /* nanoseconds for an item in the latest sample, or 0 */
    pthread_mutex_t lock;        /* for adding to the list, and for what follows */
    bool is_sampling;
    int64_t nanoseconds; /* of all the launches */
    struct stability stability;
    struct specialization list[2 * MAX_SPECIALIZATIONS];
};

static const struct steering *steering_of(const struct plan *plan) {
    return &plan->request->kernel->prepared.steering;
}

static bool may_be_thorough(const struct plan *plan) {
    const struct backend *backend = plan->device->backend;
    const struct prepared_kernel *kernel = &plan->request->kernel->prepared;
    return !kernel->traits.has_fast_math && backend->gains_from_thoroughness &&
           backend->gains_from_thoroughness(kernel, &plan->variant);
}

static struct fixed_values all_values(const struct plan *plan) {
    const struct steering *steering = steering_of(plan);
    struct fixed_values all = {.which = (UINT64_C(1) << steering->count) - 1,
                               .is_thorough = may_be_thorough(plan)};
    for (unsigned i = 0; i < steering->count; i++)
        all.values[i] = steering_value(steering, i, plan->slots, &plan->launch.geometry);
    return all;
}

/* ---- The list ---- */

static struct specialization *append(struct specializer *specializer,
                                     const struct fixed_values *fixed) {
    const struct compiled_variant *general = specializer->general;
    struct specialization *added = &specializer->list[specializer->count];
    struct variant variant = general->variant;
    variant.fixed = *fixed;
    variant_init(&added->code, general->kernel, general->device, &variant);
    specializer->count++;
    return added;
}

static struct digest list_key(const struct compiled_variant *general) {
    struct digest key =
        disk_cache_key(general->kernel->digest, &general->variant, general->device->target);
    return digest_of(&key, sizeof key);
}

static void read_list(struct specializer *specializer) {
    struct bytes stored;
    if (!disk_cache_read(list_key(specializer->general), &stored))
        return;
    const struct fixed_values *list = (const struct fixed_values *)stored.data;
    for (size_t i = 0; i < MIN(stored.size / sizeof *list, MAX_SPECIALIZATIONS); i++)
        append(specializer, &list[i])->may_be_cached = true;
    free(stored.data);
}

static void write_list(const struct specializer *specializer) {
    struct fixed_values newest[MAX_SPECIALIZATIONS];
    size_t count = MIN(specializer->count, MAX_SPECIALIZATIONS);
    for (size_t i = 0; i < count; i++)
        newest[i] = specializer->list[specializer->count - count + i].code.variant.fixed;
    disk_cache_write(list_key(specializer->general),
                     &(struct bytes){(uint8_t *)newest, count * sizeof *newest});
}

/* Under the lock. Null if the list is full. */
static struct compiled_variant *find_or_add(struct specializer *specializer,
                                            const struct fixed_values *fixed) {
    for (size_t i = 0; i < specializer->count; i++)
        if (memcmp(&specializer->list[i].code.variant.fixed, fixed, sizeof *fixed) == 0)
            return &specializer->list[i].code;
    if (specializer->count == specializer->limit)
        return NULL;
    struct specialization *added = append(specializer, fixed);
    write_list(specializer);
    return &added->code;
}

/* ---- Making and freeing ---- */

static enum policy read_policy(void) {
    const char *setting = getenv("WEFT_SPECIALIZE");
    if (setting && strcmp(setting, "always") == 0)
        return ALWAYS;
    return setting && strcmp(setting, "never") == 0 ? NEVER : WHEN_HOT;
}

static void specializer_free(struct specializer *specializer) {
    for (size_t i = 0; i < specializer->count; i++)
        variant_release(&specializer->list[i].code);
    pthread_mutex_destroy(&specializer->lock);
    free(specializer);
}

/* Null if there is no memory. */
static struct specializer *specializer_of(struct compiled_variant *general) {
    struct specializer *present = atomic_load_explicit(&general->specializer, memory_order_acquire);
    struct specializer *made = present ? NULL : calloc(1, sizeof *made);
    if (!made)
        return present;
    const struct device *device = general->device;
    bool has_slow_driver = !device->info.is_gpu && !device->backend->shares_host_memory;
    made->general = general;
    made->policy = read_policy();
    made->stability.count = general->kernel->prepared.steering.count;
    made->stability.hot_nanoseconds =
        has_slow_driver ? SLOW_DRIVER_HOT_NANOSECONDS : HOT_NANOSECONDS;
    pthread_mutex_init(&made->lock, NULL);
    if (made->policy != NEVER)
        read_list(made);
    made->limit = made->count + MAX_SPECIALIZATIONS;
    if (atomic_compare_exchange_strong(&general->specializer, &present, made))
        return made;
    specializer_free(made);
    return present;
}

void specializers_free(struct kernel *kernel) {
    for (struct compiled_variant *general = kernel->variants; general; general = general->next)
        if (general->specializer)
            specializer_free(general->specializer);
}

/* ---- Choosing ---- */

static bool suits(const struct fixed_values *fixed, const struct plan *plan) {
    for (uint64_t rest = fixed->which; rest; rest &= rest - 1) {
        unsigned i = (unsigned)__builtin_ctzll(rest);
        if (fixed->values[i] !=
            steering_value(steering_of(plan), i, plan->slots, &plan->launch.geometry))
            return false;
    }
    return true;
}

static unsigned count_fixed(const struct compiled_variant *code) {
    const struct fixed_values *fixed = &code->variant.fixed;
    return (unsigned)(__builtin_popcountll(fixed->which) + fixed->is_thorough);
}

static struct compiled_variant *best_at_hand(struct specializer *specializer,
                                             const struct plan *plan) {
    struct compiled_variant *best = specializer->general;
    for (size_t i = specializer->count; i-- > 0;) {
        struct specialization *candidate = &specializer->list[i];
        if (!suits(&candidate->code.variant.fixed, plan) ||
            (best != specializer->general && count_fixed(&candidate->code) <= count_fixed(best)))
            continue;
        if (candidate->may_be_cached && atomic_exchange(&candidate->may_be_cached, false))
            variant_load_if_cached(&candidate->code);
        if (candidate->code.executable)
            best = &candidate->code;
    }
    return best;
}

static struct compiled_variant *choose(struct specializer *specializer, struct plan *plan) {
    struct compiled_variant *code = NULL;
    if (specializer->policy == ALWAYS) {
        struct fixed_values all = all_values(plan);
        lock_take(&specializer->lock);
        code = find_or_add(specializer, &all);
        lock_release(&specializer->lock);
    } else if (specializer->policy == WHEN_HOT) {
        code = best_at_hand(specializer, plan);
        if (count_fixed(code) < steering_of(plan)->count + may_be_thorough(plan))
            plan->specializer = specializer;
    }
    return code ? code : specializer->general;
}

weft_status choose_code(struct plan *plan) {
    struct compiled_variant *code =
        variant_find(plan->request->kernel, plan->device, &plan->variant);
    if (!code)
        return fail_out_of_memory();
    bool may_improve = steering_of(plan)->count || may_be_thorough(plan);
    struct specializer *specializer = may_improve ? specializer_of(code) : NULL;
    plan->specializer = NULL;
    return variant_code(specializer ? choose(specializer, plan) : code, &plan->launch.executable);
}

/* ---- Learning ---- */

bool specializer_wants_time(const struct plan *plan) {
    _Atomic float *untimed = &plan->specializer->untimed_work;
    float left = atomic_load_explicit(untimed, memory_order_relaxed) - plan_work(plan);
    atomic_store_explicit(untimed, left, memory_order_relaxed);
    return left <= 0;
}

void specializer_note(const struct plan *plan, int64_t nanoseconds, bool is_new_launch) {
    struct specializer *specializer = plan->specializer;
    if (!lock_try(&specializer->lock))
        return; /* another thread's sample will do */
    int64_t unseen = specializer->is_sampling ? SAMPLE_NANOSECONDS : 0;
    float pace = (float)(nanoseconds + 1) / plan_work(plan);
    specializer->pace = pace;
    specializer->is_sampling = nanoseconds < SAMPLE_NANOSECONDS / 2;
    specializer->untimed_work = specializer->is_sampling ? (float)SAMPLE_NANOSECONDS / pace : 0;

    struct stability *stability = &specializer->stability;
    struct fixed_values all = all_values(plan), stable = {0};
    specializer->nanoseconds += nanoseconds + unseen;
    if (stability_note(stability, all.values, nanoseconds + unseen, is_new_launch)) {
        stable = stability_verdict(stability);
        stable.is_thorough = all.is_thorough &&
                             specializer->nanoseconds >= THOROUGH_TIME * stability->hot_nanoseconds;
    }
    struct compiled_variant *wanted =
        stable.which || stable.is_thorough ? find_or_add(specializer, &stable) : NULL;
    lock_release(&specializer->lock);
    if (wanted)
        variant_make_later(wanted);
}

bool specializer_may_overtake(const struct plan *plan, float work) {
    const struct specializer *specializer = plan->specializer;
    float pace = specializer->pace;
    return specializer->count < specializer->limit &&
           (pace == 0 ||
            pace * work > (float)(OVERTAKING_TIME * specializer->stability.hot_nanoseconds));
}
