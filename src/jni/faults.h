#pragma once

#include "jni/program.h"
#include "runtime/launch.h"

/* Throws the EngineException for a launch's fault, with Java's own exception as its cause. */
void throw_fault(JNIEnv *env, const struct program *program, const struct kernel_fault *fault);
