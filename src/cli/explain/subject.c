#include "cli/explain/subject.h"

#include "base/error.h"
#include "base/os/files.h"
#include "cli/kernels.h"

#include <inttypes.h>
#include <stdio.h>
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

/* A line for each parameter: "local COUNT DIVISOR", "scalar BITS" or "-". */
static void parse_values(struct arena *arena, const char *text, struct subject *subject) {
    const struct kernel_image *image = &subject->kernel->image;
    word_list words = split_words(arena, text);
    for (size_t i = 0, w = 0; i < image->parameter_count && w < words.count; i++) {
        const char *kind = words.items[w++];
        struct value *value = &subject->values[i];
        if (strcmp(kind, "scalar") == 0 && w < words.count) {
            value->kind = VALUE_SCALAR;
            value->bits = strtoull(words.items[w++], NULL, 0);
        } else if (strcmp(kind, "local") == 0 && w + 1 < words.count) {
            value->kind = VALUE_LOCAL;
            value->count = strtoll(words.items[w++], NULL, 0);
            value->group_divisor = strtoll(words.items[w++], NULL, 0);
        }
    }
}

/* Only a JVM can load the class, so the jar translates it and leaves N.image and N.values for each
 * entry point in the session's folder. */
weft_status read_java_kernels(struct invocation *invocation, subject_list *subjects) {
    struct arena *arena = invocation->arena;
    struct session *session = &invocation->session;
    const char *home = getenv("JAVA_HOME"), *jar;
    TRY(find_jar(session, &jar));
    word_list command = {0};
    ADD_WORDS(arena, &command, home && *home ? arena_format(arena, "%s/bin/java", home) : "java",
              "-cp", arena_format(arena, "%s:%s", jar, class_path_of(invocation)),
              "com.aparapi.internal.engine.Explain", session->folder, invocation->words.items[0]);
    struct bytes image, values, ignored; /* what the class's own code prints */
    TRY(read_tool_output(session, command, &ignored));
    for (unsigned n = 0;; n++) {
        const char *path = arena_format(arena, "%s/%u.image", session->folder, n);
        if (!file_exists(path))
            return WEFT_OK;
        TRY(file_read(arena, path, &image));
        TRY(file_read(arena, with_extension(arena, path, ".values"), &values));
        TRY(add_subject(arena, image, subjects));
        parse_values(arena, (const char *)values.data, &subjects->items[subjects->count - 1]);
    }
}
