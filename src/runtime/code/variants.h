/* Finds or compiles the code that a launch runs. */
#pragma once

#include "base/background.h"
#include "runtime/kernel.h"

/* For one device, group shape and set of local buffers, a kernel gets this many variants and then
 * one that assumes nothing more. */
enum { MAX_VARIANTS = 8 };

struct compiled_variant {
    struct compiled_variant *next; /* in the kernel's list of general variants */
    const struct kernel *kernel;
    struct device *device;
    _Atomic(struct executable *) executable;   /* null until a compilation succeeds */
    _Atomic(struct specializer *) specializer; /* of a general variant: runtime/hot/specializer.h */
    struct variant variant;
    pthread_mutex_t compiling;
    struct chore chore;
    _Atomic bool is_requested, is_refused; /* in the background */
};

/* Gives a general variant, one with no fixed values, that assumes no more than `wanted` does. Takes
 * no lock if it is in the kernel's list already. Null if there is no memory. */
struct compiled_variant *variant_find(struct kernel *kernel, struct device *device,
                                      const struct variant *wanted);

/* Loads or compiles its code, unless that is done. */
weft_status variant_code(struct compiled_variant *entry, struct executable **executable);
void variant_load_if_cached(struct compiled_variant *entry);

enum readiness { CODE_READY, CODE_PENDING, CODE_REFUSED };

/* Says whether variant_code would return at once, and if not has the code made in the background.
 */
enum readiness variant_make_later(struct compiled_variant *entry);
/* The same, for what variant_find gives. */
enum readiness variant_request(struct kernel *kernel, struct device *device,
                               const struct variant *wanted);

/* For a variant that is kept outside the kernel's list. */
void variant_init(struct compiled_variant *entry, const struct kernel *kernel,
                  struct device *device, const struct variant *variant);
void variant_release(struct compiled_variant *entry);

void variants_free(struct kernel *kernel);
