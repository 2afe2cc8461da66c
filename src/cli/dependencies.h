/* The dependency file of a source with kernels, for -MD and -MMD. */
#pragma once

#include "cli/session.h"

/* Where clang lists the headers that it read, which may be more than the host's compiler did. */
const char *kernel_dependency_file(const struct session *session);

/* Writes the user's file from the host compiler's draft: without the session's own files, and with
 * the headers that only kernels include. */
weft_status publish_dependencies(struct session *session, const char *draft, const char *source);
