/* A subcommand's description, from which come its parsing, its --help and the manual page. */
#pragma once

#include "cli/session.h"

enum { EXIT_USAGE = 2 };

/* An option, or another entry of a table in the help. A table ends with one that has no name. */
struct term {
    const char *name;
    const char *value; /* what stands for an option's value; null if it takes none */
    const char *meaning;
};

struct setting {
    const char *name, *value; /* the value is empty for an option that takes none */
};

struct invocation {
    struct arena *arena;
    const struct command *command; /* null until it is known */
    LIST(struct setting) settings; /* the command's own options, in their order */
    word_list words;               /* all the others */
    struct session session;
};

struct command {
    const char *name, *arguments;
    const char *summary, *details;
    const struct term *options; /* optional */
    weft_status (*run)(struct invocation *);
};

extern const struct command run_command, cc_command, explain_command, devices_command,
    cache_command, help_command;
/* Ends with null. */
extern const struct command *const COMMANDS[];

/* Sets the invocation's command. */
weft_status find_command(struct invocation *invocation, const char *name);

/* Moves the command's options, as `--name value` or `--name=value`, from the words to the settings.
 */
weft_status take_options(struct invocation *invocation);
/* The latest value that the option was given, or null. */
const char *setting_of(const struct invocation *invocation, const char *name);

/* These report the mistake at once. */
weft_status usage_error(struct invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
weft_status allow_words(struct invocation *invocation, size_t most);
