/* One entry point of a kernel class, with a program for each set of assumptions met so far. Any
 * number of threads may use it. Programs last as long as it does. */
#pragma once

#include "jni/program.h"

struct entry;

/* Null if there is no memory. */
struct entry *entry_create(void);
void entry_free(JNIEnv *env, struct entry *entry);

/* The program that suits the kernel object now, with the values at its paths, or null. */
struct program *entry_find(JNIEnv *env, struct entry *entry, struct layout layout, jobject kernel,
                           union field_value values[MAX_PATHS]);

/* Adds a program for the kernel object as it is now. */
weft_status entry_translate(JNIEnv *env, struct entry *entry, const char *name, jobject schema,
                            struct layout layout, jobject kernel);

/* Verifies and analyses the program's image, once. */
weft_status entry_prepare(struct entry *entry, struct program *program);
