#include "cli/session.h"

#include "base/error.h"
#include "base/log.h"
#include "base/os/files.h"
#include "base/os/process.h"

#include <stdlib.h>
#include <string.h>

weft_status begin_session(struct arena *arena, struct session *session) {
    char *program;
    TRY(program_path(arena, &program));
    for (int level = 0; level < 2 && strrchr(program, '/'); level++)
        *strrchr(program, '/') = 0;
    session->arena = arena;
    session->prefix = program;
    defer_ending_signals();
    return temporary_folder_create(arena, &session->folder);
}

const char *temporary_file(struct session *session, const char *extension) {
    return arena_format(session->arena, "%s/%u%s", session->folder, ++session->file_count,
                        extension);
}

word_list host_compiler(const struct session *session, unsigned roles) {
    const char *chosen = getenv("WEFT_CC");
    word_list command = split_words(session->arena, chosen ? chosen : "");
    if (!command.count)
        ADD_WORDS(session->arena, &command, "cc");
    add_options(session->arena, &command, &session->options, roles);
    return command;
}

void add_include_folder(const struct session *session, word_list *command) {
    /* Compilers search /usr/include anyway, and moving it ahead breaks their #include_next. */
    if (strcmp(session->prefix, "/usr") == 0)
        return;
    ADD_WORDS(session->arena, command, "-isystem",
              arena_format(session->arena, "%s/include", session->prefix));
}

static weft_status run(struct session *session, word_list command, struct redirection redirection,
                       int *exit_code) {
    if (log_enabled())
        log_line("run %s", join_words(session->arena, command, " "));
    LIST_PUSH(session->arena, command, NULL);
    redirection.input = session->saved_input;
    return process_run(command.items, redirection, exit_code);
}

static weft_status run_to_success(struct session *session, word_list command, const char *output) {
    TRY(run(session, command, (struct redirection){.output = output}, &session->exit_code));
    return session->exit_code ? fail(WEFT_ERROR_KERNEL, "%s failed", command.items[0]) : WEFT_OK;
}

weft_status run_tool(struct session *session, word_list command) {
    return run_to_success(session, command, NULL);
}

weft_status read_tool_output(struct session *session, word_list command, struct bytes *output) {
    const char *file = temporary_file(session, ".out");
    TRY(run_to_success(session, command, file));
    return file_read(session->arena, file, output);
}

weft_status read_tool_errors(struct session *session, word_list command, struct bytes *errors) {
    const char *file = temporary_file(session, ".err");
    int exit_code;
    TRY(run(session, command, (struct redirection){.errors = file}, &exit_code));
    return file_read(session->arena, file, errors);
}
