#pragma once

#include "base/error.h"

#include <jansson.h>

/* Takes the value, which is null if it could not be made. */
static inline weft_status print_json(json_t *value) {
    if (!value)
        return fail(WEFT_ERROR_ARGUMENT, "cannot write JSON: a name is not UTF-8");
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
    return WEFT_OK;
}
