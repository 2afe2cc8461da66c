#include "jni/item_times.h"

#include "base/numbers.h"
#include "base/pool.h"

#include <math.h>

enum { MOST_LANES = 64 };

static float size_of(const struct parameter *parameter, const struct value *value) {
    union {
        uint64_t bits;
        float as_float;
        double as_double;
    } number = {value->bits};
    if (value->kind != VALUE_SCALAR)
        return (float)value->count;
    switch (parameter->type) {
    case WEFT_TYPE_F32: return fabsf(number.as_float);
    case WEFT_TYPE_F64: return (float)fabs(number.as_double);
    case WEFT_TYPE_I64: return fabsf((float)(int64_t)number.bits);
    default: return fabsf((float)(int32_t)number.bits);
    }
}

bool is_beyond_experience(const struct item_times *times, const struct launch_request *request) {
    const struct kernel_image *image = &request->kernel->image;
    for (size_t i = 0; i < image->parameter_count; i++)
        if (size_of(&image->parameters[i], &request->values[i]) > times->safe_sizes[i])
            return true;
    return !times->has_been_timed;
}

void extend_experience(struct item_times *times, const struct launch_request *request,
                       struct hold_times held) {
    if (held.longest > LONG_ITEM_NANOSECONDS)
        return;
    const weft_range *range = request->range;
    float items = (float)range->size[0] * (float)range->size[1] * (float)range->size[2];
    float turns = MAX(1, items / (float)(MOST_LANES * pool_thread_count())) * (float)range->passes;
    float item = MIN((float)held.longest, (float)held.total / turns) + 1;
    float headroom = powf((float)LONG_ITEM_NANOSECONDS / item,
                          1 / (float)request->kernel->prepared.traits.loops.depth);
    const struct kernel_image *image = &request->kernel->image;
    for (size_t i = 0; i < image->parameter_count; i++) {
        float size = fmaxf(1, size_of(&image->parameters[i], &request->values[i]));
        times->safe_sizes[i] = fmaxf(times->safe_sizes[i], size * fmaxf(1, headroom));
    }
    times->has_been_timed = true;
}
