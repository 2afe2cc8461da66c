#include "jni/binding.h"

#include "base/error.h"
#include "base/os/clock.h"
#include "front/jvm/descriptor.h"

#include <string.h>

/* ---- Finding the program ---- */

static jobject object_at(const struct binding *binding, const struct jvm_path *path) {
    if (path->field && !is_reference_type(path->field->descriptor))
        return path->field->owner->reference; /* any object will do to hold a static */
    return binding->paths[path->number].object;
}

static weft_status list_need_objects(struct binding *binding) {
    JNIEnv *env = binding->env;
    const struct jvm_program *program = &binding->program->translated;
    binding->need_arrays = JNI(NewObjectArray, (jsize)program->needs.count, java.object, NULL);
    TRY(check_pending(env));
    for (size_t i = 0; i < program->needs.count; i++)
        if (program->needs.items[i].path) {
            JNI(SetObjectArrayElement, binding->need_arrays, (jsize)i,
                object_at(binding, program->needs.items[i].path));
            TRY(check_pending(env));
        }
    return WEFT_OK;
}

/* Leaves no numbers if the pools turn out not to be as the program assumes. */
static weft_status fill_pools(struct binding *binding, bool is_explicit) {
    JNIEnv *env = binding->env;
    TRY(list_need_objects(binding));
    binding->need_numbers =
        JNI(CallObjectMethod, binding->pools, java.bind_pools, binding->program->layout.version,
            binding->program->plan, binding->need_arrays, is_explicit);
    return check_pending(env);
}

const struct program *find_current_program(JNIEnv *env, struct entry *entry, struct layout layout,
                                           jobject kernel, jobject pools) {
    struct binding binding;
    binding.env = env;
    const struct program *program = binding.program =
        entry_find(env, entry, layout, kernel, binding.paths);
    if (!program || !program->plan || !program->translated.depends_on_members)
        return program;
    bool is_current =
        list_need_objects(&binding) == WEFT_OK &&
        JNI(CallBooleanMethod, pools, java.are_pools_current, program->plan, binding.need_arrays);
    return check_pending(env) == WEFT_OK && is_current ? program : NULL;
}

weft_status binding_open(JNIEnv *env, struct entry *entry, struct layout layout, jobject kernel,
                         jobject pools, bool is_explicit, struct binding *binding) {
    binding->env = env;
    binding->pools = pools;
    binding->may_conflict = false;
    binding->rows = NULL;
    binding->compile_nanoseconds = 0;
    struct program *program = binding->program =
        entry_find(env, entry, layout, kernel, binding->paths);
    if (!program)
        return check_pending(env);
    if (program->refusal)
        return fail(WEFT_ERROR_KERNEL, "%s", program->refusal);
    if (program->plan) {
        TRY(fill_pools(binding, is_explicit));
        if (!binding->need_numbers) {
            binding->program = NULL;
            return WEFT_OK;
        }
        JNI(GetIntArrayRegion, binding->need_numbers, (jsize)program->translated.needs.count, 1,
            &binding->may_conflict);
    }
    if (!program->kernel) {
        int64_t start = clock_nanoseconds();
        TRY(entry_prepare(entry, program));
        binding->compile_nanoseconds = clock_nanoseconds() - start;
    }
    return WEFT_OK;
}

void binding_close(struct binding *binding) {
    rows_free(binding->env, binding->rows);
}

/* ---- Lengths ---- */

/* The length of an array's first row, `depth` levels down; 0 if there is none. */
static jsize length_at_depth(JNIEnv *env, jarray array, size_t depth) {
    jsize length = array ? JNI(GetArrayLength, array) : 0;
    if (!depth || !length)
        return length;
    jarray row = JNI(GetObjectArrayElement, array, 0);
    length = length_at_depth(env, row, depth - 1);
    JNI(DeleteLocalRef, row);
    return length;
}

static bool has_lengths(JNIEnv *env, jarray array, const jsize *lengths, size_t dimensions) {
    bool fits = array && JNI(GetArrayLength, array) == lengths[0];
    for (jsize i = 0; fits && dimensions > 1 && i < lengths[0]; i++) {
        jarray row = JNI(GetObjectArrayElement, array, i);
        fits = has_lengths(env, row, lengths + 1, dimensions - 1);
        JNI(DeleteLocalRef, row);
    }
    return fits;
}

