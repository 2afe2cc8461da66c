/* Finds a source file's kernels, and writes the C that embeds and registers their images. */
#pragma once

#include "cli/session.h"

/* Gives the path of a header to compile ahead of the source, or null if that has no kernels. */
weft_status write_kernel_header(struct session *session, const char *source, const char **header);
