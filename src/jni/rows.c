#include "jni/rows.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>

/* HotSpot refuses a frame of over 65,536. The spare ones are for reporting a fault. */
enum { ROWS_IN_A_FRAME = 4096, SPARE_REFERENCES = 16 };

static const int64_t ADDRESS_SPACE_BYTES = INT64_C(1) << 57;

weft_status rows_find(struct rows **list, int32_t pool, jobjectArray members, jsize count,
                      struct rows **found) {
    for (*found = *list; *found; *found = (*found)->next)
        if ((*found)->pool == pool)
            return WEFT_OK;
    /* The first offset is there even with no rows, since a kernel may read it and not use it. */
    size_t room = (size_t)MAX(count, 1);
    struct rows *rows = malloc(sizeof *rows + room * (sizeof(uint64_t) + sizeof(jarray)));
    if (!rows)
        return fail_out_of_memory();
    *rows = (struct rows){*list, pool, members, count, .offsets = (uint64_t *)(rows + 1)};
    rows->arrays = (jarray *)(rows->offsets + room);
    rows->offsets[0] = 0;
    *found = *list = rows;
    return WEFT_OK;
}

weft_status rows_fetch(JNIEnv *env, struct rows *list) {
    for (struct rows *rows = list; rows; rows = rows->next)
        for (jsize row = 0; row < rows->count; row++) {
            if (row % ROWS_IN_A_FRAME == 0) {
                jint references = MIN(rows->count - row, ROWS_IN_A_FRAME) + SPARE_REFERENCES;
                if (JNI(PushLocalFrame, references) != JNI_OK)
                    return fail_out_of_memory();
                rows->frames++;
            }
            rows->arrays[row] = JNI(GetObjectArrayElement, rows->members, row);
        }
    return WEFT_OK;
}

void rows_free(JNIEnv *env, struct rows *list) {
    for (struct rows *rows; (rows = list); free(rows)) {
        list = rows->next;
        while (rows->frames--)
            JNI(PopLocalFrame, NULL);
    }
}

struct value rows_memory(struct rows *rows, size_t element_size) {
    return (struct value){VALUE_HOST, .has_rows = true, .handle = rows,
                          .count = ADDRESS_SPACE_BYTES / (int64_t)element_size,
                          .element_size = element_size};
}

struct value rows_offsets(const struct rows *rows) {
    return (struct value){VALUE_HOST, .handle = rows->offsets, .count = MAX(rows->count, 1),
                          .element_size = sizeof *rows->offsets};
}

static void unpin_before(JNIEnv *env, const struct rows *rows, jsize end, bool written) {
    while (end--)
        JNI(ReleasePrimitiveArrayCritical, rows->arrays[end],
            (void *)((uintptr_t)ROWS_MEMORY + rows->offsets[end]), written ? 0 : JNI_ABORT);
}

bool rows_pin(JNIEnv *env, struct rows *rows) {
    for (jsize row = 0; row < rows->count; row++) {
        const char *address = JNI(GetPrimitiveArrayCritical, rows->arrays[row], NULL);
        if (!address) {
            unpin_before(env, rows, row, false);
            return false;
        }
        rows_place(rows, row, address);
    }
    return true;
}

void rows_unpin(JNIEnv *env, const struct rows *rows, bool written) {
    unpin_before(env, rows, rows->count, written);
}
