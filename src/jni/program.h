/* A translated entry point, or the refusal of one, with what it takes to read its paths. */
#pragma once

#include "front/jvm/program.h"
#include "jni/fields.h"
#include "jni/item_times.h"
#include "runtime/kernel.h"

/* A program does not keep a class alive: it uses one only while its assumptions hold. */
struct jvm_host_class {
    jweak reference;
    const char *name;
};

struct path_access {
    jfieldID field;
    uint64_t key; /* the same for this chain of fields in every program */
};

/* What a program is translated for, beside what it assumes about paths. */
struct layout {
    jint version; /* of the schema */
    bool has_rows_in_place;
};

struct program {
    _Atomic(struct program *) next;
    struct arena arena; /* holds all but the kernel */
    struct layout layout;
    struct jvm_program translated;
    const char *refusal;
    LIST(jvm_class) classes;
    LIST(struct path_access) accesses; /* by path number */
    jintArray plan;                    /* its needs, as Pools.bind takes them; null if none */
    _Atomic(struct kernel *) kernel;   /* made when it is first needed */
    bool has_assumptions, has_local_arrays;
    _Atomic bool has_run;
    /* Of its tentative launches: what they have copied, and whether one has been undone. */
    _Atomic uint64_t tentative_bytes;
    _Atomic bool has_conflicted;
    struct item_times item_times;
};

/* Succeeds with a refusal too. */
weft_status program_translate(JNIEnv *env, jobject schema, struct layout layout, jobject kernel,
                              const char *entry, struct program **program);
void program_free(JNIEnv *env, struct program *program);

bool program_suits(const struct program *program, struct layout layout);

/* Reads every path, and returns whether the program's assumptions hold. If they do, it leaves up to
 * one local reference for each path. */
bool program_read_paths(JNIEnv *env, const struct program *program, jobject kernel,
                        union field_value *values);

/* The parent's key is 0 for a static, and for a field of the kernel object. */
uint64_t path_key(uint64_t parent, jfieldID field);

/* `holder` is what the parent path leads to, and is not null. */
union field_value read_path_field(JNIEnv *env, const struct jvm_path *path, jfieldID field,
                                  jobject holder);
