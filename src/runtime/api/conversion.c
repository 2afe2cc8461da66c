#include "runtime/api/conversion.h"

#include <math.h>
#include <string.h>

union number {
    uint64_t bits;
    float f32;
    double f64;
    long double extended;
};

static size_t number_size(weft_type type) {
    static const uint8_t sizes[] = {
        [WEFT_TYPE_BOOL] = 1, [WEFT_TYPE_I8] = 1,  [WEFT_TYPE_U8] = 1,
        [WEFT_TYPE_I16] = 2,  [WEFT_TYPE_U16] = 2, [WEFT_TYPE_I32] = 4,
        [WEFT_TYPE_U32] = 4,  [WEFT_TYPE_I64] = 8, [WEFT_TYPE_U64] = 8,
        [WEFT_TYPE_F32] = 4,  [WEFT_TYPE_F64] = 8, [WEFT_TYPE_LONG_DOUBLE] = sizeof(long double),
    };
    return sizes[type];
}

static bool is_floating(weft_type type) {
    return type >= WEFT_TYPE_F32;
}

static bool is_signed(weft_type type) {
    return type == WEFT_TYPE_I8 || type == WEFT_TYPE_I16 || type == WEFT_TYPE_I32 ||
           type == WEFT_TYPE_I64;
}

static unsigned unused_bits(weft_type type) {
    return 64 - 8 * (unsigned)number_size(type);
}

/* A long double holds every number exactly, so going through one rounds only once. */
static long double exact_value(const union number *number, weft_type type) {
    if (type == WEFT_TYPE_F32)
        return number->f32;
    if (type == WEFT_TYPE_F64)
        return number->f64;
    if (type == WEFT_TYPE_LONG_DOUBLE)
        return number->extended;
    return is_signed(type) ? (long double)(int64_t)number->bits : (long double)number->bits;
}

static uint64_t saturate(long double value, weft_type type) {
    uint64_t most = UINT64_MAX >> (unused_bits(type) + is_signed(type));
    int64_t least = is_signed(type) ? -(int64_t)most - 1 : 0;
    if (isnan(value))
        return 0;
    if (value >= (long double)most)
        return most;
    if (value <= (long double)least)
        return (uint64_t)least;
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

/* Copies of a constant size, which are single loads. */
static uint64_t load_bits(const void *value, size_t size) {
    uint64_t bits = 0;
    if (size == 4)
        memcpy(&bits, value, 4);
    else if (size == 8)
        memcpy(&bits, value, 8);
    else
        memcpy(&bits, value, size);
    return bits;
}

uint64_t convert_number(const void *value, weft_type from, weft_type to) {
    union number number = {0}, result = {0};
    if (from == WEFT_TYPE_LONG_DOUBLE)
        memcpy(&number.extended, value, sizeof number.extended);
    else
        number.bits = load_bits(value, number_size(from));
    if (from == to && to != WEFT_TYPE_BOOL)
        return number.bits;
    if (is_signed(from))
        number.bits = (uint64_t)((int64_t)(number.bits << unused_bits(from)) >> unused_bits(from));

    if (to == WEFT_TYPE_BOOL)
        return exact_value(&number, from) != 0;
    if (to == WEFT_TYPE_F32)
        result.f32 = (float)exact_value(&number, from);
    else if (to == WEFT_TYPE_F64)
        result.f64 = (double)exact_value(&number, from);
    else
        result.bits = is_floating(from) ? saturate(exact_value(&number, from), to) : number.bits;
    return result.bits & UINT64_MAX >> unused_bits(to);
}
