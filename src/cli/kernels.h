/* Finds a source file's kernels, and writes the C that embeds and registers their images. */
#pragma once

#include "cli/session.h"
#include "front/c/translate.h"

/* Prints any refusal. The results are in the session's arena. */
weft_status translate_source(struct session *session, const char *source, enum line_keeping lines,
                             kernel_list *kernels);

/* Gives the path of a header to compile ahead of the source, or null if that has no kernels. */
weft_status write_kernel_header(struct session *session, const char *source, const char **header);
