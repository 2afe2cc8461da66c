/* One use of a program on a kernel object: from the object's fields to a launch's values. */
#pragma once

#include "jni/entry.h"
#include "jni/instance.h"
#include "jni/rows.h"
#include "runtime/launch.h"

struct binding {
    JNIEnv *env;
    struct program *program; /* null if there is none yet for the object as it is */
    jobject pools;
    union field_value paths[MAX_PATHS];
    /* For each need: its array, and a number, which for rows is their count, and for any other
     * array says whether it is resident. */
    jobjectArray need_arrays;
    jintArray need_numbers;
    jint may_conflict; /* whether another thread could spoil its work on atomics: see loan.h */
    int64_t compile_nanoseconds;

    struct value values[MAX_PARAMETERS];
    jarray arrays[MAX_PARAMETERS]; /* what the handles of implicit arrays point to */
    struct rows *rows;             /* a list, of the pools that are used in place */
};

/* One that has all the code that the object's entry point could run now, or null. */
const struct program *find_current_program(JNIEnv *env, struct entry *entry, struct layout layout,
                                           jobject kernel, jobject pools);

/* Finds the program, has the pools filled for it, and prepares its kernel. */
weft_status binding_open(JNIEnv *env, struct entry *entry, struct layout layout, jobject kernel,
                         jobject pools, bool is_explicit, struct binding *binding);
/* Follows every binding_open. */
void binding_close(struct binding *binding);

weft_status binding_set_values(struct binding *binding, struct instance *instance,
                               bool is_explicit);

/* An EngineKernel.Needs. */
weft_status binding_describe(struct binding *binding, jobject *needs);
