#include "jni/java.h"

#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

struct java java;

static const struct {
    const char *name;
    jclass *class;
} CLASSES[] = {
    {"java/lang/Object", &java.object},
    {"java/lang/String", &java.string},
    {"java/lang/reflect/Field", &java.field},
    {"java/lang/IllegalStateException", &java.illegal_state},
    {"java/lang/VirtualMachineError", &java.vm_error},
    {ENGINE_PACKAGE "Lambdas", &java.lambdas},
    {ENGINE_PACKAGE "EngineException", &java.exception},
    {ENGINE_PACKAGE "EngineDevice", &java.device},
    {ENGINE_PACKAGE "EngineKernel$Needs", &java.needs},
    {ENGINE_PACKAGE "Reflection", &java.reflection},
    {ENGINE_PACKAGE "Faults", &java.faults},
};

static const struct {
    const char *class, *name, *descriptor;
    bool is_static;
    jmethodID *method;
} METHODS[] = {
    {"java/lang/Throwable", "getMessage", "()" STRING, false, &java.get_message},
    {"java/lang/String", "<init>", "([B" STRING ")V", false, &java.new_string},
    {"java/lang/IllegalStateException", "<init>", "(" STRING ")V", false, &java.new_illegal_state},
    {ENGINE_PACKAGE "Lambdas", "describe", "(" CLASS ")[" STRING, true, &java.describe_lambda},
    {ENGINE_PACKAGE "EngineException", "<init>", "(I" STRING "Ljava/lang/Throwable;)V", false,
     &java.new_exception},
    {ENGINE_PACKAGE "EngineDevice", "<init>", "(J" STRING STRING "ZIJ)V", false, &java.new_device},
    {ENGINE_PACKAGE "EngineKernel$Needs", "<init>", "(JJ[" FIELD ")V", false, &java.new_needs},
    {ENGINE_PACKAGE "Faults", "create", "(I" CLASS CLASS "[" STRING "[IJJ)Ljava/lang/Throwable;",
     true, &java.create_fault},
    {ENGINE_PACKAGE "Reflection", "findClass", "(" CLASS STRING ")" CLASS, true, &java.find_class},
    {ENGINE_PACKAGE "Reflection", "nameOf", "(" CLASS ")" STRING, true, &java.name_of},
    {ENGINE_PACKAGE "Reflection", "readClass", "(" CLASS ")[B", true, &java.read_class},
    {ENGINE_PACKAGE "Reflection", "initialize", "(" CLASS ")Z", true, &java.initialize},
    {ENGINE_PACKAGE "Reflection", "readSpace", "(" FIELD ")[I", true, &java.read_space},
    {ENGINE_PACKAGE "Schema", "isShared", "(" CLASS ")Z", false, &java.is_shared},
    {ENGINE_PACKAGE "Schema", "findRoot", "(J" CLASS ")[I", false, &java.find_root},
    {ENGINE_PACKAGE "Schema", "findColumn", "(I" FIELD ")I", false, &java.find_column},
    {ENGINE_PACKAGE "Schema", "limitLength", "(I)I", false, &java.limit_length},
    {ENGINE_PACKAGE "Schema", "findLink", "(I" FIELD ")[I", false, &java.find_link},
    {ENGINE_PACKAGE "Schema", "typeOfPool", "(I)" CLASS, false, &java.type_of_pool},
    {ENGINE_PACKAGE "Pools", "bind", "(I[I[Ljava/lang/Object;Z)[I", false, &java.bind_pools},
    {ENGINE_PACKAGE "Pools", "isCurrent", "([I[" OBJECT ")Z", false, &java.are_pools_current},
    {ENGINE_PACKAGE "Pools", "commitAtomics", "()Z", false, &java.commit_atomics},
};

/* HotSpot's checks do not own up through isCopy. */
static bool try_pinning(JNIEnv *env) {
    jintArray array = JNI(NewIntArray, 1);
    void *first = array ? JNI(GetPrimitiveArrayCritical, array, NULL) : NULL;
    void *second = first ? JNI(GetPrimitiveArrayCritical, array, NULL) : NULL;
    if (second)
        JNI(ReleasePrimitiveArrayCritical, array, second, JNI_ABORT);
    if (first)
        JNI(ReleasePrimitiveArrayCritical, array, first, JNI_ABORT);
    java.pins_are_copies = first != second;
    return second;
}

bool java_look_up(JNIEnv *env) {
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
        jclass class = JNI(FindClass, CLASSES[i].name);
        *CLASSES[i].class = class ? JNI(NewWeakGlobalRef, class) : NULL;
        if (!*CLASSES[i].class)
            return false;
        JNI(DeleteLocalRef, class);
    }
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        jclass class = JNI(FindClass, METHODS[i].class);
        if (!class)
            return false;
        const char *name = METHODS[i].name, *descriptor = METHODS[i].descriptor;
        *METHODS[i].method = METHODS[i].is_static ? JNI(GetStaticMethodID, class, name, descriptor)
                                                  : JNI(GetMethodID, class, name, descriptor);
        if (!*METHODS[i].method)
            return false;
        JNI(DeleteLocalRef, class);
    }
    return try_pinning(env);
}

jstring new_string(JNIEnv *env, const char *text) {
    jsize length = (jsize)strlen(text);
    jbyteArray bytes = JNI(NewByteArray, length);
    jstring charset = bytes ? JNI(NewStringUTF, "UTF-8") : NULL;
    jstring string = NULL;
    if (charset) {
        JNI(SetByteArrayRegion, bytes, 0, length, (const jbyte *)text);
        string = JNI(NewObject, java.string, java.new_string, bytes, charset);
    }
    JNI(DeleteLocalRef, charset);
    JNI(DeleteLocalRef, bytes);
    return string;
}

void throw_engine_exception(JNIEnv *env, enum reason reason, jthrowable cause) {
    jstring text = JNI(ExceptionCheck) ? NULL : new_string(env, weft_last_error());
    jthrowable exception =
        text ? JNI(NewObject, java.exception, java.new_exception, reason, text, cause) : NULL;
    if (exception)
        JNI(Throw, exception);
}

static enum reason reason_of(weft_status status) {
    switch (status) {
    case WEFT_ERROR_KERNEL: return REASON_REFUSED;
    case WEFT_ERROR_RANGE:
    case WEFT_ERROR_LIMIT: return REASON_RANGE;
    case WEFT_ERROR_MEMORY: return REASON_MEMORY;
    default: return REASON_DEVICE;
    }
}

void throw_failure(JNIEnv *env, weft_status status) {
    if (status != WEFT_OK)
        throw_engine_exception(env, reason_of(status), NULL);
}

weft_status check_pending(JNIEnv *env) {
    return JNI(ExceptionCheck) ? fail(WEFT_ERROR_MEMORY, "the JVM threw an exception") : WEFT_OK;
}
