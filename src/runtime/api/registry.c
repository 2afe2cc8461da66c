/* A hash table whose chains only grow, so launches walk them with no lock.
 *
 * Nothing is freed: a program unregisters its kernels as it exits, when other threads may still be
 * launching them. A library that is loaded again gets its earlier kernels back, code and all. */
#include "runtime/api/registry.h"

#include "base/error.h"
#include "base/os/forks.h"

#include <stdlib.h>

enum { BUCKET_BITS = 10 };

struct entry {
    struct entry *next;
    weft_kernel function;
    _Atomic(const void *) image; /* null once unregistered */
    size_t size;
    _Atomic(struct kernel *) kernel; /* null until the first launch */
    pthread_mutex_t preparing;
};

struct known_kernel {
    struct known_kernel *next;
    struct kernel *kernel;
};

static _Atomic(struct entry *) buckets[1 << BUCKET_BITS];
static _Atomic(struct known_kernel *) known_kernels;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

static _Atomic(struct entry *) *bucket_of(weft_kernel function) {
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    return &buckets[(uintptr_t)function * golden_ratio >> (64 - BUCKET_BITS)];
}

static struct entry *find_entry(weft_kernel function, const void *image) {
    struct entry *entry = *bucket_of(function);
    while (entry && (entry->function != function || entry->image != image))
        entry = entry->next;
    return entry;
}

/* Null if there is no memory. */
static struct entry *add_entry(weft_kernel function) {
    struct entry *entry = calloc(1, sizeof *entry);
    if (entry) {
        entry->next = *bucket_of(function);
        entry->function = function;
        pthread_mutex_init(&entry->preparing, NULL);
        *bucket_of(function) = entry;
    }
    return entry;
}

void weft_register_kernel(weft_kernel kernel, const void *image, size_t size) {
    lock_take(&changing);
    struct entry *entry = find_entry(kernel, NULL);
    if (!entry)
        entry = add_entry(kernel);
    if (entry) {
        entry->size = size;
        entry->kernel = NULL;
        entry->image = image;
    }
    lock_release(&changing);
}

void weft_unregister_kernel(weft_kernel kernel, const void *image) {
    lock_take(&changing);
    struct entry *entry = find_entry(kernel, image);
    if (entry)
        entry->image = NULL;
    lock_release(&changing);
}

static weft_status find_or_decode(const void *image, size_t size, struct kernel **kernel) {
    struct digest digest = digest_of(image, size);
    struct known_kernel *known = known_kernels;
    while (known && !digest_equal(known->kernel->digest, digest))
        known = known->next;
    if (known) {
        *kernel = known->kernel;
        return WEFT_OK;
    }
    known = malloc(sizeof *known);
    if (!known)
        return fail_out_of_memory();
    weft_status status = kernel_decode(image, size, kernel);
    if (status != WEFT_OK) {
        free(known);
        return status;
    }
    lock_take(&changing);
    *known = (struct known_kernel){known_kernels, *kernel};
    known_kernels = known;
    lock_release(&changing);
    return WEFT_OK;
}

static weft_status prepare(struct entry *entry, const void *image, struct kernel **kernel) {
    lock_take(&entry->preparing);
    *kernel = entry->kernel;
    weft_status status = *kernel ? WEFT_OK : find_or_decode(image, entry->size, kernel);
    entry->kernel = *kernel;
    lock_release(&entry->preparing);
    return status;
}

weft_status registry_find(weft_kernel function, struct kernel **kernel) {
    for (struct entry *entry = *bucket_of(function); entry; entry = entry->next) {
        const void *image = entry->image;
        if (entry->function == function && image) {
            *kernel = entry->kernel;
            return *kernel ? WEFT_OK : prepare(entry, image, kernel);
        }
    }
    return fail(WEFT_ERROR_KERNEL,
                "the function at %p is not a kernel: mark it WEFT_KERNEL, in a C file that `weft "
                "cc` builds",
                (void *)function);
}
