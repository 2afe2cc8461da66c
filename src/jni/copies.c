#include "jni/copies.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/machine.h"
#include "runtime/memory/merge.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_IN_A_HOLD = 8 << 20 };

typedef void copy_step(const struct array_copy *copy, char *array, size_t start, size_t size);

/* Lets the garbage collector in between the parts of a large array. */
static bool work_through(JNIEnv *env, const struct array_copy *copy, copy_step *step, jint mode) {
    size_t part = java.pins_are_copies ? copy->size : BYTES_IN_A_HOLD;
    for (size_t start = 0; start < copy->size; start += part) {
        char *array = JNI(GetPrimitiveArrayCritical, copy->array, NULL);
        if (!array)
            return false;
        step(copy, array, start, MIN(part, copy->size - start));
        JNI(ReleasePrimitiveArrayCritical, copy->array, array, mode);
    }
    return true;
}

static void read_part(const struct array_copy *copy, char *array, size_t start, size_t size) {
    memcpy(copy->now + start, array + start, size);
    if (copy->is_written)
        memcpy(copy->before + start, copy->now + start, size);
}

static void write_part(const struct array_copy *copy, char *array, size_t start, size_t size) {
    (copy->is_added_to ? merge_sums : merge_changes)(
        array + start, copy->now + start, copy->before + start, size, copy->element_size);
}

void *copies_make(JNIEnv *env, struct array_copy *copies, size_t count) {
    size_t bytes = CACHE_LINE_BYTES;
    for (size_t i = 0; i < count; i++)
        bytes += round_up(copies[i].size, CACHE_LINE_BYTES) * (copies[i].is_written ? 2 : 1);
    char *block = aligned_alloc(CACHE_LINE_BYTES, bytes), *next = block;
    for (struct array_copy *copy = copies; block && copy < copies + count; copy++) {
        size_t room = round_up(copy->size, CACHE_LINE_BYTES);
        copy->now = next;
        copy->before = copy->is_written ? next + room : NULL;
        next += copy->is_written ? 2 * room : room;
        if (!work_through(env, copy, read_part, JNI_ABORT)) {
            JNI(ExceptionClear);
            free(block);
            return NULL;
        }
    }
    return block;
}

weft_status copies_write_back(JNIEnv *env, const struct array_copy *copies, size_t count) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    bool succeeded = true;
    if (java.pins_are_copies)
        pthread_mutex_lock(&turn);
    for (size_t i = 0; succeeded && i < count; i++)
        succeeded = !copies[i].is_written || work_through(env, &copies[i], write_part, 0);
    if (java.pins_are_copies)
        pthread_mutex_unlock(&turn);
    return succeeded ? WEFT_OK : fail_out_of_memory();
}
