/* `weft help`: the commands' descriptions as text, or as the manual page. */
#include "cli/help.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 80, TERM_WIDTH = 22 };

static const char PURPOSE[] =
    "run data-parallel kernels, written in C or Java, on CPU vector lanes and GPUs";

static const struct term ENVIRONMENT[] = {
    {"WEFT_DEVICE", NULL,
     "Where kernels run: auto (the default), an ID that weft devices lists, or several joined by + "
     "to split each launch"},
    {"WEFT_THREADS", NULL, "How many CPU threads run kernels"},
    {"WEFT_CPU_ISA", NULL, "The widest instructions to use: sse2, avx2 or avx512"},
    {"WEFT_CACHE_DIR", NULL, "The folder of the kernel cache"},
    {"WEFT_CACHE_MB", NULL, "Its size limit"},
    {"WEFT_LOG", NULL, "If 1, report each command and decision on stderr"},
    {"WEFT_TRACE", NULL,
     "A file for a trace of compiles, copies and launches, which Perfetto opens"},
    {"WEFT_CC", NULL, "The compiler for host code: gcc or clang (default: cc)"},
    {"WEFT_CLANG", NULL, "The clang 19 that reads kernels"},
    {0},
};

static const struct term EXIT_CODES[] = {
    {"0", NULL, "Success"},
    {"1", NULL, "A kernel was refused, or something else failed"},
    {"2", NULL, "The command line is wrong"},
    {"other", NULL, "The compiler's code, or with run the program's"},
    {0},
};

/* ---- As text ---- */

void print_wrapped(const char *text, int column, int indent) {
    for (bool is_first = true; *text; text += strspn(text, " "), is_first = false) {
        int length = (int)strcspn(text, " ");
        if (!is_first && column + 1 + length > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (!is_first)
            column += printf(" ");
        column += printf("%.*s", length, text);
        text += length;
    }
    putchar('\n');
}

static void print_entry(const char *name, const char *meaning) {
    printf("  %-*s", TERM_WIDTH - 2, name);
    print_wrapped(meaning, TERM_WIDTH, TERM_WIDTH);
}

static const char *spelling(struct arena *arena, const struct term *term) {
    return term->value ? arena_format(arena, "%s %s", term->name, term->value) : term->name;
}

static void print_table(struct arena *arena, const char *title, const struct term *terms) {
    printf("\n%s:\n", title);
    for (; terms->name; terms++)
        print_entry(spelling(arena, terms), terms->meaning);
}

void print_command_help(struct arena *arena, const struct command *command) {
    printf("Usage: weft %s %s\n\n", command->name, command->arguments);
    print_wrapped(arena_format(arena, "%s. %s", command->summary, command->details), 0, 0);
    if (command->options)
        print_table(arena, "Options", command->options);
}

static void print_overview(struct arena *arena) {
    puts("Usage: weft COMMAND [ARGUMENT...]\n       weft --help | --version\n");
    print_wrapped(arena_format(arena, "Use it to %s.", PURPOSE), 0, 0);
    puts("\nCommands:");
    for (const struct command *const *command = COMMANDS; *command; command++)
        print_entry((*command)->name, (*command)->summary);
    print_table(arena, "Environment", ENVIRONMENT);
    print_table(arena, "Exit codes", EXIT_CODES);
    puts("\nTry 'weft COMMAND --help' for a command's arguments.");
}

/* ---- As a manual page ---- */

static void print_roff(const char *start, const char *text) {
    fputs(start, stdout);
    for (; *text; text++)
        printf(*text == '-' ? "\\%c" : "%c", *text);
    putchar('\n');
}

static void print_roff_table(struct arena *arena, const struct term *terms) {
    for (; terms && terms->name; terms++) {
        print_roff(".TP\n.B ", spelling(arena, terms));
        print_roff("", terms->meaning);
    }
}

static void print_manual(struct arena *arena) {
    print_roff(".TH WEFT 1 \"\" \"Weft " WEFT_VERSION "\"\n.SH NAME\nweft \\- ", PURPOSE);
    print_roff(".SH SYNOPSIS\n.B weft\n", "COMMAND [ARGUMENT...]");
    print_roff(".br\n.B weft\n", "--help | --version");
    puts(".SH COMMANDS");
    for (const struct command *const *next = COMMANDS; *next; next++) {
        const struct command *command = *next;
        print_roff(".SS weft ", arena_format(arena, "%s %s", command->name, command->arguments));
        print_roff("", arena_format(arena, "%s. %s", command->summary, command->details));
        print_roff_table(arena, command->options);
    }
    puts(".SH ENVIRONMENT");
    print_roff_table(arena, ENVIRONMENT);
    puts(".SH EXIT STATUS");
    print_roff_table(arena, EXIT_CODES);
}

static weft_status help(struct invocation *invocation) {
    TRY(allow_words(invocation, 1));
    if (setting_of(invocation, "--man")) {
        print_manual(invocation->arena);
    } else if (invocation->words.count) {
        TRY(find_command(invocation, invocation->words.items[0]));
        print_command_help(invocation->arena, invocation->command);
    } else {
        print_overview(invocation->arena);
    }
    return WEFT_OK;
}

const struct command help_command = {
    .name = "help",
    .arguments = "[COMMAND]",
    .summary = "Describe the commands, or one of them",
    .details = "It is the same as --help.",
    .options = (const struct term[]){{"--man", NULL, "Print the manual page's source"}, {0}},
    .run = help,
};
