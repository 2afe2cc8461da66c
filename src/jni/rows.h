/* The rows of one pool, for a launch that uses them in place (see front/jvm/program.h). */
#pragma once

#include "jni/java.h"
#include "runtime/launch.h"

struct rows {
    struct rows *next;
    int32_t pool;
    jobjectArray members;
    jsize count;
    int frames;        /* of local references, which hold the arrays */
    jarray *arrays;    /* once they have been fetched */
    uint64_t *offsets; /* in the rows' memory, for as long as that is acquired */
};

/* The pool's entry in the list, which is added if it is missing. */
weft_status rows_find(struct rows **list, int32_t pool, jobjectArray members, jsize count,
                      struct rows **found);
/* Each is for a whole list. Local references that are made in between last until rows_free. */
weft_status rows_fetch(JNIEnv *env, struct rows *list);
void rows_free(JNIEnv *env, struct rows *list);

/* The handle of the first is the rows, and of the second their offsets. */
struct value rows_memory(struct rows *rows, size_t element_size);
struct value rows_offsets(const struct rows *rows);

/* The address of the rows' memory, which is not null, and lies below every row. */
#define ROWS_MEMORY ((char *)4096)

static inline void rows_place(struct rows *rows, jsize row, const char *address) {
    rows->offsets[row] = (uintptr_t)address - (uintptr_t)ROWS_MEMORY;
}

/* Holds them all still, and fills in the offsets. False if there is no memory. */
bool rows_pin(JNIEnv *env, struct rows *rows);
void rows_unpin(JNIEnv *env, const struct rows *rows, bool written);