/* The innermost elements of a local or scratch array, whose Java array gives only the shape. */
static weft_status count_elements(const struct binding *binding, const struct jvm_path *path,
                                  int64_t *count) {
    jarray array = binding->paths[path->number].object;
    size_t dimensions = strspn(path->field->descriptor, "[");
    jsize lengths[MAX_NEST_DIMENSIONS] = {0};
    *count = 1;
    for (size_t depth = 0; depth < dimensions && *count <= INT32_MAX; depth++)
        *count *= lengths[depth] = length_at_depth(binding->env, array, depth);
    if (dimensions > 1 &&
        (*count > INT32_MAX || !has_lengths(binding->env, array, lengths, dimensions)))
        return fail(WEFT_ERROR_LIMIT,
                    "the array %s is local or scratch, so its rows must have one length, and fewer "
                    "than 2^31 elements in all",
                    path->name);
    return WEFT_OK;
}

static weft_status check_shapes(const struct binding *binding) {
    JNIEnv *env = binding->env;
    const struct jvm_program *program = &binding->program->translated;
    for (size_t i = 0; i < program->paths.count; i++) {
        const struct jvm_path *path = program->paths.items[i];
        if (path->space.kind != SPACE_PRIVATE ||
            length_at_depth(env, binding->paths[i].object, 0) <= path->space.private_length)
            continue;
        set_reason("the array %s is longer than its private length of %d", path->name,
                   path->space.private_length);
        jstring text = new_string(env, weft_last_error());
        jthrowable exception =
            text ? JNI(NewObject, java.illegal_state, java.new_illegal_state, text) : NULL;
        if (exception)
            JNI(Throw, exception);
        return WEFT_ERROR_ARGUMENT;
    }
    return WEFT_OK;
}

/* ---- Values ---- */

static weft_status bind_local(struct binding *binding, size_t index) {
    const struct jvm_path *path = binding->program->translated.sources[index].path;
    struct value *value = &binding->values[index];
    value->kind = VALUE_LOCAL;
    value->group_divisor = path->space.group_divisor;
    value->count = path->space.group_multiplier;
    return value->group_divisor ? WEFT_OK : count_elements(binding, path, &value->count);
}

static weft_array elements_of(const struct value *value) {
    return (weft_array){.count = value->count, .element_size = value->element_size};
}

/* Parameters that are given one array get one handle. */
static void bind_implicit(struct binding *binding, size_t index, jarray array) {
    JNIEnv *env = binding->env;
    struct value *value = &binding->values[index];
    binding->arrays[index] = array;
    value->kind = VALUE_HOST;
    value->handle = &binding->arrays[index];
    for (const struct value *other = binding->values; other < value; other++)
        if (other->kind == VALUE_HOST && other->count == value->count &&
            other->handle == &binding->arrays[other - binding->values] &&
            other->element_size == value->element_size &&
            JNI(IsSameObject, *(jarray *)other->handle, array)) {
            value->handle = other->handle;
            return;
        }
}

/* `instance` is null for an array that is to move implicitly. */
static weft_status bind_array(struct binding *binding, size_t index, jarray array,
                              struct instance *instance, uint64_t key) {
    JNIEnv *env = binding->env;
    struct value *value = &binding->values[index];
    value->count = array ? JNI(GetArrayLength, array) : 0;
    if (instance) {
        const struct kernel *kernel = binding->program->kernel;
        value->kind = array ? VALUE_BUFFER : VALUE_NULL;
        return instance_hold(env, instance, key, array, elements_of(value),
                             bits_has(kernel->prepared.traits.written, index), &value->buffer);
    }
    if (array)
        bind_implicit(binding, index, array);
    return WEFT_OK;
}

static weft_status bind_rows(struct binding *binding, struct value *value,
                             const struct jvm_need *need, jobjectArray members, jsize count) {
    struct rows *rows;
    TRY(rows_find(&binding->rows, need->id, members, count, &rows));
    *value = need->kind == NEED_ROWS ? rows_memory(rows, value->element_size) : rows_offsets(rows);
    return WEFT_OK;
}

