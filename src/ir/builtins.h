/* The weft.* functions of kernel IR: how to call them and how to recognize a call.
 * docs/kernel-ir.md says what they mean. */
#pragma once

#include "ir/unit.h"

enum builtin {
    /* i32 (i32 dimension), with a constant dimension from 0 to 2 */
    BUILTIN_GLOBAL_ID,
    BUILTIN_GLOBAL_SIZE,
    BUILTIN_LOCAL_ID,
    BUILTIN_LOCAL_SIZE,
    BUILTIN_GROUP_ID,
    BUILTIN_GROUP_COUNT,

    BUILTIN_PASS,    /* i32 () */
    BUILTIN_CHECK,   /* void (i32 site, i64 index, i64 length) */
    BUILTIN_BARRIER, /* void (i32 site) */
    BUILTIN_POLL,    /* void (): leaves the kernel if any item has faulted */
    BUILTIN_ATOMIC,  /* T (i32 operation, ptr address, T value, T expected) */
    BUILTIN_MATH,    /* see ir/math.h */
    NOT_A_BUILTIN,
};

enum { CHECK_SITE, CHECK_INDEX, CHECK_LENGTH };
enum { ATOMIC_OPERATION, ATOMIC_ADDRESS, ATOMIC_VALUE, ATOMIC_EXPECTED };

/* Each yields the previous value, but for a store, whose result is never used. Kernel images store
 * these numbers, so new operations go at the end. */
enum atomic_operation {
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_EXCHANGE,
    ATOMIC_ADD, /* the only one for float and double */
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_UNSIGNED_MIN,
    ATOMIC_UNSIGNED_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_OPERATION_COUNT,
};

/* Which built-in a value calls, if it is a call at all. */
enum builtin builtin_called(LLVMValueRef value);
enum builtin builtin_declared(LLVMValueRef function);

static inline bool builtin_has_dimension(enum builtin builtin) {
    return builtin <= BUILTIN_GROUP_COUNT;
}

/* A call's first operand: its dimension, site or atomic operation. */
unsigned builtin_selector(LLVMValueRef call);

/* The type that a built-in other than math has. `value_type` is an atomic's T. */
LLVMTypeRef builtin_type(const struct unit *unit, enum builtin builtin, LLVMTypeRef value_type);

bool check_always_passes(LLVMValueRef index, LLVMValueRef length);

/* These insert at the unit's builder. */
LLVMValueRef build_geometry(struct unit *unit, enum builtin builtin, unsigned dimension);
/* For a dimension that is known only as an i32. Outside 0 to 2, ids are 0 and sizes are 1. */
LLVMValueRef build_geometry_of(struct unit *unit, enum builtin builtin, LLVMValueRef dimension);
LLVMValueRef build_pass(struct unit *unit);
/* Faults unless index < length as unsigned. Narrower integers are sign-extended. */
void build_check(struct unit *unit, unsigned site, LLVMValueRef index, LLVMValueRef length);
/* Faults unless the integer, which may be an i1, is other than 0. */
void build_check_nonzero(struct unit *unit, unsigned site, LLVMValueRef value);
void build_barrier(struct unit *unit, unsigned site);
void build_poll(struct unit *unit);
/* `value` gives the type even to a load. `expected` is null except for a compare-exchange. */
LLVMValueRef build_atomic(struct unit *unit, enum atomic_operation operation, LLVMValueRef address,
                          LLVMValueRef value, LLVMValueRef expected);
