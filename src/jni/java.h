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
    jmethodID get_message, new_exception, new_device, new_needs, create_fault;
    jmethodID find_class, name_of, read_class, initialize, read_space;
    jmethodID is_shared, find_root, find_column, find_link, type_of_pool;
    jmethodID bind_pools;
};

extern struct java java;

/* False, with an exception pending, if one is missing. */
bool java_look_up(JNIEnv *env);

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
