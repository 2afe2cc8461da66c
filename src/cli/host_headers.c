#include "cli/host_headers.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/files.h"

#include <string.h>

/* Puts copies of gcc's own library headers in the session's folder, without the one attribute in
 * them that clang rejects. The rest of gcc's headers would take the place of clang's. */
static weft_status copy_library_headers(struct session *session, const char *folder) {
    static const char *const NAMES[] = {"omp.h", "openacc.h", "quadmath.h", "backtrace.h"};
    struct arena *arena = session->arena;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        struct bytes text;
        if (file_read(arena, arena_format(arena, "%s/%s", folder, NAMES[i]), &text) != WEFT_OK)
            continue;
        const char *copy =
            arena_format(arena, "#define __malloc__(...) __malloc__\n%s", (char *)text.data);
        TRY(file_write(arena_format(arena, "%s/%s", session->folder, NAMES[i]), copy,
                       strlen(copy)));
    }
    return WEFT_OK;
}

/* The words around the list are in the user's language, so folders are known by being there. */
static weft_status list_search_path(struct session *session, word_list *folders) {
    word_list command = host_compiler(session, 0);
    ADD_WORDS(session->arena, &command, "-v", "-fsyntax-only", "-x", "c", "/dev/null");
    struct bytes report;
    TRY(read_tool_errors(session, command, &report));
    for (char *rest = (char *)report.data, *line; (line = strsep(&rest, "\n"));)
        if (*line == ' ' && file_exists(arena_format(session->arena, "%s/.", line + 1)))
            LIST_PUSH(session->arena, *folders, line + 1);
    return WEFT_OK;
}

weft_status find_host_headers(struct session *session) {
    struct arena *arena = session->arena;
    if (session->header_options.count)
        return WEFT_OK;
    word_list folders = {0};
    TRY(list_search_path(session, &folders));
    ADD_WORDS(arena, &session->header_options, "-idirafter", session->folder);
    const char *own = NULL; /* the compiler's; clang's stands in its place in the order */
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        if (!own && file_exists(arena_format(arena, "%s/stdarg.h", folder)))
            TRY(copy_library_headers(session, own = folder));
        else if (!own || !starts_with(folder, own))
            ADD_WORDS(arena, &session->header_options, own ? "-idirafter" : "-isystem", folder);
    }
    return WEFT_OK;
}
