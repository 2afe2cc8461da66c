/* How weft_run describes its arguments. Include <weft.h> instead of this file. */
#ifndef WEFT_ARGUMENTS_H
#define WEFT_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Kernel images store these numbers, so new types go at the end. */
typedef enum weft_type {
    WEFT_TYPE_BOOL,
    WEFT_TYPE_I8,
    WEFT_TYPE_U8,
    WEFT_TYPE_I16,
    WEFT_TYPE_U16,
    WEFT_TYPE_I32,
    WEFT_TYPE_U32,
    WEFT_TYPE_I64,
    WEFT_TYPE_U64,
    WEFT_TYPE_F32,
    WEFT_TYPE_F64,
    WEFT_TYPE_STRUCT,      /* a struct, union or other type that is known by its size alone */
    WEFT_TYPE_VOID,        /* what a void pointer points to: bytes of any type */
    WEFT_TYPE_POINTER,     /* a bare pointer, of which a launch takes only NULL */
    WEFT_TYPE_ARRAY,       /* a weft_array */
    WEFT_TYPE_BUFFER,      /* a weft_buffer * */
    WEFT_TYPE_LONG_DOUBLE, /* converts to a kernel's number, but is no kernel type */
    WEFT_TYPE_ROWS         /* arrays of structs or of planes, whose innermost type is not known */
} weft_type;

typedef enum weft_space {
    WEFT_SPACE_GLOBAL,
    WEFT_SPACE_CONSTANT, /* a kernel that could write to it is not launched */
    WEFT_SPACE_LOCAL     /* one zeroed array for each group */
} weft_space;

/* An array that stays on the device between launches. */
typedef struct weft_buffer weft_buffer;

typedef struct weft_array {
    const void *data;
    int64_t count;
    size_t element_size; /* sizeof *data, which is a whole row for a pointer to rows */
    weft_type type;      /* of the innermost elements */
    weft_space space;
    int64_t group_divisor; /* if not 0, the length is count * group size / this, rounded up */
} weft_array;

typedef struct weft_argument {
    weft_type type;
    size_t size;
    const void *value;
} weft_argument;

/* A struct member that carries an array into a kernel, which reads `data` and `count`. Give it
 * weft_span(pointer, count) or weft_buffer_span(buffer). */
#define WEFT_SPAN(type)                                                                            \
    struct {                                                                                       \
        type *data;                                                                                \
        int64_t count;                                                                             \
        weft_buffer *weft_buffer_;                                                                 \
    }
#define weft_span(pointer, count) {(pointer), (int64_t)(count), NULL}
#define weft_buffer_span(buffer) {NULL, 0, (buffer)}

/* `count` elements of host memory, read-only if they are const. Weft moves what the kernel needs,
 * in both directions. */
#define weft_array(pointer, count) WEFT_ARRAY_(pointer, count, WEFT_SPACE_OF_(pointer), 0)
/* The same, read-only. */
#define weft_constant(pointer, count) WEFT_ARRAY_(pointer, count, WEFT_SPACE_CONSTANT, 0)
/* A type and a count with no host memory, for weft_scratch_create. */
#define weft_elements(type, count) WEFT_ARRAY_(WEFT_NULL_OF_(type), count, WEFT_SPACE_GLOBAL, 0)
/* Local memory of `count` elements, or of group size * multiplier / divisor, rounded up. */
#define weft_local(type, count) WEFT_ARRAY_(WEFT_NULL_OF_(type), count, WEFT_SPACE_LOCAL, 0)
#define weft_local_per_item(type, multiplier, divisor)                                             \
    WEFT_ARRAY_(WEFT_NULL_OF_(type), multiplier, WEFT_SPACE_LOCAL,                                 \
                (int64_t)(divisor) > 0 ? (int64_t)(divisor) : -1)

/* The rest is machinery, whose C++ form is in templates.h. Each argument is evaluated once, but for
 * a pointer to rows of variable length, whose size needs it again. */
