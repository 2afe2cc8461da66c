/* The one thing that the binding asks of the JDK's internals, and can do without. */
#pragma once

#include "jni/java.h"

/* The methods and constructors in a class's constant pool, with nulls for its other entries. Null,
 * with no exception, on a JVM that does not tell. */
jobjectArray methods_named_by(JNIEnv *env, jclass type);
