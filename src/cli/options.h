/* A C compiler's command line, sorted by which step of a build each argument is for. */
#pragma once

#include "cli/words.h"

/* Bits, so that a step can ask for several. */
enum role {
    ROLE_C_SOURCE = 1 << 0,
    ROLE_OTHER_SOURCE = 1 << 1,
    ROLE_OBJECT = 1 << 2, /* or any other input that needs no preprocessor */
    ROLE_OUTPUT = 1 << 3,
    ROLE_STAGE = 1 << 4,      /* -c, and the others that stop before linking */
    ROLE_DEPENDENCY = 1 << 5, /* -MD and its kin */
    ROLE_LANGUAGE = 1 << 6,   /* decides what the source means, so clang gets it too */
    ROLE_LINK = 1 << 7,
    ROLE_HOST = 1 << 8, /* everything else */
    ROLES_OF_INPUTS = ROLE_C_SOURCE | ROLE_OTHER_SOURCE | ROLE_OBJECT,
    ALL_ROLES = (1 << 9) - 1,
};

struct option {
    enum role role;
    const char *word;
    const char *value;    /* the next word, if that belongs to it */
    const char *language; /* for an input, what -x says of it; "none" by default */
};

struct options {
    LIST(struct option) list;
    const char *output; /* null by default */
    bool links, only_preprocesses;
    bool links_no_library; /* no shared one, at least */
    bool fast_math, openmp;
    bool writes_dependencies, names_dependency_target, adds_header_rules;
    const char *dependency_file; /* null by default */
};

weft_status parse_options(struct arena *arena, word_list words, struct options *options);

/* Whether the word is an option whose value is the next one. */
bool takes_next_word(const char *word);

size_t count_options(const struct options *options, unsigned roles);
/* Appends those that have one of the roles, in their order. */
void add_options(struct arena *arena, word_list *command, const struct options *options,
                 unsigned roles);
