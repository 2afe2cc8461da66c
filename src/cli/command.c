#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const struct command *const COMMANDS[] = {
    &run_command,  &cc_command, &explain_command, &devices_command, &cache_command,
    &help_command, NULL,
};

weft_status usage_error(struct invocation *invocation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("weft: error: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    if (invocation->command && invocation->command != &help_command)
        fprintf(stderr, "\nTry 'weft %s --help'.\n", invocation->command->name);
    else
        fputs("\nTry 'weft --help'.\n", stderr);
    invocation->session.exit_code = EXIT_USAGE;
    return WEFT_ERROR_ARGUMENT;
}

weft_status allow_words(struct invocation *invocation, size_t most) {
    if (invocation->words.count <= most)
        return WEFT_OK;
    return usage_error(invocation, "%s does not take %s", invocation->command->name,
                       invocation->words.items[most]);
}

weft_status find_command(struct invocation *invocation, const char *name) {
    for (const struct command *const *command = COMMANDS; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            invocation->command = *command;
            return WEFT_OK;
        }
    }
    return usage_error(invocation, "unknown %s: %s", *name == '-' ? "option" : "command", name);
}

static const struct term *find_option(const struct command *command, const char *word) {
    size_t length = strcspn(word, "=");
    for (const struct term *option = command->options; option && option->name; option++)
        if (strlen(option->name) == length && starts_with(word, option->name))
            return option;
    return NULL;
}

weft_status take_options(struct invocation *invocation) {
    word_list words = invocation->words;
    invocation->words = (word_list){0};
    for (size_t i = 0; i < words.count; i++) {
        const struct term *option = find_option(invocation->command, words.items[i]);
        if (!option) {
            LIST_PUSH(invocation->arena, invocation->words, words.items[i]);
            continue;
        }
        const char *equals = strchr(words.items[i], '=');
        if (equals && !option->value)
            return usage_error(invocation, "%s takes no value", option->name);
        if (!equals && option->value && ++i == words.count)
            return usage_error(invocation, "%s needs a value: %s", option->name, option->value);
        const char *value = equals ? equals + 1 : option->value ? words.items[i] : "";
        LIST_PUSH(invocation->arena, invocation->settings, (struct setting){option->name, value});
    }
    return WEFT_OK;
}

const char *setting_of(const struct invocation *invocation, const char *name) {
    for (size_t i = invocation->settings.count; i--;)
        if (strcmp(invocation->settings.items[i].name, name) == 0)
            return invocation->settings.items[i].value;
    return NULL;
}
