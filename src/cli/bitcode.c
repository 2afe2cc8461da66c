#include "cli/bitcode.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/files.h"
#include "front/c/translate.h"

#include <stdlib.h>
#include <string.h>

/* Puts copies of gcc's own library headers in the session's folder, without the one attribute in
 * them that clang rejects. The rest of gcc's headers would take the place of clang's. */
static weft_status copy_host_headers(struct session *session) {
    static const char *const NAMES[] = {"omp.h", "openacc.h", "quadmath.h", "backtrace.h"};
    struct arena *arena = session->arena;
    word_list command = host_compiler(session, 0);
    ADD_WORDS(arena, &command, "-print-file-name=include");
    struct bytes answer, text;
    TRY(read_tool_output(session, command, &answer));
    const char *folder = arena_copy(arena, answer.data, strcspn((char *)answer.data, "\n"));
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (file_read(arena, arena_format(arena, "%s/%s", folder, NAMES[i]), &text) != WEFT_OK)
            continue;
        const char *copy =
            arena_format(arena, "#define __malloc__(...) __malloc__\n%s", (char *)text.data);
        TRY(file_write(arena_format(arena, "%s/%s", session->folder, NAMES[i]), copy,
                       strlen(copy)));
    }
    return WEFT_OK;
}

static word_list clang_command(const struct session *session, const char *language,
                               const char *input) {
    struct arena *arena = session->arena;
    const char *clang = getenv("WEFT_CLANG");
    word_list command = {0};
    ADD_WORDS(arena, &command, clang && *clang ? clang : CLANG_PATH, "-Wno-everything");
    add_options(arena, &command, &session->options, ROLE_LANGUAGE);
    add_include_folder(session, &command);
    ADD_WORDS(arena, &command, "-idirafter", session->folder);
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
    TRY(copy_host_headers(session));
    return read_bitcode(session, clang_command(session, "c", source), bitcode);
}

typedef LIST(size_t) offset_list;

/* Marks the end of each shift operator in the preprocessed text whose count clang warns of. */
static weft_status mark_long_shifts(struct session *session, struct bytes text, bool *marks) {
    struct arena *arena = session->arena;
    /* Without its directives, the text has plain line numbers and silences no warning. */
    char *plain = arena_copy(arena, text.data, text.size);
    offset_list lines = {0};
    for (size_t i = 0; i < text.size; i += strcspn(plain + i, "\n") + 1) {
        LIST_PUSH(arena, lines, i);
        if (plain[i] == '#')
            memset(plain + i, ' ', strcspn(plain + i, "\n"));
    }
    const char *path = temporary_file(session, ".i");
    TRY(file_write(path, plain, text.size));
    word_list command = clang_command(session, "cpp-output", path);
    ADD_WORDS(arena, &command, "-fsyntax-only", "-fno-caret-diagnostics", "-ferror-limit=0",
              "-Wshift-count-overflow", "-Wshift-count-negative");
    struct bytes warnings;
    TRY(read_tool_errors(session, command, &warnings));

    for (char *next = (char *)warnings.data; (next = strstr(next, path));) {
        size_t line = strtoul(next + strlen(path) + 1, &next, 10);
        size_t column = *next == ':' ? strtoul(next + 1, &next, 10) : 0;
        if (!line || line > lines.count || !column || !starts_with(next, ": warning: shift"))
            continue;
        size_t begin = lines.items[line - 1] + column - 1;
        if (begin < text.size)
            marks[begin + strspn(plain + begin, "<>=")] = true;
    }
    return WEFT_OK;
}

weft_status compile_with_unfolded_shifts(struct session *session, const char *source,
                                         struct bytes *bitcode) {
    static const char VARIABLE_ZERO[] = "(int){0}+ ";
    struct arena *arena = session->arena;
    word_list command = clang_command(session, "c", source);
    ADD_WORDS(arena, &command, "-E");
    struct bytes text;
    TRY(read_tool_output(session, command, &text));
    bool *marks = ARENA_NEW(arena, bool, text.size + 1);
    TRY(mark_long_shifts(session, text, marks));

    LIST(char) patched = {0};
    for (size_t i = 0; i < text.size; i++) {
        for (const char *letter = VARIABLE_ZERO; marks[i] && *letter; letter++)
            LIST_PUSH(arena, patched, *letter);
        LIST_PUSH(arena, patched, (char)text.data[i]);
    }
    const char *path = temporary_file(session, ".i");
    TRY(file_write(path, patched.items, patched.count));
    return read_bitcode(session, clang_command(session, "cpp-output", path), bitcode);
}
