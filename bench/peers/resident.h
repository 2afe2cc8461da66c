/* Weft in explicit mode, with every array resident in a buffer handle. */
#pragma once

#include "weft_launch.h"

#define RUNS_LOOPS false
#define DATA(host) ((weft_buffer *)array_at(host)->resident)

static inline void upload(struct array *array) {
    weft_buffer *buffer = array->resident;
    if (buffer)
        require(weft_put(buffer));
    else
        require(weft_buffer_create(weft_array(array->host, array->count * array->element_size),
                                   &buffer));
    array->resident = buffer;
}

static inline void download(struct array *array) {
    require(weft_get(array->resident));
}

static inline void await(struct array *array) {
    require(weft_get_part(array->resident, 0, (int64_t)array->element_size));
}

static inline void evict(struct array *array) {
    weft_buffer_free(array->resident);
}
