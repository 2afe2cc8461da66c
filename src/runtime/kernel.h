/* A kernel that is ready to launch, with the code compiled for it so far. */
#pragma once

#include "backend/backend.h"
#include "runtime/code/digest.h"
#include "runtime/history.h"

#include <pthread.h>

struct kernel {
    struct kernel_image image;
    struct prepared_kernel prepared;
    struct digest digest; /* of the encoded image */
    struct arena arena;   /* holds the image */
    _Atomic(struct compiled_variant *) variants;
    pthread_mutex_t adding_variant;
    struct history history;
};

/* Each verifies and analyses the image, and keeps a copy of it. */
weft_status kernel_create(const struct kernel_image *image, struct kernel **kernel);
weft_status kernel_decode(const void *encoded, size_t size, struct kernel **kernel);

/* Accepts null. No launch may be using the kernel. */
void kernel_free(struct kernel *kernel);
