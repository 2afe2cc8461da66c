/* Each call deletes the local references that it makes, since a translation makes thousands. */
#include "jni/host.h"

#include "base/error.h"
#include "base/numbers.h"
#include "front/jvm/descriptor.h"

#include <stdlib.h>

enum { MAX_ANSWER = 3 + MAX_LINK_TARGETS };

static struct java_host *java_host_of(struct jvm_host *functions) {
    return (struct java_host *)functions;
}

static const char *take_text(struct java_host *host, jstring string) {
    JNIEnv *env = host->env;
    char *text =
        arena_allocate(&host->program->arena, (size_t)JNI(GetStringUTFLength, string) + 1, 1);
    jsize length = JNI(GetStringLength, string);
    JNI(GetStringUTFRegion, string, 0, length, text);
    JNI(DeleteLocalRef, string);
    return text;
}

/* Turns a pending exception into a refusal, whose construct is the exception's message. */
static weft_status check(struct java_host *host) {
    JNIEnv *env = host->env;
    jthrowable exception = JNI(ExceptionOccurred);
    if (!exception)
        return WEFT_OK;
    JNI(ExceptionClear);
    if (!host->error && JNI(IsInstanceOf, exception, java.vm_error)) {
        host->error = exception;
        return fail(WEFT_ERROR_KERNEL, "an error in the JVM");
    }
    jstring message = JNI(CallObjectMethod, exception, java.get_message);
    if (JNI(ExceptionCheck))
        message = NULL;
    JNI(ExceptionClear);
    JNI(DeleteLocalRef, exception);
    return fail(WEFT_ERROR_KERNEL, "%s",
                message ? take_text(host, message) : "an error in the JVM");
}

/* The result of a call that returns an int[]. */
static weft_status take_numbers(struct java_host *host, jintArray array, jint numbers[MAX_ANSWER],
                                jsize *count) {
    JNIEnv *env = host->env;
    TRY(check(host));
    *count = JNI(GetArrayLength, array);
    if (*count <= MAX_ANSWER)
        JNI(GetIntArrayRegion, array, 0, *count, numbers);
    JNI(DeleteLocalRef, array);
    return *count <= MAX_ANSWER
               ? WEFT_OK
               : fail(WEFT_ERROR_KERNEL, "objects of more than %d classes in one place",
                      MAX_LINK_TARGETS);
}

/* ---- Classes ---- */

static weft_status add_class(struct java_host *host, jclass class, jvm_class *added) {
    JNIEnv *env = host->env;
    struct program *program = host->program;
    jstring name = JNI(CallStaticObjectMethod, java.reflection, java.name_of, class);
    TRY(check(host));
    *added = ARENA_NEW(&program->arena, struct jvm_host_class, 1);
    (*added)->name = take_text(host, name);
    LIST_PUSH(&program->arena, program->classes, *added);
    (*added)->reference = JNI(NewWeakGlobalRef, class);
    if (!(*added)->reference)
        program->classes.count--;
    return check(host);
}

/* The result of a call that returns a class. */
static weft_status take_class(struct java_host *host, jclass class, jvm_class *found) {
    JNIEnv *env = host->env;
    TRY(check(host));
    *found = NULL;
    for (size_t i = 0; !*found && i < host->program->classes.count; i++)
        if (JNI(IsSameObject, class, host->program->classes.items[i]->reference))
            *found = host->program->classes.items[i];
    weft_status status = *found ? WEFT_OK : add_class(host, class, found);
    JNI(DeleteLocalRef, class);
    return status;
}

static weft_status find_class(struct jvm_host *functions, jvm_class from, const char *name,
                              jvm_class *found) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    jstring string = JNI(NewStringUTF, name);
    TRY(check(host));
    jclass class =
        JNI(CallStaticObjectMethod, java.reflection, java.find_class, from->reference, string);
    JNI(DeleteLocalRef, string);
    return take_class(host, class, found);
}

static const char *class_name(struct jvm_host *functions, jvm_class class) {
    (void)functions;
    return class->name;
}

static weft_status read_class(struct jvm_host *functions, jvm_class class, struct bytes *file) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    jbyteArray array =
        JNI(CallStaticObjectMethod, java.reflection, java.read_class, class->reference);
    TRY(check(host));
    file->size = (size_t)JNI(GetArrayLength, array);
    file->data = malloc(file->size + 1);
    if (file->data)
        JNI(GetByteArrayRegion, array, 0, (jsize)file->size, (jbyte *)file->data);
    JNI(DeleteLocalRef, array);
    return file->data ? WEFT_OK : fail_out_of_memory();
}

