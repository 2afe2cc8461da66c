#include "cli/bitcode.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/files.h"
#include "cli/dependencies.h"
#include "cli/host_headers.h"
#include "front/c/translate.h"

#include <stdlib.h>
#include <string.h>

static word_list clang_command(const struct session *session, const char *language,
                               const char *input) {
    struct arena *arena = session->arena;
    const char *clang = getenv("WEFT_CLANG");
    word_list command = {0};
    ADD_WORDS(arena, &command, clang && *clang ? clang : CLANG_PATH, "-Wno-everything");
    add_options(arena, &command, &session->options, ROLE_LANGUAGE);
    add_include_folder(session, &command);
    for (size_t i = 0; i < session->header_options.count; i++)
        LIST_PUSH(arena, command, session->header_options.items[i]);
    if (session->options.openmp) /* but its pragmas mean nothing to a kernel */
        ADD_WORDS(arena, &command, "-D_OPENMP=201511");
    if (session->options.fast_math)
        ADD_WORDS(arena, &command, "-ffast-math", "-ffp-contract=fast", "-D__FAST_MATH__");
    else
        ADD_WORDS(arena, &command, "-ffp-contract=off");
    add_words(arena, &command, BITCODE_FLAGS);
    ADD_WORDS(arena, &command, "-x", language, input);
    return command;
}

static weft_status read_bitcode(struct session *session, word_list command, struct bytes *bitcode) {
    ADD_WORDS(session->arena, &command, "-c", "-emit-llvm", "-o", "-");
    return read_tool_output(session, command, bitcode);
}

weft_status compile_to_bitcode(struct session *session, const char *source, struct bytes *bitcode) {
    TRY(find_host_headers(session));
    word_list command = clang_command(session, "c", source);
    ADD_WORDS(session->arena, &command, "-MMD", "-MF", kernel_dependency_file(session));
    return read_bitcode(session, command, bitcode);
}

/* ---- Arithmetic that clang folds away ---- */

/* A source after the preprocessor. Without its directives, it has plain line numbers and silences
 * no warning. */
struct expansion {
    struct session *session;
    struct bytes text;
    const char *plain_path;
    LIST(size_t) lines;      /* where each starts */
    const char **insertions; /* what goes before each byte, if anything */
};

static weft_status expand(struct expansion *expansion, const char *source) {
    struct session *session = expansion->session;
    struct arena *arena = session->arena;
    word_list command = clang_command(session, "c", source);
    ADD_WORDS(arena, &command, "-E");
    TRY(read_tool_output(session, command, &expansion->text));
    size_t size = expansion->text.size;
    expansion->insertions = ARENA_NEW(arena, const char *, size + 1);
    char *plain = arena_copy(arena, expansion->text.data, size);
    for (size_t i = 0; i < size; i += strcspn(plain + i, "\n") + 1) {
        LIST_PUSH(arena, expansion->lines, i);
        if (plain[i] == '#')
            memset(plain + i, ' ', strcspn(plain + i, "\n"));
    }
    expansion->plain_path = temporary_file(session, ".i");
    return file_write(expansion->plain_path, plain, size);
}

/* The end of the text, for a place that is not in it. */
static size_t offset_of(const struct expansion *expansion, size_t line, size_t column) {
    if (!line || line > expansion->lines.count || !column)
        return expansion->text.size;
    return MIN(expansion->lines.items[line - 1] + column - 1, expansion->text.size);
}

/* clang warns of each shift by too much. */
static weft_status unfold_shifts(struct expansion *expansion) {
    struct session *session = expansion->session;
    const char *path = expansion->plain_path;
    word_list command = clang_command(session, "cpp-output", path);
    ADD_WORDS(session->arena, &command, "-fsyntax-only", "-fno-caret-diagnostics",
              "-ferror-limit=0", "-Wshift-count-overflow", "-Wshift-count-negative");
    struct bytes warnings;
    TRY(read_tool_errors(session, command, &warnings));
    for (char *next = (char *)warnings.data; (next = strstr(next, path));) {
        size_t line = strtoul(next + strlen(path) + 1, &next, 10);
        size_t column = *next == ':' ? strtoul(next + 1, &next, 10) : 0;
        size_t begin = offset_of(expansion, line, column);
        size_t end = begin + strspn((const char *)expansion->text.data + begin, "<>=");
        if (starts_with(next, ": warning: shift"))
            expansion->insertions[end] = "(int){0}+ ";
    }
    return WEFT_OK;
}

/* It says nothing of MIN / -1, but its sanitizer leaves a trace there. */
static weft_status unfold_divisions(struct unit *unit, void *context) {
    struct expansion *expansion = context;
    struct session *session = expansion->session;
    word_list command = clang_command(session, "cpp-output", expansion->plain_path);
    add_words(session->arena, &command, OVERFLOW_FLAGS);
    struct bytes bitcode;
    place_list places = {0};
    TRY(read_bitcode(session, command, &bitcode));
    TRY(find_folded_divisions(unit, bitcode, &places));
    for (size_t i = 0; i < places.count; i++) {
        size_t at = offset_of(expansion, places.items[i].line, places.items[i].column);
        const char *operation = (const char *)expansion->text.data + at;
        if (strspn(operation, "/%") && operation[1] != '=')
            expansion->insertions[at] = " *(int){1}";
    }
    return WEFT_OK;
}

weft_status compile_without_folding(struct session *session, const char *source,
                                    struct bytes *bitcode) {
    struct arena *arena = session->arena;
    struct expansion expansion = {.session = session};
    TRY(expand(&expansion, source));
    TRY(unfold_shifts(&expansion));
    TRY(unit_run(unfold_divisions, &expansion));

    LIST(char) patched = {0};
    for (size_t i = 0; i < expansion.text.size; i++) {
        for (const char *letter = expansion.insertions[i]; letter && *letter; letter++)
            LIST_PUSH(arena, patched, *letter);
        LIST_PUSH(arena, patched, (char)expansion.text.data[i]);
    }
    const char *path = temporary_file(session, ".i");
    TRY(file_write(path, patched.items, patched.count));
    return read_bitcode(session, clang_command(session, "cpp-output", path), bitcode);
}
