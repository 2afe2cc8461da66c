/* A kernel to explain, in whichever language it was written. */
#pragma once

#include "cli/command.h"
#include "runtime/launch.h"

struct subject {
    struct kernel *kernel; /* its instructions carry their lines; it lasts as long as the arena */
    /* For each parameter, what its launches are known to pass, or else VALUE_NULL. */
    struct value *values;
};

typedef LIST(struct subject) subject_list;

/* Each takes its input from the invocation's words. */
weft_status read_c_kernels(struct invocation *invocation, subject_list *subjects);
weft_status read_java_kernels(struct invocation *invocation, subject_list *subjects);

/* The last part of a Java kernel's name; all of a C kernel's. */
const char *method_of(const char *kernel);
/* Where Java classes are looked for, as folders and jars between colons. */
const char *class_path_of(const struct invocation *invocation);
