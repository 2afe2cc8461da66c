#include "jni/fields.h"

/* Each type's letter, its name in JNI's functions, and its member of a jvalue. */
// clang-format off
#define NUMBER_TYPES(X)                                                                            \
    X('Z', Boolean, z) X('B', Byte, b) X('C', Char, c) X('S', Short, s)                            \
    X('I', Int, i) X('J', Long, j) X('F', Float, f) X('D', Double, d)
// clang-format on

union field_value field_read(JNIEnv *env, jobject holder, jfieldID field, char type,
                             bool is_static) {
    jvalue value = {.j = 0};
    switch (type) {
#define READ(letter, Name, member)                                                                 \
    case letter:                                                                                   \
        value.member = is_static ? JNI(GetStatic##Name##Field, holder, field)                      \
                                 : JNI(Get##Name##Field, holder, field);                           \
        return (union field_value){.bits = (uint64_t)value.j};
        NUMBER_TYPES(READ)
    default:
        return (union field_value){.object = is_static ? JNI(GetStaticObjectField, holder, field)
                                                       : JNI(GetObjectField, holder, field)};
    }
}

void field_write(JNIEnv *env, jobject holder, jfieldID field, char type, bool is_static,
                 uint64_t bits) {
    jvalue value = {.j = (jlong)bits};
    switch (type) {
#define WRITE(letter, Name, member)                                                                \
    case letter:                                                                                   \
        if (is_static)                                                                             \
            JNI(SetStatic##Name##Field, holder, field, value.member);                              \
        else                                                                                       \
            JNI(Set##Name##Field, holder, field, value.member);                                    \
        break;
        NUMBER_TYPES(WRITE)
    }
}
