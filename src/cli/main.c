/* The `weft` command. docs/command.md describes it. */
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/process.h"
#include "cli/compile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char USAGE[] =
    "Usage: weft COMMAND [ARGUMENTS]\n"
    "\n"
    "Commands:\n"
    "  run [OPTIONS] FILE.c [ARGUMENTS]  Build a C program with optimization, and run it\n"
    "  cc [OPTIONS] FILES                Compile and link as a C compiler does, kernels included\n"
    "  devices                           List the devices that kernels can run on\n"
    "  --help, --version\n"
    "\n"
    "OPTIONS are a C compiler's. -ffast-math also applies to the kernels.\n"
    "\n"
    "Environment:\n"
    "  WEFT_CC      The compiler for host code: gcc or clang (default: cc)\n"
    "  WEFT_CLANG   The clang 19 that reads kernels (default: " CLANG_PATH ")\n"
    "  WEFT_DEVICE  Where kernels run: auto (the default), or an ID that `weft devices` lists\n"
    "  WEFT_LOG     If 1, report each command and decision on stderr\n";

struct invocation {
    word_list arguments; /* after the command's name */
    struct session session;
};

static weft_status usage_error(struct invocation *invocation, const char *problem,
                               const char *word) {
    fprintf(stderr, "weft: error: %s%s\nTry 'weft --help'.\n", problem, word);
    invocation->session.exit_code = EXIT_USAGE;
    return WEFT_ERROR_ARGUMENT;
}

static weft_status command_cc(struct arena *arena, struct invocation *invocation) {
    TRY(begin_session(arena, &invocation->session));
    return compile(&invocation->session, invocation->arguments);
}

/* The process becomes the program, whose exit code and signals are therefore the command's. */
static weft_status command_run(struct arena *arena, struct invocation *invocation) {
    struct session *session = &invocation->session;
    const char **words = invocation->arguments.items;
    size_t file = 0;
    while (file < invocation->arguments.count && words[file][0] == '-' && words[file][1])
        file += takes_next_word(words[file]) ? 2 : 1;
    if (file >= invocation->arguments.count)
        return usage_error(invocation, "run needs a C file", "");

    TRY(begin_session(arena, session));
    const char *program = temporary_file(session, "");
    word_list options = {0};
    /* The source goes first, so that libraries among the options come after it. */
    ADD_WORDS(arena, &options, "-O2", "-ffp-contract=off", "-x", "c", words[file], "-x", "none");
    for (size_t i = 0; i < file; i++)
        LIST_PUSH(arena, options, words[i]);
    ADD_WORDS(arena, &options, "-o", program);
    TRY(compile(session, options));
    return process_become(program, words + file, session->folder);
}

static weft_status command_devices(struct arena *arena, struct invocation *invocation) {
    (void)arena;
    if (invocation->arguments.count)
        return usage_error(invocation, "devices does not take ", invocation->arguments.items[0]);
    printf("%-8s %-4s %6s %11s  %s\n", "ID", "KIND", "UNITS", "MEMORY", "NAME");
    for (int i = 0; i < weft_device_count(); i++) {
        weft_device_info device;
        if (weft_device_describe(i, &device) != WEFT_OK)
            return fail(WEFT_ERROR_DEVICE, "cannot describe device %d", i);
        printf("%-8s %-4s %6d %7.1f GiB  %s\n", device.id, device.is_gpu ? "GPU" : "CPU",
               device.compute_units, (double)device.memory_bytes / (1 << 30), device.name);
    }
    return WEFT_OK;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static weft_status dispatch(struct arena *arena, void *context) {
    struct invocation *invocation = context;
    if (!invocation->arguments.count)
        return usage_error(invocation, "no command given", "");
    const char *command = *invocation->arguments.items++;
    const char *next = --invocation->arguments.count ? invocation->arguments.items[0] : "";
    if (asks_for_help(command) || (*next == '-' && asks_for_help(next)))
        fputs(USAGE, stdout);
    else if (strcmp(command, "--version") == 0)
        puts("weft " WEFT_VERSION);
    else if (strcmp(command, "cc") == 0)
        return command_cc(arena, invocation);
    else if (strcmp(command, "run") == 0)
        return command_run(arena, invocation);
    else if (strcmp(command, "devices") == 0)
        return command_devices(arena, invocation);
    else
        return usage_error(invocation, "unknown command: ", command);
    return WEFT_OK;
}

int main(int count, char **words) {
    struct invocation invocation = {
        .arguments = {(const char **)words + 1, (size_t)MAX(count, 1) - 1}};
    struct arena arena = {0};
    weft_status status = arena_guard(&arena, dispatch, &invocation);
    arena_release(&arena);
    obey_deferred_signal();
    if (status == WEFT_OK || invocation.session.exit_code)
        return invocation.session.exit_code;
    fprintf(stderr, "weft: error: %s\n", weft_last_error());
    return EXIT_FAILURE;
}
