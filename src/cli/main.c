/* The `weft` command. docs/command.md describes it. */
#include "base/error.h"
#include "base/numbers.h"
#include "base/os/process.h"
#include "cli/help.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_help_option(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* In a command with no options of its own, later words are for a compiler or a program. */
static bool asks_for_help(const struct invocation *invocation) {
    for (size_t i = 0; i < invocation->words.count && (!i || invocation->command->options); i++)
        if (is_help_option(invocation->words.items[i]))
            return true;
    return false;
}

static weft_status dispatch(struct arena *arena, void *context) {
    struct invocation *invocation = context;
    invocation->arena = arena;
    if (!invocation->words.count)
        return usage_error(invocation, "no command given");
    const char *name = *invocation->words.items++;
    invocation->words.count--;
    if (strcmp(name, "--version") == 0) {
        puts("weft " WEFT_VERSION);
        return WEFT_OK;
    }
    TRY(find_command(invocation, is_help_option(name) ? "help" : name));
    if (asks_for_help(invocation)) {
        print_command_help(arena, invocation->command);
        return WEFT_OK;
    }
    TRY(take_options(invocation));
    return invocation->command->run(invocation);
}

int main(int count, char **words) {
    struct invocation invocation = {.words = {(const char **)words + 1, (size_t)MAX(count, 1) - 1}};
    struct arena arena = {0};
    weft_status status = arena_guard(&arena, dispatch, &invocation);
    arena_release(&arena);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == WEFT_OK)
        status = fail(WEFT_ERROR_ARGUMENT, "cannot write the output: %s", strerror(errno));
    obey_deferred_signal();
    if (status == WEFT_OK || invocation.session.exit_code)
        return invocation.session.exit_code;
    fprintf(stderr, "weft: error: %s\n", weft_last_error());
    return EXIT_FAILURE;
}
