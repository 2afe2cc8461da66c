#include "jni/program.h"

#include "base/error.h"
#include "front/jvm/descriptor.h"
#include "jni/host.h"

#include <stdlib.h>

enum { PLAN_ENTRY_SIZE = 3 };

uint64_t path_key(uint64_t parent, jfieldID field) {
    uint64_t parts[] = {parent, (uintptr_t)field};
    return digest_of(parts, sizeof parts).low;
}

union field_value read_path_field(JNIEnv *env, const struct jvm_path *path, jfieldID field,
                                  jobject holder) {
    const struct jvm_field *declared = path->field;
    return field_read(env, declared->is_static ? declared->owner->reference : holder, field,
                      *declared->descriptor, declared->is_static);
}

static bool has_class(JNIEnv *env, jobject object, jvm_class expected) {
    if (!object || !expected)
        return !object && !expected;
    jclass class = JNI(GetObjectClass, object);
    bool same = JNI(IsSameObject, class, expected->reference);
    JNI(DeleteLocalRef, class);
    return same;
}

static bool is_as_assumed(JNIEnv *env, const struct jvm_path *path, union field_value value) {
    if (path->assumes_class && !has_class(env, value.object, path->class))
        return false;
    if (!path->assumes_value)
        return true;
    if (!is_reference_type(path->field->descriptor))
        return value.bits == path->value;
    return path->value == (value.object ? (uint64_t)JNI(GetArrayLength, value.object) : 0);
}

bool program_suits(const struct program *program, struct layout layout) {
    return program->layout.version == layout.version &&
           (program->layout.has_rows_in_place == layout.has_rows_in_place ||
            !program->translated.has_rows);
}

static bool has_aliases_as_assumed(JNIEnv *env, const struct jvm_program *program,
                                   const union field_value *values) {
    for (size_t i = 0; i < program->aliases.count; i++) {
        const struct jvm_alias *alias = &program->aliases.items[i];
        if (alias->same != JNI(IsSameObject, values[alias->first->number].object,
                               values[alias->second->number].object))
            return false;
    }
    return true;
}

bool program_read_paths(JNIEnv *env, const struct program *program, jobject kernel,
                        union field_value *values) {
    const struct jvm_program *translated = &program->translated;
    values[0].object = kernel;
    bool holds = true;
    size_t count = 1;
    for (; holds && count < program->accesses.count; count++) {
        const struct jvm_path *path = translated->paths.items[count];
        jobject holder = path->parent ? values[path->parent->number].object : NULL;
        values[count] = read_path_field(env, path, program->accesses.items[count].field, holder);
        holds = is_as_assumed(env, path, values[count]);
    }
    holds = holds && has_aliases_as_assumed(env, translated, values);
    for (size_t i = 1; !holds && i < count; i++)
        if (is_reference_type(translated->paths.items[i]->field->descriptor))
            JNI(DeleteLocalRef, values[i].object);
    return holds;
}

static weft_status write_plan(JNIEnv *env, struct program *program) {
    const struct jvm_need *needs = program->translated.needs.items;
    jsize count = (jsize)program->translated.needs.count;
    jintArray plan = JNI(NewIntArray, count * PLAN_ENTRY_SIZE);
    TRY(check_pending(env));
    for (jsize i = 0; i < count; i++)
        JNI(SetIntArrayRegion, plan, i * PLAN_ENTRY_SIZE, PLAN_ENTRY_SIZE,
            (jint[PLAN_ENTRY_SIZE]){needs[i].kind, needs[i].id, (jint)needs[i].changes});
    program->plan = JNI(NewGlobalRef, plan);
    JNI(DeleteLocalRef, plan);
    return program->plan ? WEFT_OK : fail_out_of_memory();
}

static void survey(struct program *program) {
    const struct jvm_program *translated = &program->translated;
    program->has_assumptions = translated->aliases.count || translated->depends_on_members;
    for (size_t i = 0; i < translated->paths.count; i++) {
        const struct jvm_path *path = translated->paths.items[i];
        program->has_assumptions |= path->assumes_class || path->assumes_value;
    }
    for (size_t i = 0; i < translated->image.parameter_count; i++) {
        const struct jvm_source *source = &translated->sources[i];
        program->has_local_arrays |=
            source->kind == SOURCE_PATH && source->path->space.kind == SPACE_LOCAL;
    }
}

struct translation {
    struct java_host host;
    const char *entry;
};

static weft_status translate(struct arena *arena, void *context) {
    struct translation *translation = context;
    struct program *program = translation->host.program;
    weft_status status = jvm_translate(&translation->host.functions, translation->entry, arena,
                                       &program->translated);
    TRY(check_pending(translation->host.env));
    if (status == WEFT_ERROR_KERNEL) {
        program->refusal = arena_format(arena, "%s", weft_last_error());
        /* Leave out the paths from the first one that cannot be read. */
        if (host_resolve_paths(&translation->host) != WEFT_OK)
            program->translated.aliases.count = 0;
        return check_pending(translation->host.env);
    }
    TRY(status);
    TRY(host_resolve_paths(&translation->host));
    survey(program);
    return program->translated.needs.count ? write_plan(translation->host.env, program) : WEFT_OK;
}

weft_status program_translate(JNIEnv *env, jobject schema, struct layout layout, jobject kernel,
                              const char *entry, struct program **program) {
    struct program *made = calloc(1, sizeof *made);
    if (!made)
        return fail_out_of_memory();
    made->layout = layout;
    struct translation translation = {host_for(env, schema, kernel, made), entry};
    weft_status status = arena_guard(&made->arena, translate, &translation);
    if (translation.host.error) {
        JNI(ExceptionClear);
        JNI(Throw, translation.host.error);
        status = check_pending(env);
    }
    if (status == WEFT_OK)
        *program = made;
    else
        program_free(env, made);
    return status;
}

void program_free(JNIEnv *env, struct program *program) {
    kernel_free(program->kernel);
    for (size_t i = 0; i < program->classes.count; i++)
        JNI(DeleteWeakGlobalRef, program->classes.items[i]->reference);
    if (program->plan)
        JNI(DeleteGlobalRef, program->plan);
    arena_release(&program->arena);
    free(program);
}
