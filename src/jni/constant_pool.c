#include "jni/constant_pool.h"

static jmethodID method_of(JNIEnv *env, jobject object, const char *name, const char *descriptor) {
    jclass class = JNI(GetObjectClass, object);
    return JNI(GetMethodID, class, name, descriptor);
}

/* An entry of another kind is an illegal argument. Any other failure could hide a method. */
static jobjectArray list_methods(JNIEnv *env, jobject pool, jint size) {
    jmethodID method_at = method_of(env, pool, "getMethodAt", "(I)Ljava/lang/reflect/Member;");
    jclass other_kind = method_at ? JNI(FindClass, "java/lang/IllegalArgumentException") : NULL;
    jobjectArray methods = other_kind ? JNI(NewObjectArray, size, java.object, NULL) : NULL;
    for (jint i = 1; methods && i < size; i++) {
        jobject method = JNI(CallObjectMethod, pool, method_at, i);
        jthrowable failure = JNI(ExceptionOccurred);
        JNI(ExceptionClear);
        if (!failure)
            JNI(SetObjectArrayElement, methods, i, method);
        else if (!JNI(IsInstanceOf, failure, other_kind))
            methods = NULL;
        JNI(DeleteLocalRef, failure ? failure : method);
    }
    return methods;
}

jobjectArray methods_named_by(JNIEnv *env, jclass type) {
    jmethodID get_pool =
        method_of(env, type, "getConstantPool", "()Ljdk/internal/reflect/ConstantPool;");
    jobject pool = get_pool ? JNI(CallObjectMethod, type, get_pool) : NULL;
    jmethodID get_size =
        !JNI(ExceptionCheck) && pool ? method_of(env, pool, "getSize", "()I") : NULL;
    jint size = get_size ? JNI(CallIntMethod, pool, get_size) : 0;
    jobjectArray methods = !JNI(ExceptionCheck) && size ? list_methods(env, pool, size) : NULL;
    JNI(ExceptionClear);
    return methods;
}
