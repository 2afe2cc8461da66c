#include "front/c/signature.h"

#include "base/error.h"
#include "base/numbers.h"
#include "front/c/debug_info.h"
#include "front/c/variables.h"
#include "ir/limits.h"

#include <inttypes.h>
#include <string.h>

typedef WEFT_SPAN(char) span_layout;

/* The parameter that is being described: all of an argument, or a member of one. */
struct part {
    const char *name;
    uint32_t argument;
    uint64_t offset;
};

static weft_status add_parameter(struct translation *translation, struct part part,
                                 struct parameter parameter) {
    if (translation->parameters.count == MAX_PARAMETERS)
        return refuse(translation, "pass large arrays as pointers, or in a struct as a WEFT_SPAN",
                      "with structs taken apart, the kernel has more than %d parameters",
                      MAX_PARAMETERS);
    parameter.name = part.name;
    parameter.argument = part.argument;
    parameter.offset = (uint32_t)part.offset;
    LIST_PUSH(translation->unit->arena, translation->parameters, parameter);
    return WEFT_OK;
}

static weft_status add_scalar(struct translation *translation, struct part part, weft_type type,
                              uint64_t size) {
    return add_parameter(translation, part,
                         (struct parameter){.kind = PARAMETER_SCALAR,
                                            .type = type,
                                            .element_size = (uint32_t)size,
                                            .alignment = (uint32_t)size});
}

/* For what has no numbers of its own to be taken apart into: a union, or bit-fields. */
static weft_status add_bytes(struct translation *translation, struct part part, uint64_t size) {
    for (uint64_t end = part.offset + size; part.offset < end;) {
        uint64_t piece = lowest_bit(part.offset | (end - part.offset) | sizeof(uint32_t));
        TRY(add_scalar(translation, part, WEFT_TYPE_U8 + 2 * __builtin_ctzll(piece), piece));
        part.offset += piece;
    }
    return WEFT_OK;
}

static weft_status refuse_long_double(struct translation *translation, struct part part) {
    return refuse(translation, "use double", "'%s' uses long double, which a kernel cannot",
                  part.name);
}

/* A span counts whole rows, and a pointer parameter counts their innermost elements. */
static weft_status add_buffer(struct translation *translation, struct part part,
                              struct source_type pointer, bool counts_rows) {
    struct unit *unit = translation->unit;
    struct source_type row = describe_type(unit, pointer.element), element = row;
    while (element.kind == SOURCE_ARRAY)
        element = describe_type(unit, element.element);
    if (element.kind == SOURCE_FUNCTION)
        return refuse_function_pointer(translation);
    if (element.kind == SOURCE_LONG_DOUBLE)
        return refuse_long_double(translation, part);
    if (element.kind == SOURCE_POINTER)
        return refuse(translation, "pass one flat array, and another of offsets into it",
                      "'%s' is an array of pointers, and a buffer cannot hold pointers", part.name);
    uint64_t size = counts_rows ? row.size : element.size;
    if (size == 0 || size > UINT32_MAX)
        return refuse(translation, "use elements of at least a byte and under 4 GiB",
                      "the elements of '%s' have %" PRIu64 " bytes", part.name, size);
    return add_parameter(
        translation, part,
        (struct parameter){.kind = PARAMETER_BUFFER,
                           .type = element.number,
                           .element_size = (uint32_t)size,
                           .alignment = (uint32_t)source_alignment(unit, element)});
}

static bool is_span(struct unit *unit, struct source_type type) {
    return type.size == sizeof(span_layout) && member_count(type) == 3 &&
           strcmp(describe_member(unit, type, 2).name, "weft_buffer_") == 0;
}

static bool holds_pointer(struct unit *unit, struct source_type type) {
    if (type.kind == SOURCE_ARRAY)
        return holds_pointer(unit, describe_type(unit, type.element));
    for (unsigned i = 0; i < member_count(type); i++)
        if (holds_pointer(unit, describe_type(unit, describe_member(unit, type, i).type)))
            return true;
    return type.kind == SOURCE_POINTER;
}

