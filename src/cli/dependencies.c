#include "cli/dependencies.h"

#include "base/error.h"
#include "base/os/files.h"

#include <string.h>

const char *kernel_dependency_file(const struct session *session) {
    return arena_format(session->arena, "%s/kernels.d", session->folder);
}

/* Its words are still quoted for make. */
struct rule {
    word_list targets; /* the last has the colon */
    word_list prerequisites;
};

static weft_status read_first_rule(struct arena *arena, const char *path, struct rule *rule) {
    word_list *words = &rule->targets;
    struct bytes file;
    TRY(file_read(arena, path, &file));
    for (const char *text = (const char *)file.data; *text && *text != '\n';) {
        size_t length = 0;
        while (text[length] && !strchr(" \n", text[length]))
            length += starts_with(text + length, "\\ ") ? 2 : 1;
        bool continues = starts_with(text, "\\\n");
        if (length && !continues)
            LIST_PUSH(arena, *words, arena_copy(arena, text, length));
        if (length && text[length - 1] == ':')
            words = &rule->prerequisites;
        text += continues ? 2 : length ? length : 1;
    }
    return WEFT_OK;
}

static bool has_word(word_list list, const char *word) {
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], word) == 0)
            return true;
    return false;
}

static void add_prerequisites(const struct session *session, word_list found, word_list *files) {
    for (size_t i = 0; i < found.count; i++) {
        /* The folder is known by its unique last part, since the rest has been quoted. */
        if (!strstr(found.items[i], base_name(session->folder)) &&
            !has_word(*files, found.items[i]))
            LIST_PUSH(session->arena, *files, found.items[i]);
    }
}

weft_status publish_dependencies(struct session *session, const char *draft, const char *source) {
    struct arena *arena = session->arena;
    const struct options *options = &session->options;
    struct rule host = {0}, kernels = {0};
    word_list files = {0};
    TRY(read_first_rule(arena, draft, &host));
    TRY(read_first_rule(arena, kernel_dependency_file(session), &kernels));
    add_prerequisites(session, host.prerequisites, &files);
    add_prerequisites(session, kernels.prerequisites, &files);

    word_list pieces = {0};
    ADD_WORDS(arena, &pieces, join_words(arena, host.targets, " "), " ",
              join_words(arena, files, " \\\n "), "\n");
    for (size_t i = strcmp(source, "-") != 0; options->adds_header_rules && i < files.count; i++)
        ADD_WORDS(arena, &pieces, files.items[i], ":\n");
    const char *text = join_words(arena, pieces, ""), *path = options->dependency_file;
    if (!path)
        path = with_extension(arena, options->output ? options->output : base_name(source), ".d");
    return file_write(path, text, strlen(text));
}
