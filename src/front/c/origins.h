/* What is known before a kernel runs about where each of its pointers leads. */
#pragma once

#include "front/c/translation.h"

/* The pointer is null, or leads into one of the roots at a byte offset that is `rest` plus some
 * multiple of `stride`. */
struct origin {
    LIST(struct root *) roots; /* none if it is always null */
    bool may_be_null;
    bool may_be_foreign; /* read from shared memory: only bits, which may be copied but not used */
    uint64_t element;    /* divides the element size of every root */
    uint64_t stride;     /* 0 if the offset is constant */
    int64_t rest;        /* below the stride, unless that is 0 */
};

/* At run time the offset is kept as a count of these many bytes: whole elements, if it can be. */
uint64_t origin_unit(const struct origin *origin);
/* The bytes of the offset that the count leaves over. */
uint64_t origin_remainder(const struct origin *origin);
bool origin_has_kind(const struct origin *origin, enum root_kind kind);
/* Whether it may lead into a buffer or local memory. */
bool origin_may_be_shared(const struct origin *origin);
/* Null unless the pointer always leads into this one. */
const struct root *origin_only_root(const struct origin *origin);
/* Widens `origin` to cover `other`, and returns whether that changed it. */
bool origin_include(struct arena *arena, struct origin *origin, const struct origin *other);

struct origins {
    struct translation *translation;
    value_list instructions; /* each after those that dominate it */
    struct map by_pointer;
};

/* Adds a root for each alloca. */
struct origins find_origins(struct translation *translation);
const struct origin *origin_of(const struct origins *origins, LLVMValueRef pointer);