static weft_status add_value(struct translation *translation, struct part part,
                             struct source_type type);

static weft_status add_members(struct translation *translation, struct part whole,
                               struct source_type type) {
    struct unit *unit = translation->unit;
    uint64_t covered = 0; /* bit-fields share bytes */
    for (unsigned i = 0; i < member_count(type); i++) {
        struct source_member member = describe_member(unit, type, i);
        uint64_t begin = MAX(covered, member.offset);
        covered = MAX(covered, member.offset + member.size);
        struct part part = {whole.name, whole.argument, whole.offset + begin};
        if (*member.name)
            part.name = arena_format(unit->arena, "%s.%s", whole.name, member.name);
        TRY(member.is_bit_field ? add_bytes(translation, part, covered - begin)
                                : add_value(translation, part, describe_type(unit, member.type)));
    }
    return WEFT_OK;
}

static weft_status add_elements(struct translation *translation, struct part whole,
                                struct source_type type) {
    struct unit *unit = translation->unit;
    struct source_type element = describe_type(unit, type.element);
    for (uint64_t i = 0; element.size && i < type.size / element.size; i++) {
        struct part part = {arena_format(unit->arena, "%s[%" PRIu64 "]", whole.name, i),
                            whole.argument, whole.offset + i * element.size};
        TRY(add_value(translation, part, element));
    }
    return WEFT_OK;
}

static weft_status add_value(struct translation *translation, struct part part,
                             struct source_type type) {
    struct unit *unit = translation->unit;
    switch (type.kind) {
    case SOURCE_NUMBER: return add_scalar(translation, part, type.number, type.size);
    case SOURCE_LONG_DOUBLE: return refuse_long_double(translation, part);
    case SOURCE_ARRAY: return add_elements(translation, part, type);
    case SOURCE_STRUCT:
        if (!is_span(unit, type))
            return add_members(translation, part, type);
        return add_buffer(translation, part,
                          describe_type(unit, describe_member(unit, type, 0).type), true);
    default:
        if (!holds_pointer(unit, type))
            return add_bytes(translation, part, type.size);
        return refuse(translation,
                      "make it a struct member of type WEFT_SPAN(element), and fill it with "
                      "weft_span(pointer, count)",
                      "'%s' holds a bare pointer, whose array's length Weft cannot know",
                      part.name);
    }
}

static weft_status add_argument(struct translation *translation, struct source_parameter source) {
    struct unit *unit = translation->unit;
    struct source_type type = describe_type(unit, source.type);
    struct part part = {source.name, (uint32_t)translation->arguments.count, 0};
    bool is_struct = type.kind != SOURCE_NUMBER && type.kind != SOURCE_POINTER;
    set_location(translation, source.location);
    if (type.size == 0)
        return refuse(translation, "leave it out", "'%s' is an empty struct", source.name);
    LIST_PUSH(unit->arena, translation->arguments,
              (struct argument){source.name, is_struct ? (uint32_t)type.size : 0});
    return type.kind == SOURCE_POINTER ? add_buffer(translation, part, type, false)
                                       : add_value(translation, part, type);
}

/* A struct stands as an array of integers that has its size and alignment. */
static LLVMTypeRef element_type(const struct unit *unit, const struct parameter *parameter) {
    LLVMTypeRef type = integer_of_size(unit, MIN(parameter->alignment, sizeof(uint64_t)));
    if (parameter->type == WEFT_TYPE_F32 || parameter->type == WEFT_TYPE_F64)
        type = parameter->type == WEFT_TYPE_F32 ? unit->f32 : unit->f64;
    uint64_t count = parameter->element_size / type_size(unit, type);
    return count == 1 ? type : LLVMArrayType2(type, count);
}

