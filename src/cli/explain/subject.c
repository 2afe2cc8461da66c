#include "cli/explain/subject.h"

#include "base/error.h"
#include "base/os/files.h"
#include "cli/kernels.h"

#include <stdlib.h>
#include <string.h>

static void free_kernel(void *kernel) {
    kernel_free(kernel);
}

static weft_status add_subject(struct arena *arena, struct bytes image, subject_list *subjects) {
    struct subject subject;
    TRY(kernel_decode(image.data, image.size, &subject.kernel));
    arena_defer(arena, free_kernel, subject.kernel);
    subject.values = ARENA_NEW(arena, struct value, subject.kernel->image.parameter_count);
    LIST_PUSH(arena, *subjects, subject);
    return WEFT_OK;
}

weft_status read_c_kernels(struct invocation *invocation, subject_list *subjects) {
    struct session *session = &invocation->session;
    for (size_t i = 0; i < session->options.list.count; i++) {
        const struct option *source = &session->options.list.items[i];
        kernel_list kernels = {0};
        if (source->role == ROLE_C_SOURCE)
            TRY(translate_source(session, source->word, WITH_LINES, &kernels));
        for (size_t k = 0; k < kernels.count; k++)
            TRY(add_subject(invocation->arena, kernels.items[k].image, subjects));
    }
    return WEFT_OK;
}

const char *method_of(const char *kernel) {
    const char *dot = strrchr(kernel, '.');
    return dot ? dot + 1 : kernel;
}

const char *class_path_of(const struct invocation *invocation) {
    const char *path = setting_of(invocation, "--class-path");
    path = path ? path : setting_of(invocation, "-cp");
    path = path ? path : getenv("CLASSPATH");
    return path && *path ? path : ".";
}

/* In an installation, or else in a build folder. */
static weft_status find_jar(const struct session *session, const char **jar) {
    *jar = arena_format(session->arena, "%s/share/java/weft.jar", session->prefix);
    const char *built = arena_format(session->arena, "%s/weft.jar", session->prefix);
    if (file_exists(*jar))
        return WEFT_OK;
    if (!file_exists(built))
        return fail(WEFT_ERROR_ARGUMENT, "a Java class needs %s, which is not installed", *jar);
    *jar = built;
    return WEFT_OK;
}

static weft_status read_exported(struct arena *arena, const char *path, subject_list *subjects) {
    struct bytes image, values;
    TRY(file_read(arena, path, &image));
    TRY(file_read(arena, with_extension(arena, path, ".values"), &values));
    TRY(add_subject(arena, image, subjects));
    struct subject *subject = &subjects->items[subjects->count - 1];
    if (values.size != subject->kernel->image.parameter_count * sizeof *subject->values)
        return fail(WEFT_ERROR_KERNEL, "weft.jar is from another build of Weft");
    memcpy(subject->values, values.data, values.size);
    return WEFT_OK;
}

/* Only a JVM can load the class, so the jar translates it, into the files of jni/export.h. */
weft_status read_java_kernels(struct invocation *invocation, subject_list *subjects) {
    struct arena *arena = invocation->arena;
    struct session *session = &invocation->session;
    const char *home = getenv("JAVA_HOME"), *jar;
    TRY(find_jar(session, &jar));
    const char *kernel = setting_of(invocation, "--kernel");
    bool is_for_gpu = setting_of(invocation, "--ptx") || setting_of(invocation, "--opencl");
    word_list command = {0};
    ADD_WORDS(arena, &command, home && *home ? arena_format(arena, "%s/bin/java", home) : "java",
              "-Djava.awt.headless=true", "-cp",
              arena_format(arena, "%s:%s", jar, class_path_of(invocation)),
              "com.aparapi.internal.engine.Explain", session->folder, is_for_gpu ? "gpu" : "cpu",
              invocation->words.items[0], kernel ? method_of(kernel) : "");
    struct bytes ignored; /* what the class's own code prints */
    TRY(read_tool_output(session, command, &ignored));
    for (unsigned n = 0;; n++) {
        const char *path = arena_format(arena, "%s/%u.image", session->folder, n);
        if (!file_exists(path))
            return WEFT_OK;
        TRY(read_exported(arena, path, subjects));
    }
}
