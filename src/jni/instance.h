/* What the engine keeps for one kernel object: its progress, and the arrays that stay on a device.
 * One thread uses it at a time, apart from the progress.
 *
 * Each path or column *holds* a resident array under its key. Those that lead to one Java array
 * hold the same one, which is freed when the last of them lets go. */
#pragma once

#include "jni/java.h"
#include "runtime/memory/buffer.h"

struct instance {
    weft_progress progress;
    struct holding *holdings;
    struct resident *residents;
};

/* For handles that are the addresses of references to arrays. */
struct host_access access_to_arrays(JNIEnv *env);

/* Null if there is no memory. */
struct instance *instance_create(void);
void instance_free(JNIEnv *env, struct instance *instance);
/* Lets go of every array, fetching nothing. */
void instance_clear(JNIEnv *env, struct instance *instance);

/* `elements` describes the array, which may be null, but for its data. `written` says that the
 * device is about to be ahead of the host. */
weft_status instance_hold(JNIEnv *env, struct instance *instance, uint64_t key, jarray array,
                          weft_array elements, bool written, weft_buffer **buffer);
/* The contents last until the key is held with another length. */
weft_status instance_hold_scratch(JNIEnv *env, struct instance *instance, uint64_t key,
                                  weft_array elements, weft_buffer **buffer);
/* Frees the arrays that nothing holds any more. */
void instance_sweep(JNIEnv *env, struct instance *instance);

/* Each ignores an array that is not resident. */
weft_status instance_copy(JNIEnv *env, struct instance *instance, enum direction direction,
                          jarray array, int64_t offset, int64_t count);
void instance_forget(JNIEnv *env, struct instance *instance, jarray array);

/* Fetches all that a device is ahead on, and lets go of all but scratch arrays. */
weft_status instance_fetch_all(JNIEnv *env, struct instance *instance);

/* `found` is false if the key holds nothing of the array's length. */
weft_status instance_read_scratch(JNIEnv *env, struct instance *instance, uint64_t key,
                                  jarray contents, bool *found);
weft_status instance_write_scratch(JNIEnv *env, struct instance *instance, uint64_t key,
                                   jarray contents, size_t element_size);
