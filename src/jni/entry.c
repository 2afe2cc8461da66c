#include "jni/entry.h"

#include "base/error.h"
#include "base/log.h"

#include <stdlib.h>

enum { MAX_PROGRAMS = 64, SPARE_REFERENCES = 16 };

struct entry {
    _Atomic(struct program *) programs; /* the newest first */
    /* Never held while Java code runs, which could be waiting for a class's initializer. */
    pthread_mutex_t lock;
};

struct entry *entry_create(void) {
    struct entry *entry = calloc(1, sizeof *entry);
    if (entry)
        pthread_mutex_init(&entry->lock, NULL);
    return entry;
}

void entry_free(JNIEnv *env, struct entry *entry) {
    for (struct program *program; (program = entry->programs);) {
        entry->programs = program->next;
        program_free(env, program);
    }
    pthread_mutex_destroy(&entry->lock);
    free(entry);
}

struct program *entry_find(JNIEnv *env, struct entry *entry, struct layout layout, jobject kernel,
                           union field_value values[MAX_PATHS]) {
    for (struct program *program = entry->programs; program; program = program->next) {
        if (!program_suits(program, layout))
            continue;
        size_t references = program->accesses.count + program->translated.needs.count;
        if (JNI(EnsureLocalCapacity, (jint)references + SPARE_REFERENCES) != JNI_OK)
            return NULL;
        if (program_read_paths(env, program, kernel, values))
            return program;
    }
    return NULL;
}

static size_t count_programs(const struct entry *entry, struct layout layout) {
    size_t count = 0;
    for (const struct program *program = entry->programs; program; program = program->next)
        count += program_suits(program, layout);
    return count;
}

weft_status entry_translate(JNIEnv *env, struct entry *entry, const char *name, jobject schema,
                            struct layout layout, jobject kernel) {
    if (count_programs(entry, layout) >= MAX_PROGRAMS)
        return fail(WEFT_ERROR_KERNEL,
                    "%s has been compiled for %d different classes and array lengths in its fields",
                    name, MAX_PROGRAMS);
    struct program *program;
    TRY(program_translate(env, schema, layout, kernel, name, &program));
    log_line("translated %s", program->refusal ? program->refusal : program->translated.image.name);

    union field_value values[MAX_PATHS];
    pthread_mutex_lock(&entry->lock);
    bool another_came_first = entry_find(env, entry, layout, kernel, values);
    if (!another_came_first) {
        program->next = entry->programs;
        entry->programs = program;
    }
    pthread_mutex_unlock(&entry->lock);
    if (another_came_first)
        program_free(env, program);
    return check_pending(env);
}

weft_status entry_prepare(struct entry *entry, struct program *program) {
    pthread_mutex_lock(&entry->lock);
    struct kernel *kernel = program->kernel;
    weft_status status = kernel ? WEFT_OK : kernel_create(&program->translated.image, &kernel);
    if (status == WEFT_OK)
        program->kernel = kernel;
    pthread_mutex_unlock(&entry->lock);
    return status == WEFT_ERROR_LIMIT ? WEFT_ERROR_KERNEL : status;
}