/* clang-format off */
#define WEFT_NULL_OF_(type) (__typeof__(type) *)NULL
#ifdef __CHAR_UNSIGNED__
#define WEFT_TYPE_CHAR_ WEFT_TYPE_U8
#else
#define WEFT_TYPE_CHAR_ WEFT_TYPE_I8
#endif
#define WEFT_NUMBERS_(X)                                                                           \
    X(bool, WEFT_TYPE_BOOL) X(char, WEFT_TYPE_CHAR_)                                               \
    X(signed char, WEFT_TYPE_I8) X(unsigned char, WEFT_TYPE_U8)                                    \
    X(short, WEFT_TYPE_I16) X(unsigned short, WEFT_TYPE_U16)                                       \
    X(int, WEFT_TYPE_I32) X(unsigned, WEFT_TYPE_U32)                                               \
    X(long, WEFT_TYPE_I64) X(unsigned long, WEFT_TYPE_U64)                                         \
    X(long long, WEFT_TYPE_I64) X(unsigned long long, WEFT_TYPE_U64)                               \
    X(float, WEFT_TYPE_F32) X(double, WEFT_TYPE_F64) X(long double, WEFT_TYPE_LONG_DOUBLE)

#ifndef __cplusplus

#define WEFT_VALUE_CASE_(type, tag) type: tag,
#define WEFT_ROW_CASE_(type, tag) type *: tag, const type *: tag,

#define WEFT_ELEMENT_TYPE_(pointer)                                                                \
    __extension__ _Generic((pointer), void *: WEFT_TYPE_VOID, const void *: WEFT_TYPE_VOID,        \
        default: WEFT_TYPE_OF_ELEMENT_(*WEFT_SIZED_(pointer)))
#define WEFT_TYPE_OF_ELEMENT_(x)                                                                   \
    _Generic((x), WEFT_NUMBERS_(WEFT_VALUE_CASE_)                                                  \
        default: !WEFT_IS_ARRAY_(x) ? WEFT_TYPE_STRUCT                                             \
                 : WEFT_TYPE_OF_ROW_(x, WEFT_TYPE_OF_ROW_(WEFT_INNER_(x), WEFT_TYPE_ROWS)))
#define WEFT_TYPE_OF_ROW_(x, other) _Generic((x), WEFT_NUMBERS_(WEFT_ROW_CASE_) default: other)
#define WEFT_INNER_(x) *__builtin_choose_expr(WEFT_IS_ARRAY_(x), (x), "")
#define WEFT_IS_ARRAY_(x)                                                                          \
    (WEFT_CLASS_(x) == WEFT_POINTER_CLASS_ &&                                                      \
     !__builtin_types_compatible_p(__typeof__(x), WEFT_DECAYED_(x)))
#define WEFT_SIZED_(pointer)                                                                       \
    (__extension__ _Generic((pointer), void *: (char *)0, const void *: (const char *)0,           \
                            default: (pointer)))
#define WEFT_SPACE_OF_(pointer)                                                                    \
    __builtin_types_compatible_p(__typeof__(*WEFT_SIZED_(pointer)) *,                              \
                                 const __typeof__(*WEFT_SIZED_(pointer)) *)                        \
        ? WEFT_SPACE_CONSTANT : WEFT_SPACE_GLOBAL
#define WEFT_ARRAY_(pointer, count, space, divisor)                                                \
    ((weft_array){(const void *)(pointer), (int64_t)(count), sizeof *WEFT_SIZED_(pointer),         \
                  WEFT_ELEMENT_TYPE_(pointer), (space), (divisor)})

/* A float would draw gcc's -Wdouble-promotion. */
#define WEFT_CLASS_(x) __builtin_classify_type(_Generic((x), float: 0.0, default: (x)))
#define WEFT_INTEGER_CLASS_ 1
#define WEFT_POINTER_CLASS_ 5
#define WEFT_DECAYED_(x) __typeof__(((void)0, (x)))
/* gcc gives a bit-field a type of its own, which travels as a long long. */
#define WEFT_FALSE_CASE_(type, tag) type: false,
#define WEFT_IS_BIT_FIELD_(x)                                                                      \
    __extension__ _Generic((x), WEFT_NUMBERS_(WEFT_FALSE_CASE_) __int128: false,                   \
        unsigned __int128: false, default: WEFT_CLASS_(x) == WEFT_INTEGER_CLASS_)
