/* The host's compiler reads the user's own files, so its diagnostics, __FILE__ and search for
 * headers are as usual. A source with kernels only has one generated header put ahead of it. */
#include "cli/compile.h"

#include "base/error.h"
#include "base/os/files.h"
#include "cli/dependencies.h"
#include "cli/kernels.h"

#include <string.h>

enum { COMPILING_ROLES = ROLE_LANGUAGE | ROLE_HOST | ROLE_DEPENDENCY };

static void add_libraries(const struct session *session, word_list *command) {
    struct arena *arena = session->arena;
    if (!session->options.links || session->options.links_no_library)
        return;
    const char *folder = arena_format(arena, "%s/" LIBRARY_FOLDER, session->prefix);
    ADD_WORDS(arena, command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder,
              "-Wl,--push-state,--as-needed", "-lweft", "-lm", "-Wl,--pop-state");
}

/* The user's command line, with what any Weft program needs. */
static word_list whole_command(const struct session *session) {
    word_list command = host_compiler(session, ALL_ROLES);
    if (count_options(&session->options, ROLE_C_SOURCE | ROLE_OTHER_SOURCE))
        add_include_folder(session, &command);
    add_libraries(session, &command);
    return command;
}

static weft_status run_with_header(struct session *session, word_list command, const char *source,
                                   const char *header) {
    ADD_WORDS(session->arena, &command, "-include", header);
    if (!session->options.writes_dependencies)
        return run_tool(session, command);
    const char *draft = temporary_file(session, ".d");
    ADD_WORDS(session->arena, &command, "-MF", draft);
    TRY(run_tool(session, command));
    return publish_dependencies(session, draft, source);
}

/* Takes the source out of the command line, leaving its object there if that is to be linked. */
static weft_status compile_apart(struct session *session, struct option *source,
                                 const char *header) {
    struct arena *arena = session->arena;
    const struct options *options = &session->options;
    const char *path = source->word;
    word_list command = host_compiler(session, COMPILING_ROLES | ROLE_STAGE);
    add_include_folder(session, &command);
    ADD_WORDS(arena, &command, "-x", "c", path);
    *source = (struct option){0};
    if (options->links) {
        *source = (struct option){ROLE_OBJECT, temporary_file(session, ".o"), NULL, "none"};
        ADD_WORDS(arena, &command, "-c", "-o", source->word);
        if (options->writes_dependencies && !options->names_dependency_target)
            ADD_WORDS(arena, &command, "-MQ",
                      options->output ? options->output
                                      : with_extension(arena, base_name(path), ".o"));
    }
    return run_with_header(session, command, path, header);
}

/* Each compiler must be able to read it from the start. */
static weft_status save_standard_input(struct session *session) {
    struct bytes text;
    TRY(file_read(session->arena, "-", &text));
    session->saved_input = temporary_file(session, ".c");
    return file_write(session->saved_input, text.data, text.size);
}

weft_status compile(struct session *session, word_list arguments) {
    struct options *options = &session->options;
    TRY(parse_options(session->arena, arguments, options));
    size_t source_count = count_options(options, ROLE_C_SOURCE | ROLE_OTHER_SOURCE);
    bool outputs_collide = source_count > 1 && options->output && !options->links;
    if (options->only_preprocesses || outputs_collide || !source_count)
        return run_tool(session, whole_command(session));

    for (size_t i = 0; i < options->list.count; i++) {
        struct option *source = &options->list.items[i];
        if (source->role != ROLE_C_SOURCE)
            continue;
        if (strcmp(source->word, "-") == 0)
            TRY(save_standard_input(session));
        const char *header;
        TRY(write_kernel_header(session, source->word, &header));
        if (header && source_count == 1)
            return run_with_header(session, whole_command(session), source->word, header);
        if (header)
            TRY(compile_apart(session, source, header));
    }
    return count_options(options, ROLES_OF_INPUTS) ? run_tool(session, whole_command(session))
                                                   : WEFT_OK;
}
