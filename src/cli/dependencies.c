#include "cli/dependencies.h"

#include "base/error.h"
#include "base/os/files.h"

#include <string.h>

const char *kernel_dependency_file(const struct session *session) {
    return arena_format(session->arena, "%s/kernels.d", session->folder);
}

/* The words of a file's first rule, still quoted for make. The last target ends with its colon. */
static weft_status read_rule(struct arena *arena, const char *path, word_list *words) {
    struct bytes file;
    TRY(file_read(arena, path, &file));
    for (const char *text = (const char *)file.data; *text && *text != '\n';) {
        size_t length = 0;
        while (text[length] && !strchr(" \n", text[length]))
            length += starts_with(text + length, "\\ ") ? 2 : 1;
        bool continues = starts_with(text, "\\\n");
        if (length && !continues)
            LIST_PUSH(arena, *words, arena_copy(arena, text, length));
        text += continues ? 2 : length ? length : 1;
    }
    return WEFT_OK;
}

static size_t count_targets(word_list rule) {
    size_t count = 0;
    while (count < rule.count && strcmp(strchr(rule.items[count++], 0) - 1, ":") != 0)
        continue;
    return count;
}

static bool has_word(word_list list, const char *word) {
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], word) == 0)
            return true;
    return false;
}

static void add_prerequisites(const struct session *session, word_list rule, word_list *files) {
    for (size_t i = count_targets(rule); i < rule.count; i++) {
        /* The folder is known by its unique last part, since the rest has been quoted. */
        if (!strstr(rule.items[i], base_name(session->folder)) && !has_word(*files, rule.items[i]))
            LIST_PUSH(session->arena, *files, rule.items[i]);
    }
}

weft_status publish_dependencies(struct session *session, const char *draft, const char *source) {
    struct arena *arena = session->arena;
    const struct options *options = &session->options;
    word_list host = {0}, kernels = {0}, files = {0};
    TRY(read_rule(arena, draft, &host));
    TRY(read_rule(arena, kernel_dependency_file(session), &kernels));
    add_prerequisites(session, host, &files);
    add_prerequisites(session, kernels, &files);

    word_list pieces = {0};
    for (size_t i = 0; i < count_targets(host); i++)
        ADD_WORDS(arena, &pieces, i ? " " : "", host.items[i]);
    for (size_t i = 0; i < files.count; i++)
        ADD_WORDS(arena, &pieces, i ? " \\\n " : " ", files.items[i]);
    ADD_WORDS(arena, &pieces, "\n");
    for (size_t i = strcmp(source, "-") != 0; options->adds_header_rules && i < files.count; i++)
        ADD_WORDS(arena, &pieces, files.items[i], ":\n");
    const char *text = join_words(arena, pieces, ""), *path = options->dependency_file;
    if (!path)
        path = with_extension(arena, options->output ? options->output : base_name(source), ".d");
    return file_write(path, text, strlen(text));
}