static weft_status bind_need(struct binding *binding, size_t index, struct instance *instance) {
    JNIEnv *env = binding->env;
    const struct jvm_program *program = &binding->program->translated;
    size_t number = program->sources[index].number;
    jint answer;
    JNI(GetIntArrayRegion, binding->need_numbers, (jsize)number, 1, &answer);
    if (program->image.parameters[index].kind == PARAMETER_SCALAR) {
        binding->values[index] = (struct value){VALUE_SCALAR, .bits = (uint32_t)answer};
        return WEFT_OK;
    }
    const struct jvm_need *need = &program->needs.items[number];
    jarray array = JNI(GetObjectArrayElement, binding->need_arrays, (jsize)number);
    if (need->kind == NEED_ROWS || need->kind == NEED_OFFSETS)
        return bind_rows(binding, &binding->values[index], need, array, answer);
    return bind_array(binding, index, array, answer ? instance : NULL,
                      (uint64_t)need->id << 8 | need->kind);
}

static weft_status bind_parameter(struct binding *binding, size_t index, struct instance *instance,
                                  bool is_explicit) {
    const struct program *program = binding->program;
    const struct parameter *parameter = &program->translated.image.parameters[index];
    const struct jvm_source *source = &program->translated.sources[index];
    struct value *value = &binding->values[index];
    *value = (struct value){VALUE_NULL, .element_size = parameter->element_size};
    if (source->kind == SOURCE_NEED)
        return bind_need(binding, index, instance);

    union field_value field = binding->paths[source->path->number];
    uint64_t key = program->accesses.items[source->path->number].key;
    if (parameter->kind == PARAMETER_SCALAR) {
        value->kind = VALUE_SCALAR;
        value->bits = source->kind == SOURCE_PATH
                          ? field.bits
                          : (uint32_t)length_at_depth(binding->env, field.object, source->number);
        return WEFT_OK;
    }
    if (source->path->space.kind == SPACE_LOCAL)
        return bind_local(binding, index);
    if (source->path->space.kind != SPACE_SCRATCH)
        return bind_array(binding, index, field.object, is_explicit ? instance : NULL, key);
    value->kind = VALUE_BUFFER;
    TRY(count_elements(binding, source->path, &value->count));
    return instance_hold_scratch(binding->env, instance, key, elements_of(value), &value->buffer);
}

weft_status binding_set_values(struct binding *binding, struct instance *instance,
                               bool is_explicit) {
    weft_status status = check_shapes(binding);
    for (size_t i = 0; status == WEFT_OK && i < binding->program->translated.image.parameter_count;
         i++)
        status = bind_parameter(binding, i, instance, is_explicit);
    instance_sweep(binding->env, instance);
    return status == WEFT_OK ? rows_fetch(binding->env, binding->rows) : status;
}

/* ---- Describing ---- */

static bool is_plain_array_field(const struct jvm_path *path) {
    return path->parent && !path->parent->field && is_array_of_numbers(path->field->descriptor) &&
           path->space.kind != SPACE_PRIVATE;
}

/* Null where a path is not such a field. */
static weft_status list_array_fields(const struct binding *binding, jobjectArray *fields) {
    JNIEnv *env = binding->env;
    const struct program *program = binding->program;
    *fields = JNI(NewObjectArray, (jsize)program->accesses.count, java.field, NULL);
    TRY(check_pending(env));
    for (size_t i = 0; i < program->accesses.count; i++) {
        const struct jvm_path *path = program->translated.paths.items[i];
        if (!is_plain_array_field(path))
            continue;
        jobject field = JNI(ToReflectedField, path->field->owner->reference,
                            program->accesses.items[i].field, false);
        TRY(check_pending(env));
        JNI(SetObjectArrayElement, *fields, (jsize)i, field);
        JNI(DeleteLocalRef, field);
        TRY(check_pending(env));
    }
    return WEFT_OK;
}

weft_status binding_describe(struct binding *binding, jobject *needs) {
    JNIEnv *env = binding->env;
    const struct jvm_program *program = &binding->program->translated;
    jlong local_bytes = 0;
    for (size_t i = 0; i < program->image.parameter_count; i++) {
        const struct jvm_source *source = &program->sources[i];
        if (source->kind != SOURCE_PATH || source->path->space.kind != SPACE_LOCAL)
            continue;
        TRY(bind_local(binding, i));
        local_bytes += binding->values[i].count * program->image.parameters[i].element_size;
    }
    jobjectArray fields;
    TRY(list_array_fields(binding, &fields));
    *needs = JNI(NewObject, java.needs, java.new_needs, local_bytes, (jlong)program->private_bytes,
                 fields);
    return check_pending(env);
}
