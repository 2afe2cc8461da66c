/* What the files that know methods by name share. */
#pragma once

#include "front/jvm/translator.h"

#include <string.h>

#define ATOMIC_PACKAGE "java/util/concurrent/atomic/"

static inline bool is(const char *text, const char *name) {
    return strcmp(text, name) == 0;
}

static inline bool returning(struct call *call, LLVMValueRef value) {
    call->result = number(stack_type(*result_type(call->descriptor)), value);
    return true;
}

/* Whether the call has this signature, with `receivers` arguments before those that it lists. */
static inline bool matches(const struct call *call, size_t receivers, const char *name,
                           const char *descriptor) {
    FOR_EACH_ARGUMENT (type, descriptor)
        receivers++;
    return is(call->name, name) && is(call->descriptor, descriptor) && call->count == receivers;
}

/* Each returns whether the call is one that it knows. */
bool call_kernel_atomic(struct translator *t, struct call *call);
bool call_atomic_class(struct translator *t, struct call *call);
