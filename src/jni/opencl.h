/* The parts of Aparapi's API that speak of OpenCL C itself. */
#pragma once

#include "jni/java.h"
#include "runtime/launch.h"

/* Prints the OpenCL C that the launch would run, if the system property asks for it. */
weft_status show_generated_opencl(JNIEnv *env, const struct launch_request *request);

/* Methods of the Java class Native, which documents them. */
jlong build_opencl(JNIEnv *env, jclass class, jlong device, jbyteArray source);
void free_opencl(JNIEnv *env, jclass class, jlong program);
void run_opencl(JNIEnv *env, jclass class, jlong program, jstring kernel, jintArray range,
                jlongArray layout, jobjectArray arrays);