static LLVMValueRef add_kernel_function(struct translation *translation) {
    struct unit *unit = translation->unit;
    LLVMTypeRef slots[MAX_SLOTS];
    unsigned count = 0;
    for (size_t i = 0; i < translation->parameters.count; i++) {
        const struct parameter *parameter = &translation->parameters.items[i];
        if (parameter->kind == PARAMETER_SCALAR) {
            slots[count++] = element_type(unit, parameter);
        } else {
            slots[count++] = unit->pointer;
            slots[count++] = unit->i64;
        }
    }
    LLVMValueRef function =
        LLVMAddFunction(unit->module, "", LLVMFunctionType(unit->void_type, slots, count, false));
    add_function_attribute(function, "nounwind");
    add_function_attribute(function, "null_pointer_is_valid");
    return function;
}

static LLVMValueRef slot_of(const struct translation *translation, size_t parameter, unsigned n) {
    return LLVMGetParam(translation->kernel,
                        parameter_first_slot(translation->parameters.items, parameter) + n);
}

static LLVMValueRef value_of_parameter(struct translation *translation, size_t index) {
    const struct parameter *parameter = &translation->parameters.items[index];
    if (parameter->kind == PARAMETER_SCALAR)
        return slot_of(translation, index, 0);
    return add_handle(translation,
                      (struct root){.kind = ROOT_BUFFER,
                                    .name = parameter->name,
                                    .element = element_type(translation->unit, parameter),
                                    .alignment = parameter->alignment,
                                    .parameter = (int32_t)index});
}

/* Puts a struct back together in a variable, with room for the ABI to read whole words. */
static LLVMValueRef assemble_struct(struct translation *translation, uint32_t argument) {
    struct unit *unit = translation->unit;
    uint64_t words = divide_rounding_up(translation->arguments.items[argument].struct_size, 8);
    LLVMValueRef variable = build_variable(unit, LLVMArrayType2(unit->i64, words));
    build_zeroing(unit, variable);
    for (size_t i = 0; i < translation->parameters.count; i++) {
        const struct parameter *parameter = &translation->parameters.items[i];
        if (parameter->argument != argument)
            continue;
        LLVMValueRef member = advance_pointer(unit, variable, parameter->offset);
        LLVMBuildStore(unit->builder, value_of_parameter(translation, i), member);
        if (parameter->kind == PARAMETER_BUFFER)
            LLVMBuildStore(unit->builder, slot_of(translation, i, 1),
                           advance_pointer(unit, member, offsetof(span_layout, count)));
    }
    return variable;
}

static size_t first_parameter_of(const struct translation *translation, uint32_t argument) {
    size_t index = 0;
    while (index < translation->parameters.count &&
           translation->parameters.items[index].argument != argument)
        index++;
    return index;
}

static bool is_second_word(LLVMValueRef source_parameter) {
    return source_parameter && strstr(value_name(source_parameter), ".coerce1");
}

/* The x86-64 ABI passes a struct by its address, or as one or two words that clang names so. */
static void pass_struct(struct translation *translation, uint32_t argument, value_list *values) {
    struct unit *unit = translation->unit;
    LLVMValueRef variable = assemble_struct(translation, argument);
    if (type_passed_by_address(translation->source, (unsigned)values->count)) {
        LIST_PUSH(unit->arena, *values, variable);
        return;
    }
    LLVMValueRef word = LLVMGetParam(translation->source, (unsigned)values->count);
    /* A first word that is all padding is left out. */
    size_t first = first_parameter_of(translation, argument);
    bool skips_word = first < translation->parameters.count &&
                      translation->parameters.items[first].offset >= sizeof(uint64_t) &&
                      !is_second_word(LLVMGetNextParam(word));
    uint64_t offset = skips_word ? sizeof(uint64_t) : 0;
    do {
        LLVMValueRef address = advance_pointer(unit, variable, offset);
        LIST_PUSH(unit->arena, *values, build_any_load(unit, LLVMTypeOf(word), address));
        word = LLVMGetNextParam(word);
        offset += sizeof(uint64_t);
    } while (is_second_word(word));
}

static weft_status pass_scalar(struct translation *translation, uint32_t argument,
                               value_list *values) {
    struct unit *unit = translation->unit;
    LLVMValueRef value = value_of_parameter(translation, first_parameter_of(translation, argument));
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(translation->source, (unsigned)values->count));
    if (type == unit->i1)
        value = LLVMBuildIsNotNull(unit->builder, value, "");
    if (type != LLVMTypeOf(value))
        return refuse(translation, "give the parameters' types between the parentheses",
                      "a kernel cannot have an old-style definition");
    LIST_PUSH(unit->arena, *values, value);
    return WEFT_OK;
}

