/* The Java classes and methods that the binding calls, and the passing of text and failures. */
#pragma once

#include <weft.h>

#include <jni.h>

#define ENGINE_PACKAGE "com/aparapi/internal/engine/"
#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define CLASS "Ljava/lang/Class;"
#define FIELD "Ljava/lang/reflect/Field;"

/* Calls a JNI function through a variable named `env`. */
#define JNI(function, ...) (*env)->function(env, ##__VA_ARGS__)

/* The classes are weak references, which their loader keeps alive for as long as it can call. */
struct java {
    jclass object, string, field, illegal_state, exception, device, needs, reflection, faults;
    jclass vm_error, lambdas;
    jmethodID get_message, new_string, new_illegal_state, new_exception, new_device, new_needs,
        create_fault;
    jmethodID find_class, name_of, read_class, initialize, read_space, describe_lambda;
    jmethodID is_shared, find_root, find_column, find_link, limit_length, type_of_pool;
    jmethodID bind_pools, are_pools_current, commit_atomics;
    /* Pinning an array copies it, and unpinning stores all of it, as under -Xcheck:jni. */
    bool pins_are_copies;
};

extern struct java java;

/* False, with an exception pending, if one is missing. */
bool java_look_up(JNIEnv *env);

/* Takes text that need not be in modified UTF-8, or even whole characters. Null on failure. */
jstring new_string(JNIEnv *env, const char *text);

/* In the order of EngineException.Reason. */
enum reason { REASON_REFUSED, REASON_RANGE, REASON_DEVICE, REASON_FAULT, REASON_MEMORY };

/* Throws an EngineException with this thread's latest reason, unless an exception is pending. */
void throw_engine_exception(JNIEnv *env, enum reason reason, jthrowable cause);
/* The same, for a status other than WEFT_OK. */
void throw_failure(JNIEnv *env, weft_status status);

/* A failure that leaves Java's own exception pending, if there is one. */
weft_status check_pending(JNIEnv *env);

static inline void *from_handle(jlong handle) {
    return (void *)(intptr_t)handle;
}

static inline jlong to_handle(const void *pointer) {
    return (jlong)(intptr_t)pointer;
}