static weft_status describe_lambda(struct jvm_host *functions, jvm_class class,
                                   struct jvm_lambda *lambda) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    jobjectArray texts =
        JNI(CallStaticObjectMethod, java.lambdas, java.describe_lambda, class->reference);
    TRY(check(host));
    const char **parts[] = {&lambda->interface,        &lambda->name,         &lambda->descriptor,
                            &lambda->captures,         &lambda->target_owner, &lambda->target_name,
                            &lambda->target_descriptor};
    for (jsize i = 0; i < (jsize)COUNT_OF(parts); i++)
        *parts[i] = take_text(host, JNI(GetObjectArrayElement, texts, i));
    JNI(DeleteLocalRef, texts);
    return WEFT_OK;
}

static bool is_subtype(struct jvm_host *functions, jvm_class class, jvm_class supertype) {
    JNIEnv *env = java_host_of(functions)->env;
    return JNI(IsAssignableFrom, class->reference, supertype->reference);
}

static bool initialize(struct jvm_host *functions, jvm_class class) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    bool done = JNI(CallStaticBooleanMethod, java.reflection, java.initialize, class->reference);
    return check(host) == WEFT_OK && done;
}

/* ---- Fields and paths ---- */

static weft_status find_field(struct java_host *host, const struct jvm_field *field, jfieldID *id) {
    JNIEnv *env = host->env;
    jclass owner = field->owner->reference;
    *id = field->is_static ? JNI(GetStaticFieldID, owner, field->name, field->descriptor)
                           : JNI(GetFieldID, owner, field->name, field->descriptor);
    if (check(host) != WEFT_OK)
        return fail(WEFT_ERROR_KERNEL, "a use of the missing field %s", field->name);
    return WEFT_OK;
}

/* Gives null for null. */
static weft_status reflect(struct java_host *host, const struct jvm_field *field,
                           jobject *reflected) {
    JNIEnv *env = host->env;
    jfieldID id;
    *reflected = NULL;
    if (!field)
        return WEFT_OK;
    TRY(find_field(host, field, &id));
    *reflected = JNI(ToReflectedField, field->owner->reference, id, field->is_static);
    return check(host);
}

static weft_status read_space(struct jvm_host *functions, const struct jvm_field *field,
                              struct jvm_space *space) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    jobject reflected;
    jint answer[MAX_ANSWER];
    jsize count;
    TRY(reflect(host, field, &reflected));
    jintArray array = JNI(CallStaticObjectMethod, java.reflection, java.read_space, reflected);
    JNI(DeleteLocalRef, reflected);
    TRY(take_numbers(host, array, answer, &count));
    *space = (struct jvm_space){answer[0], answer[1], answer[2], answer[3]};
    return WEFT_OK;
}

weft_status host_resolve_paths(struct java_host *host) {
    struct program *program = host->program;
    while (program->accesses.count < program->translated.paths.count) {
        const struct jvm_path *path = program->translated.paths.items[program->accesses.count];
        struct path_access access = {0};
        if (path->field) {
            TRY(find_field(host, path->field, &access.field));
            uint64_t parent = path->parent ? program->accesses.items[path->parent->number].key : 0;
            access.key = path_key(parent, access.field);
        }
        LIST_PUSH(&program->arena, program->accesses, access);
    }
    return WEFT_OK;
}

/* Another thread may have changed a field since its class was assumed, which reads as null here.
 * The program then fails its assumptions, and is not used. */
static union field_value read_now(struct java_host *host, const struct jvm_path *path) {
    JNIEnv *env = host->env;
    if (!path->field)
        return (union field_value){.object = JNI(NewLocalRef, host->kernel)};
    jobject holder = path->parent ? read_now(host, path->parent).object : NULL;
    union field_value value = {0};
    if (!path->parent || (holder && JNI(IsInstanceOf, holder, path->field->owner->reference)))
        value =
            read_path_field(env, path, host->program->accesses.items[path->number].field, holder);
    JNI(DeleteLocalRef, holder);
    return value;
}

