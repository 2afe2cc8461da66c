/* What the steps of one `weft cc` share. */
#pragma once

#include "base/bytes.h"
#include "cli/options.h"

struct session {
    struct arena *arena;
    struct options options;
    const char *prefix;       /* holds bin/, include/ and lib/ */
    const char *folder;       /* for temporary files */
    const char *saved_input;  /* a copy of the standard input, if that is a source */
    word_list header_options; /* for clang: see host_headers.h */
    unsigned file_count;
    /* Set when a failure has been reported already, by a compiler or as a refusal. */
    int exit_code;
};

weft_status begin_session(struct arena *arena, struct session *session);

const char *temporary_file(struct session *session, const char *extension);

/* The start of a command line, with the options that have one of the roles. */
word_list host_compiler(const struct session *session, unsigned roles);
void add_include_folder(const struct session *session, word_list *command);

/* These two fail unless the tool succeeds. */
weft_status run_tool(struct session *session, word_list command);
weft_status read_tool_output(struct session *session, word_list command, struct bytes *output);
weft_status read_tool_errors(struct session *session, word_list command, struct bytes *errors);
