/* Has clang compile a source file for the front end. */
#pragma once

#include "cli/session.h"

/* The results are in the session's arena. */
weft_status compile_to_bitcode(struct session *session, const char *source, struct bytes *bitcode);

/* clang folds 1 << 40 into nothing, whatever its flags. This slower way makes each such count a
 * variable first, so that the shift reaches the front end. */
weft_status compile_with_unfolded_shifts(struct session *session, const char *source,
                                         struct bytes *bitcode);
