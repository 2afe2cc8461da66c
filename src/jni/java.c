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
    {ENGINE_PACKAGE "EngineException", "<init>", "(I[BLjava/lang/Throwable;)V", false,
     &java.new_exception},
    {ENGINE_PACKAGE "EngineDevice", "<init>", "(J" STRING STRING "ZIJ)V", false, &java.new_device},
    {ENGINE_PACKAGE "EngineKernel$Needs", "<init>", "(JJZ[" FIELD ")V", false, &java.new_needs},
    {ENGINE_PACKAGE "Faults", "create", "(I" CLASS "[" STRING "[IJJ)Ljava/lang/Throwable;", true,
     &java.create_fault},
    {ENGINE_PACKAGE "Reflection", "findClass", "(" CLASS STRING ")" CLASS, true, &java.find_class},
    {ENGINE_PACKAGE "Reflection", "nameOf", "(" CLASS ")" STRING, true, &java.name_of},
    {ENGINE_PACKAGE "Reflection", "readClass", "(" CLASS ")[B", true, &java.read_class},
    {ENGINE_PACKAGE "Reflection", "initialize", "(" CLASS ")Z", true, &java.initialize},
    {ENGINE_PACKAGE "Reflection", "readSpace", "(" FIELD ")[I", true, &java.read_space},
    {ENGINE_PACKAGE "Schema", "isShared", "(" CLASS ")Z", false, &java.is_shared},
    {ENGINE_PACKAGE "Schema", "findRoot", "(J" CLASS ")[I", false, &java.find_root},
    {ENGINE_PACKAGE "Schema", "findColumn", "(I" FIELD ")I", false, &java.find_column},
    {ENGINE_PACKAGE "Schema", "findLink", "(I" FIELD ")[I", false, &java.find_link},
    {ENGINE_PACKAGE "Schema", "typeOfPool", "(I)" CLASS, false, &java.type_of_pool},
    {ENGINE_PACKAGE "Pools", "bind", "(I[I[Ljava/lang/Object;ZZ)[I", false, &java.bind_pools},
};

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
    return true;
}

void throw_engine_exception(JNIEnv *env, enum reason reason, jthrowable cause) {
    if (JNI(ExceptionCheck))
        return;
    /* As bytes, since a long reason may have been cut inside a character. */
    const char *text = weft_last_error();
    jbyteArray bytes = JNI(NewByteArray, (jsize)strlen(text));
    if (!bytes)
        return;
    JNI(SetByteArrayRegion, bytes, 0, (jsize)strlen(text), (const jbyte *)text);
    jthrowable exception = JNI(NewObject, java.exception, java.new_exception, reason, bytes, cause);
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
