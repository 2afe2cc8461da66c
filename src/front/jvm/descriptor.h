/* The JVM's spelling of types: "I", "[F", "Ljava/lang/String;" and, for methods, "(I[F)V". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What follows the field type that starts `text`, or null if none does. */
const char *skip_type(const char *text);

bool is_field_descriptor(const char *text);
bool is_method_descriptor(const char *text);

/* The rest take valid descriptors. */
const char *result_type(const char *method_descriptor);

#define FOR_EACH_ARGUMENT(type, method_descriptor)                                                 \
    for (const char *type = (method_descriptor) + 1; *type != ')'; type = skip_type(type))

static inline bool is_reference_type(const char *type) {
    return *type == 'L' || *type == '[';
}

static inline bool is_array_of_numbers(const char *type) {
    return *type == '[' && !is_reference_type(type + 1);
}

/* The bytes of a primitive type. */
size_t primitive_size(char type);