static weft_status observe(struct jvm_host *functions, const struct jvm_path *path,
                           jvm_class *class, uint64_t *value) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    TRY(host_resolve_paths(host));
    union field_value now = read_now(host, path);
    *class = NULL;
    *value = now.bits;
    if (!now.object || (path->field && !is_reference_type(path->field->descriptor)))
        return WEFT_OK;
    weft_status status = take_class(host, JNI(GetObjectClass, now.object), class);
    if (status == WEFT_OK && *(*class)->name == '[')
        *value = (uint64_t)JNI(GetArrayLength, now.object);
    JNI(DeleteLocalRef, now.object);
    return status;
}

static bool are_same(struct jvm_host *functions, const struct jvm_path *a,
                     const struct jvm_path *b) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    if (host_resolve_paths(host) != WEFT_OK)
        return false; /* and the same failure ends the translation */
    jobject first = read_now(host, a).object, second = read_now(host, b).object;
    bool same = JNI(IsSameObject, first, second);
    JNI(DeleteLocalRef, first);
    JNI(DeleteLocalRef, second);
    return same;
}

/* ---- Pools ---- */

static bool is_always_pooled(struct jvm_host *functions, jvm_class class) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    bool shared = JNI(CallBooleanMethod, host->schema, java.is_shared, class->reference);
    return check(host) == WEFT_OK && shared;
}

static weft_status find_root(struct jvm_host *functions, const struct jvm_path *path,
                             jvm_class class, struct jvm_root *root) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    jint answer[MAX_ANSWER];
    jsize count;
    TRY(host_resolve_paths(host));
    jlong key = (jlong)host->program->accesses.items[path->number].key;
    jintArray array =
        JNI(CallObjectMethod, host->schema, java.find_root, key, class ? class->reference : NULL);
    TRY(take_numbers(host, array, answer, &count));
    *root = (struct jvm_root){answer[0], answer[1], answer[2]};
    return WEFT_OK;
}

static weft_status find_column(struct jvm_host *functions, int32_t pool,
                               const struct jvm_field *field, int32_t *id) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    jobject reflected;
    TRY(reflect(host, field, &reflected));
    *id = JNI(CallIntMethod, host->schema, java.find_column, pool, reflected);
    JNI(DeleteLocalRef, reflected);
    return check(host);
}

static weft_status find_link(struct jvm_host *functions, int32_t pool,
                             const struct jvm_field *field, struct jvm_link *link) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    jobject reflected;
    jint answer[MAX_ANSWER];
    jsize count;
    TRY(reflect(host, field, &reflected));
    jintArray array = JNI(CallObjectMethod, host->schema, java.find_link, pool, reflected);
    JNI(DeleteLocalRef, reflected);
    TRY(take_numbers(host, array, answer, &count));
    *link = (struct jvm_link){answer[0], answer[1], answer[2], .target_count = (size_t)count - 3};
    for (size_t i = 0; i < link->target_count; i++) {
        link->targets[i].pool = answer[3 + i];
        jclass class = JNI(CallObjectMethod, host->schema, java.type_of_pool, answer[3 + i]);
        TRY(take_class(host, class, &link->targets[i].class));
    }
    return WEFT_OK;
}

static weft_status limit_length(struct jvm_host *functions, int32_t pool, int32_t *limit) {
    struct java_host *host = java_host_of(functions);
    JNIEnv *env = host->env;
    *limit = JNI(CallIntMethod, host->schema, java.limit_length, pool);
    return check(host);
}

static bool keeps_lines;

void host_keep_lines(void) {
    keeps_lines = true;
}

struct java_host host_for(JNIEnv *env, jobject schema, jobject kernel, struct program *program) {
    struct jvm_host functions = {
        .find_class = find_class,
        .class_name = class_name,
        .read_class = read_class,
        .describe_lambda = describe_lambda,
        .is_subtype = is_subtype,
        .initialize = initialize,
        .read_space = read_space,
        .observe = observe,
        .are_same = are_same,
        .is_always_pooled = is_always_pooled,
        .find_root = find_root,
        .find_column = find_column,
        .find_link = find_link,
        .limit_length = limit_length,
        .has_rows_in_place = program->layout.has_rows_in_place,
        .keeps_lines = keeps_lines,
    };
    return (struct java_host){functions, env, schema, kernel, program, NULL};
}