#define WEFT_HELD_(x) WEFT_DECAYED_(__builtin_choose_expr(WEFT_IS_BIT_FIELD_(x), 0LL, (x)))
#define WEFT_TAG_(x)                                                                               \
    {__extension__ _Generic((x), WEFT_NUMBERS_(WEFT_VALUE_CASE_)                                   \
         weft_array: WEFT_TYPE_ARRAY, weft_buffer *: WEFT_TYPE_BUFFER,                             \
         const weft_buffer *: WEFT_TYPE_BUFFER,                                                    \
         default: WEFT_CLASS_(x) == WEFT_POINTER_CLASS_ ? WEFT_TYPE_POINTER                        \
                  : WEFT_IS_BIT_FIELD_(x) ? WEFT_TYPE_I64 : WEFT_TYPE_STRUCT),                     \
     sizeof(WEFT_HELD_(x)), (WEFT_HELD_(x)[1]){(x)}},

#define WEFT_TAG_0_(range)
#define WEFT_TAG_1_(range, x) WEFT_TAG_(x)
#define WEFT_TAG_2_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_1_(range, __VA_ARGS__)
#define WEFT_TAG_3_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_2_(range, __VA_ARGS__)
#define WEFT_TAG_4_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_3_(range, __VA_ARGS__)
#define WEFT_TAG_5_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_4_(range, __VA_ARGS__)
#define WEFT_TAG_6_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_5_(range, __VA_ARGS__)
#define WEFT_TAG_7_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_6_(range, __VA_ARGS__)
#define WEFT_TAG_8_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_7_(range, __VA_ARGS__)
#define WEFT_TAG_9_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_8_(range, __VA_ARGS__)
#define WEFT_TAG_10_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_9_(range, __VA_ARGS__)
#define WEFT_TAG_11_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_10_(range, __VA_ARGS__)
#define WEFT_TAG_12_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_11_(range, __VA_ARGS__)
#define WEFT_TAG_13_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_12_(range, __VA_ARGS__)
#define WEFT_TAG_14_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_13_(range, __VA_ARGS__)
#define WEFT_TAG_15_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_14_(range, __VA_ARGS__)
#define WEFT_TAG_16_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_15_(range, __VA_ARGS__)
#define WEFT_TAG_17_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_16_(range, __VA_ARGS__)
#define WEFT_TAG_18_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_17_(range, __VA_ARGS__)
#define WEFT_TAG_19_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_18_(range, __VA_ARGS__)
#define WEFT_TAG_20_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_19_(range, __VA_ARGS__)
#define WEFT_TAG_21_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_20_(range, __VA_ARGS__)
#define WEFT_TAG_22_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_21_(range, __VA_ARGS__)
#define WEFT_TAG_23_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_22_(range, __VA_ARGS__)
#define WEFT_TAG_24_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_23_(range, __VA_ARGS__)
#define WEFT_TAG_25_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_24_(range, __VA_ARGS__)
#define WEFT_TAG_26_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_25_(range, __VA_ARGS__)
#define WEFT_TAG_27_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_26_(range, __VA_ARGS__)
#define WEFT_TAG_28_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_27_(range, __VA_ARGS__)
#define WEFT_TAG_29_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_28_(range, __VA_ARGS__)
#define WEFT_TAG_30_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_29_(range, __VA_ARGS__)
#define WEFT_TAG_31_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_30_(range, __VA_ARGS__)
#define WEFT_TAG_32_(range, x, ...) WEFT_TAG_(x) WEFT_TAG_31_(range, __VA_ARGS__)
#define WEFT_PICK_(range, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16,   \
    a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count,         \
    ...) count
#define WEFT_COUNT_(...) WEFT_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21,   \
    20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
#define WEFT_FIRST_(first, ...) first
#define WEFT_RUN_(kernel, ...) WEFT_RUN_COUNTED_(kernel, WEFT_COUNT_(__VA_ARGS__), __VA_ARGS__)
#define WEFT_RUN_COUNTED_(kernel, count, ...) WEFT_RUN_TAGGED_(kernel, count, __VA_ARGS__)
#define WEFT_RUN_TAGGED_(kernel, count, ...)                                                       \
    weft_run_((weft_kernel)(kernel), WEFT_FIRST_(__VA_ARGS__, 0),                                  \
              (weft_argument[]){WEFT_TAG_##count##_(__VA_ARGS__) {WEFT_TYPE_VOID, 0, NULL}}, count)

#endif
/* clang-format on */

#endif
