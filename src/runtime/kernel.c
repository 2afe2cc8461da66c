#include "runtime/kernel.h"

#include "base/error.h"
#include "runtime/code/variants.h"
#include "runtime/hot/specializer.h"

#include <stdlib.h>

struct decoding {
    const void *encoded;
    size_t size;
    struct kernel_image *image;
};

static weft_status decode(struct arena *arena, void *context) {
    const struct decoding *decoding = context;
    return image_decode(arena, decoding->encoded, decoding->size, decoding->image);
}

weft_status kernel_decode(const void *encoded, size_t size, struct kernel **kernel) {
    struct kernel *made = calloc(1, sizeof *made);
    if (!made)
        return fail_out_of_memory();
    weft_status status =
        arena_guard(&made->arena, decode, &(struct decoding){encoded, size, &made->image});
    if (status == WEFT_OK)
        status = prepare_kernel(&made->image, &made->prepared);
    if (status != WEFT_OK) {
        arena_release(&made->arena);
        free(made);
        return status;
    }
    made->digest = digest_of(encoded, size);
    pthread_mutex_init(&made->adding_variant, NULL);
    *kernel = made;
    return WEFT_OK;
}

weft_status kernel_create(const struct kernel_image *image, struct kernel **kernel) {
    struct bytes encoded;
    TRY(image_encode(image, &encoded));
    weft_status status = kernel_decode(encoded.data, encoded.size, kernel);
    free(encoded.data);
    return status;
}

void kernel_free(struct kernel *kernel) {
    if (!kernel)
        return;
    specializers_free(kernel);
    variants_free(kernel);
    history_free(&kernel->history);
    pthread_mutex_destroy(&kernel->adding_variant);
    prepared_kernel_release(&kernel->prepared);
    arena_release(&kernel->arena);
    free(kernel);
}
