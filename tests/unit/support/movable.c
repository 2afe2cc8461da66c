#include "movable.h"

#include "../../device/harness.h"

#include <unistd.h>

static _Thread_local int pinned_arrays;

/* Hands out a copy, so a stale address or an unannounced write shows. */
static void *acquire(void *context, void *handle) {
    (void)context;
    struct movable *array = handle;
    assert_int_equal(gettid(), getpid());
    assert_false(array->pinned);
    if (array->unavailable)
        return NULL;
    array->pinned = true;
    array->pins++;
    pinned_arrays++;
    return memcpy(test_malloc(array->count * sizeof(int)), array->data, array->count * sizeof(int));
}

static void release(void *context, void *handle, void *address, bool written) {
    (void)context;
    struct movable *array = handle;
    assert_true(array->pinned);
    array->pinned = false;
    pinned_arrays--;
    array->write_backs += written;
    if (written)
        memcpy(array->data, address, array->count * sizeof(int));
    test_free(address);
}

const struct host_access MOVABLE_ACCESS = {acquire, release, NULL};

void assert_nothing_pinned(void) {
    assert_int_equal(pinned_arrays, 0);
}