weft_status begin_kernel(struct translation *translation, value_list *source_arguments) {
    struct unit *unit = translation->unit;
    if (returns_value(unit, translation->source))
        return refuse(translation, "store the result through a pointer parameter",
                      "a kernel must return void");
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(translation->source)))
        return refuse(translation, "pass an array and its length",
                      "a kernel cannot take variable arguments");
    source_parameter_list parameters = source_parameters(unit, translation->source);
    for (size_t i = 0; i < parameters.count; i++)
        TRY(add_argument(translation, parameters.items[i]));

    translation->kernel = add_kernel_function(translation);
    LLVMPositionBuilderAtEnd(
        unit->builder, LLVMAppendBasicBlockInContext(unit->context, translation->kernel, "entry"));
    set_location(translation, function_location(unit, translation->source));
    for (uint32_t i = 0; i < translation->arguments.count; i++) {
        if (translation->arguments.items[i].struct_size)
            pass_struct(translation, i, source_arguments);
        else
            TRY(pass_scalar(translation, i, source_arguments));
    }
    LLVMBasicBlockRef body = append_block(unit, "body");
    LLVMBuildBr(unit->builder, body);
    LLVMPositionBuilderAtEnd(unit->builder, body);
    return WEFT_OK;
}

weft_status add_hidden_buffer(struct translation *translation, const char *name,
                              LLVMValueRef *handle) {
    TRY(add_parameter(translation, (struct part){.name = name},
                      (struct parameter){.kind = PARAMETER_BUFFER,
                                         .type = WEFT_TYPE_U64,
                                         .element_size = sizeof(uint64_t),
                                         .alignment = sizeof(uint64_t)}));
    *handle = value_of_parameter(translation, translation->parameters.count - 1);
    return WEFT_OK;
}

static weft_status add_locals(struct translation *translation) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < translation->roots.count; i++) {
        struct root *root = translation->roots.items[i];
        if (root->kind != ROOT_LOCAL)
            continue;
        uint64_t size = type_size(translation->unit, root->element);
        uint64_t count = LLVMConstIntGetZExtValue(root->count);
        bytes += size * count;
        if (bytes > MAX_LOCAL_BYTES)
            return refuse(translation, "use smaller tiles, or keep the data in a buffer",
                          "with '%s', the kernel has %" PRIu64
                          " bytes of local memory, and the limit is %d",
                          root->name, bytes, MAX_LOCAL_BYTES);
        root->parameter = (int32_t)translation->parameters.count;
        TRY(add_parameter(translation, (struct part){.name = root->name},
                          (struct parameter){.kind = PARAMETER_LOCAL,
                                             .type = WEFT_TYPE_STRUCT,
                                             .element_size = (uint32_t)size,
                                             .alignment = (uint32_t)root->alignment,
                                             .local_count = (uint32_t)count}));
    }
    return WEFT_OK;
}

weft_status finish_signature(struct translation *translation) {
    set_location(translation, NULL);
    TRY(add_locals(translation));
    LLVMValueRef draft = translation->kernel;
    translation->kernel = add_kernel_function(translation);
    LLVMSetValueName2(translation->kernel, KERNEL_FUNCTION_NAME, strlen(KERNEL_FUNCTION_NAME));
    move_body(draft, translation->kernel);
    for (unsigned i = 0; i < LLVMCountParams(draft); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(draft, i), LLVMGetParam(translation->kernel, i));
    LLVMDeleteFunction(draft);

    for (size_t i = 0; i < translation->roots.count; i++) {
        struct root *root = translation->roots.items[i];
        if (root->parameter != NO_PARAMETER)
            root->address = slot_of(translation, (size_t)root->parameter, 0);
        if (root->kind == ROOT_BUFFER)
            root->count = slot_of(translation, (size_t)root->parameter, 1);
    }
    return WEFT_OK;
}
