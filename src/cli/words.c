#include "cli/words.h"

#include "base/error.h"
#include "base/os/files.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NESTED_FILES = 32 };

void add_words(struct arena *arena, word_list *list, const char *const *words) {
    for (; *words; words++)
        LIST_PUSH(arena, *list, *words);
}

word_list split_words(struct arena *arena, const char *text) {
    word_list words = {0};
    char *out = ARENA_NEW(arena, char, strlen(text) + 1);
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        LIST_PUSH(arena, words, out);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                *out++ = *++text;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote ^= *text;
            else
                *out++ = *text;
        }
        out++;
    }
    return words;
}

static weft_status expand(struct arena *arena, word_list words, int depth, word_list *expanded) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        struct bytes text;
        if (*word != '@' || file_read(arena, word + 1, &text) != WEFT_OK)
            LIST_PUSH(arena, *expanded, word);
        else if (depth == MOST_NESTED_FILES)
            return fail(WEFT_ERROR_ARGUMENT, "the response file %s includes itself", word + 1);
        else
            TRY(expand(arena, split_words(arena, skip_byte_order_mark((const char *)text.data)),
                       depth + 1, expanded));
    }
    return WEFT_OK;
}

weft_status expand_response_files(struct arena *arena, word_list words, word_list *expanded) {
    return expand(arena, words, 0, expanded);
}

const char *join_words(struct arena *arena, word_list words, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < words.count; i++)
        size += strlen(words.items[i]) + strlen(separator);
    char *text = ARENA_NEW(arena, char, size), *end = text;
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), words.items[i]);
    return text;
}

const char *skip_byte_order_mark(const char *text) {
    static const char MARK[] = "\xEF\xBB\xBF";
    return starts_with(text, MARK) ? text + strlen(MARK) : text;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *extension_of(const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

const char *with_extension(struct arena *arena, const char *path, const char *extension) {
    return arena_format(arena, "%.*s%s", (int)(extension_of(path) - path), path, extension);
}
