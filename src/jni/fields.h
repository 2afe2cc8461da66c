/* Reads and writes fields of any type. A number travels as its bits, in the low bytes. */
#pragma once

#include "jni/java.h"

union field_value {
    uint64_t bits;
    jobject object; /* a local reference */
};

/* `type` is the first letter of the descriptor. For a static, the holder is the class. */
union field_value field_read(JNIEnv *env, jobject holder, jfieldID field, char type,
                             bool is_static);
/* Of a number. */
void field_write(JNIEnv *env, jobject holder, jfieldID field, char type, bool is_static,
                 uint64_t bits);
