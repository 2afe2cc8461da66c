/* Copies of Java arrays in native memory, on which a kernel can work for as long as it likes. Only
 * what it has changed goes back, so other threads' stores to the same arrays survive. */
#pragma once

#include "jni/java.h"

struct array_copy {
    jarray array;
    size_t size;
    uint32_t element_size;
    bool is_written;
    bool is_added_to; /* only by atomic additions, which must add up with those of other threads */
    char *now, *before; /* once it is made. The second is for one that is written. */
};

/* Fills in the copies, in one block for free(). Null, with no exception, if there is no memory. */
void *copies_make(JNIEnv *env, struct array_copy *copies, size_t count);
weft_status copies_write_back(JNIEnv *env, const struct array_copy *copies, size_t count);
