/* Answers the translator's questions from the running JVM. */
#pragma once

#include "front/jvm/translate.h"
#include "jni/program.h"

struct java_host {
    struct jvm_host functions;
    JNIEnv *env;
    jobject schema, kernel;
    struct program *program; /* its arena is guarded during every call */
    /* The JVM's own, such as a lack of memory, which is no reason for a refusal. */
    jthrowable error;
};

struct java_host host_for(JNIEnv *env, jobject schema, jobject kernel, struct program *program);

/* For the process that `weft explain` starts, before it translates anything. */
void host_keep_lines(void);

/* Gives the program an access for each path that it has so far. */
weft_status host_resolve_paths(struct java_host *host);
