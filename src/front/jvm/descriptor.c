#include "front/jvm/descriptor.h"

#include <string.h>

enum { MAX_DIMENSIONS = 255 };

const char *skip_type(const char *text) {
    size_t dimensions = strspn(text, "[");
    if (dimensions > MAX_DIMENSIONS)
        return NULL;
    text += dimensions;
    if (*text != 'L')
        return *text && strchr("ZBCSIJFD", *text) ? text + 1 : NULL;
    size_t length = strcspn(text, ";[.");
    return length > 1 && text[length] == ';' ? text + length + 1 : NULL;
}

bool is_field_descriptor(const char *text) {
    const char *end = skip_type(text);
    return end && !*end;
}

bool is_method_descriptor(const char *text) {
    if (*text++ != '(')
        return false;
    while (text && *text != ')')
        text = skip_type(text);
    return text && (strcmp(text, ")V") == 0 || is_field_descriptor(text + 1));
}

const char *result_type(const char *method_descriptor) {
    /* A class's name may itself hold a parenthesis. */
    const char *type = method_descriptor + 1;
    while (*type != ')')
        type = skip_type(type);
    return type + 1;
}

size_t primitive_size(char type) {
    switch (type) {
    case 'Z':
    case 'B': return 1;
    case 'C':
    case 'S': return 2;
    case 'J':
    case 'D': return 8;
    default: return 4;
    }
}
