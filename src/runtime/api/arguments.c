/* Each message here continues a sentence whose subject is the argument. */
#include "runtime/api/arguments.h"

#include "base/error.h"
#include "base/numbers.h"
#include "runtime/api/conversion.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef WEFT_SPAN(void) any_span;

struct description {
    char text[48];
};

static struct description describe(weft_type type, size_t size) {
    static const char *const names[] = {
        [WEFT_TYPE_BOOL] = "bool",          [WEFT_TYPE_I8] = "char",
        [WEFT_TYPE_U8] = "unsigned char",   [WEFT_TYPE_I16] = "short",
        [WEFT_TYPE_U16] = "unsigned short", [WEFT_TYPE_I32] = "int",
        [WEFT_TYPE_U32] = "unsigned int",   [WEFT_TYPE_I64] = "int64_t",
        [WEFT_TYPE_U64] = "uint64_t",       [WEFT_TYPE_F32] = "float",
        [WEFT_TYPE_F64] = "double",         [WEFT_TYPE_VOID] = "void",
        [WEFT_TYPE_POINTER] = "pointer",    [WEFT_TYPE_ARRAY] = "weft_array",
        [WEFT_TYPE_BUFFER] = "weft_buffer", [WEFT_TYPE_LONG_DOUBLE] = "long double",
    };
    struct description description;
    if (type < COUNT_OF(names) && names[type])
        snprintf(description.text, sizeof description.text, "%s", names[type]);
    else
        snprintf(description.text, sizeof description.text, "%zu-byte %s", size,
                 type == WEFT_TYPE_STRUCT ? "struct" : "rows");
    return description;
}

static weft_status wrong_type(const weft_argument *argument, const char *expected,
                              struct description detail) {
    return fail(WEFT_ERROR_ARGUMENT, "has type %s, but the kernel takes %s%s",
                describe(argument->type, argument->size).text, expected, detail.text);
}

static struct description describe_parameter(const struct parameter *parameter) {
    return describe(parameter->type, parameter->element_size);
}

/* ---- Arrays ---- */

/* An array's element may be a whole row of the parameter's. */
static bool elements_suit(const weft_array *array, const struct parameter *parameter) {
    if (array->type == WEFT_TYPE_VOID || parameter->type == WEFT_TYPE_VOID)
        return true;
    if (array->type == WEFT_TYPE_ROWS)
        return array->element_size % parameter->element_size == 0;
    if (array->type == WEFT_TYPE_STRUCT)
        return parameter->type == WEFT_TYPE_STRUCT &&
               array->element_size == parameter->element_size;
    return array->type == parameter->type;
}

static weft_status check_elements(const weft_array *array, const struct parameter *parameter) {
    if (elements_suit(array, parameter))
        return WEFT_OK;
    return fail(WEFT_ERROR_ARGUMENT, "is an array of %s, but the kernel takes an array of %s",
                describe(array->type, array->element_size).text,
                describe_parameter(parameter).text);
}

static weft_status resolve_array(const weft_array *array, const struct parameter *parameter,
                                 struct value *value) {
    *value = (struct value){.kind = VALUE_HOST,
                            .constant = array->space == WEFT_SPACE_CONSTANT,
                            .handle = (void *)array->data,
                            .count = array->count,
                            .element_size = array->element_size};
    if (array->space == WEFT_SPACE_LOCAL) {
        value->kind = VALUE_LOCAL;
        value->group_divisor = array->group_divisor;
    }
    return check_elements(array, parameter);
}

static weft_status resolve_buffer(weft_buffer *buffer, const struct parameter *parameter,
                                  struct value *value) {
    *value = (struct value){.kind = buffer ? VALUE_BUFFER : VALUE_NULL, .buffer = buffer};
    if (!buffer)
        return WEFT_OK;
    value->constant = buffer_elements(buffer)->space == WEFT_SPACE_CONSTANT;
    return check_elements(buffer_elements(buffer), parameter);
}

