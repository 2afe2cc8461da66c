/* `weft cc` and `weft run`. */
#include "base/error.h"
#include "base/os/process.h"
#include "cli/command.h"
#include "cli/compile.h"

static weft_status cc(struct invocation *invocation) {
    TRY(begin_session(invocation->arena, &invocation->session));
    return compile(&invocation->session, invocation->words);
}

const struct command cc_command = {
    .name = "cc",
    .arguments = "[OPTION...] FILE...",
    .summary = "Compile and link as a C compiler does, kernels included",
    .details =
        "It takes the arguments of gcc and clang, and adds Weft's header folder and library. "
        "The preprocessor's options and -ffast-math also apply to kernels, which are always "
        "optimized and always checked.",
    .run = cc,
};

/* The process becomes the program, whose exit code and signals are therefore the command's. */
static weft_status run(struct invocation *invocation) {
    struct arena *arena = invocation->arena;
    struct session *session = &invocation->session;
    word_list words = invocation->words;
    size_t file = 0;
    while (file < words.count && words.items[file][0] == '-' && words.items[file][1])
        file += takes_next_word(words.items[file]) ? 2 : 1;
    if (file >= words.count)
        return usage_error(invocation, "run needs a C file");

    TRY(begin_session(arena, session));
    const char *program = temporary_file(session, "");
    word_list options = {0};
    /* The source goes first, so that libraries among the options come after it. */
    ADD_WORDS(arena, &options, "-O2", "-ffp-contract=off", "-x", "c", words.items[file], "-x",
              "none");
    for (size_t i = 0; i < file; i++)
        LIST_PUSH(arena, options, words.items[i]);
    ADD_WORDS(arena, &options, "-o", program);
    TRY(compile(session, options));
    LIST_PUSH(arena, words, NULL);
    return process_become(program, words.items + file, session->folder);
}

const struct command run_command = {
    .name = "run",
    .arguments = "[OPTION...] FILE.c [ARGUMENT...]",
    .summary = "Build a C program with optimization, and run it",
    .details = "Options before the file go to the compiler, as for weft cc. Everything after it "
               "goes to the program. Nothing is left on disk.",
    .run = run,
};
