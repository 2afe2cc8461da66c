/* What a kernel's body may use. Include <weft.h> instead of this file.
 *
 * Called on the host, these act as the only item of a range of one, so helpers serve both sides. */
#ifndef WEFT_KERNEL_H
#define WEFT_KERNEL_H

#include <stdint.h>

/* `weft cc` reads each source twice: for the host, and with WEFT_KERNEL_PASS for its kernels. */
#ifdef WEFT_KERNEL_PASS
#include <weft/library.h>
#define WEFT_KERNEL __attribute__((used, annotate("weft.kernel")))
#define WEFT_LOCAL static __attribute__((section("weft.local")))
#else
#define WEFT_KERNEL __attribute__((used))
/* Declares a variable that a group shares, zeroed as it starts: WEFT_LOCAL float tile[16][16]; */
#define WEFT_LOCAL static
#endif

/* A program that defines WEFT_CUSTOM_HOST_IDS supplies the functions below for the host itself,
 * and can then step a kernel through a whole range natively. */
#if defined(WEFT_KERNEL_PASS) || defined(WEFT_CUSTOM_HOST_IDS)
#define WEFT_BUILTIN_(declaration, host_body) declaration;
#else
#define WEFT_BUILTIN_(declaration, host_body)                                                      \
    static inline declaration {                                                                    \
        host_body;                                                                                 \
    }

/* Hides the value, or the host compiler would warn of what the kernel does at that one id. */
static inline int weft_host_id_(int dimension, int value) {
    volatile int hidden = value;
    (void)dimension;
    return hidden;
}
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* In a dimension other than 0, 1 and 2, ids are 0 and sizes are 1. Global ids count from the
 * range's origin, and group ids from 0. */
WEFT_BUILTIN_(int weft_global_id(int dimension), return weft_host_id_(dimension, 0))
WEFT_BUILTIN_(int weft_global_size(int dimension), return weft_host_id_(dimension, 1))
WEFT_BUILTIN_(int weft_local_id(int dimension), return weft_host_id_(dimension, 0))
WEFT_BUILTIN_(int weft_local_size(int dimension), return weft_host_id_(dimension, 1))
WEFT_BUILTIN_(int weft_group_id(int dimension), return weft_host_id_(dimension, 0))
WEFT_BUILTIN_(int weft_group_count(int dimension), return weft_host_id_(dimension, 1))
WEFT_BUILTIN_(int weft_pass(void), return weft_host_id_(0, 0))

/* Waits for the whole group, whose earlier writes, local and global, are then visible to it. */
WEFT_BUILTIN_(void weft_barrier(void), return)

#ifdef __cplusplus
}
#endif

/* Atomics on 32- and 64-bit integers in global or local memory; add also takes float and double.
 * All but store return the previous value. They are atomic on the host too. */
#define weft_atomic_load(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)
#define weft_atomic_store(p, v) __atomic_store_n(p, v, __ATOMIC_SEQ_CST)
#define weft_atomic_exchange(p, v) __atomic_exchange_n(p, v, __ATOMIC_SEQ_CST)
#define weft_atomic_compare_exchange(p, expected, v) __sync_val_compare_and_swap(p, expected, v)
#define weft_atomic_add(p, v) WEFT_ATOMIC_(add, WEFT_FLOATING_CASES_, p, v)
#define weft_atomic_sub(p, v) __atomic_fetch_sub(p, v, __ATOMIC_SEQ_CST)
#define weft_atomic_inc(p) __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST)
#define weft_atomic_dec(p) __atomic_fetch_sub(p, 1, __ATOMIC_SEQ_CST)
#define weft_atomic_min(p, v) WEFT_ATOMIC_(min, WEFT_NO_CASES_, p, v)
#define weft_atomic_max(p, v) WEFT_ATOMIC_(max, WEFT_NO_CASES_, p, v)
#define weft_atomic_and(p, v) __atomic_fetch_and(p, v, __ATOMIC_SEQ_CST)
#define weft_atomic_or(p, v) __atomic_fetch_or(p, v, __ATOMIC_SEQ_CST)
#define weft_atomic_xor(p, v) __atomic_fetch_xor(p, v, __ATOMIC_SEQ_CST)

/* The rest is machinery: gcc has no built-in for min, max or a floating add. */
#ifdef WEFT_KERNEL_PASS
#define WEFT_ATOMIC_(operation, more_cases, p, v) __atomic_fetch_##operation(p, v, __ATOMIC_SEQ_CST)
#else
/* clang-format off */
#define WEFT_DEFINE_UPDATE_(name, type, updated)                                                   \
    __extension__ static inline type name(volatile type *address, type value) {                    \
        type old, next;                                                                            \
        __atomic_load(address, &old, __ATOMIC_RELAXED);                                            \
        do                                                                                         \
            next = (updated);                                                                      \
        while (!__atomic_compare_exchange(address, &old, &next, 1, __ATOMIC_SEQ_CST,               \
                                          __ATOMIC_RELAXED));                                      \
        return old;                                                                                \
    }
#define WEFT_DEFINE_ATOMICS_(type, tag)                                                            \
    WEFT_DEFINE_UPDATE_(weft_min_##tag##_, type, value < old ? value : old)                        \
    WEFT_DEFINE_UPDATE_(weft_max_##tag##_, type, value > old ? value : old)                        \
    __extension__ static inline type weft_add_##tag##_(volatile type *address, type value) {       \
        return __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST);                               \
    }
WEFT_DEFINE_ATOMICS_(int, i)
WEFT_DEFINE_ATOMICS_(unsigned, u)
WEFT_DEFINE_ATOMICS_(long, l)
WEFT_DEFINE_ATOMICS_(unsigned long, ul)
WEFT_DEFINE_ATOMICS_(long long, ll)
WEFT_DEFINE_ATOMICS_(unsigned long long, ull)
WEFT_DEFINE_UPDATE_(weft_add_f_, float, old + value)
WEFT_DEFINE_UPDATE_(weft_add_d_, double, old + value)

#define WEFT_NO_CASES_
#define WEFT_FLOATING_CASES_ float: weft_add_f_, double: weft_add_d_,
#define WEFT_ATOMIC_(operation, more_cases, p, v)                                                  \
    (__extension__ _Generic(*(p), more_cases                                                       \
        int: weft_##operation##_i_, unsigned: weft_##operation##_u_,                               \
        long: weft_##operation##_l_, unsigned long: weft_##operation##_ul_,                        \
        long long: weft_##operation##_ll_, unsigned long long: weft_##operation##_ull_))(p, v)
/* clang-format on */
#endif

#endif