static weft_status resolve_pointer(const void *pointer, struct value *value) {
    value->kind = VALUE_NULL;
    if (pointer)
        return fail(WEFT_ERROR_ARGUMENT, "is a bare pointer, whose length is unknown: pass "
                                         "weft_array(pointer, count) instead");
    return WEFT_OK;
}

/* ---- Arguments ---- */

static weft_status resolve_member(const char *member, const struct parameter *parameter,
                                  struct value *value) {
    if (parameter->kind == PARAMETER_SCALAR) {
        value->kind = VALUE_SCALAR;
        value->bits = convert_number(member, parameter->type, parameter->type);
        return WEFT_OK;
    }
    any_span span;
    memcpy(&span, member, sizeof span);
    if (span.weft_buffer_)
        return resolve_buffer(span.weft_buffer_, parameter, value);
    *value = (struct value){.kind = VALUE_HOST,
                            .handle = span.data,
                            .count = span.count,
                            .element_size = parameter->element_size};
    return WEFT_OK;
}

static weft_status resolve_whole(const weft_argument *argument, const struct parameter *parameter,
                                 struct value *value) {
    if (parameter->kind == PARAMETER_SCALAR) {
        if (!is_number(argument->type))
            return wrong_type(argument, "a number of type ", describe_parameter(parameter));
        value->kind = VALUE_SCALAR;
        value->bits = convert_number(argument->value, argument->type, parameter->type);
        return WEFT_OK;
    }
    switch (argument->type) {
    case WEFT_TYPE_ARRAY: return resolve_array(argument->value, parameter, value);
    case WEFT_TYPE_BUFFER:
        return resolve_buffer(*(weft_buffer *const *)argument->value, parameter, value);
    case WEFT_TYPE_POINTER: return resolve_pointer(*(void *const *)argument->value, value);
    default: return wrong_type(argument, "an array of ", describe_parameter(parameter));
    }
}

static weft_status check_argument(const weft_argument *argument, const struct argument *expected) {
    if (!argument->value)
        return fail(WEFT_ERROR_ARGUMENT, "has a null address for its value");
    if (expected->struct_size &&
        (argument->type != WEFT_TYPE_STRUCT || argument->size != expected->struct_size))
        return wrong_type(argument, "a ", describe(WEFT_TYPE_STRUCT, expected->struct_size));
    return WEFT_OK;
}

static weft_status name_argument(weft_status status, size_t index, const char *name) {
    return fail(status, "argument %zu, '%s', %s", index + 1, name, weft_last_error());
}

weft_status resolve_arguments(const struct kernel_image *image, const weft_argument *arguments,
                              size_t count, struct value *values) {
    if (count != image->argument_count)
        return fail(WEFT_ERROR_ARGUMENT, "it takes %zu argument%s, but was given %zu",
                    image->argument_count, image->argument_count == 1 ? "" : "s", count);
    if (count && !arguments)
        return fail(WEFT_ERROR_ARGUMENT, "the list of arguments is null");
    for (size_t i = 0; i < count; i++) {
        weft_status status = check_argument(&arguments[i], &image->arguments[i]);
        if (status != WEFT_OK)
            return name_argument(status, i, image->arguments[i].name);
    }
    for (size_t i = 0; i < image->parameter_count; i++) {
        const struct parameter *parameter = &image->parameters[i];
        values[i] = (struct value){.kind = VALUE_NULL};
        if (parameter->kind == PARAMETER_LOCAL || is_log_parameter(image, i))
            continue;
        const weft_argument *argument = &arguments[parameter->argument];
        weft_status status = image->arguments[parameter->argument].struct_size
                                 ? resolve_member((const char *)argument->value + parameter->offset,
                                                  parameter, &values[i])
                                 : resolve_whole(argument, parameter, &values[i]);
        if (status != WEFT_OK)
            return name_argument(status, parameter->argument, parameter->name);
    }
    return WEFT_OK;
}
