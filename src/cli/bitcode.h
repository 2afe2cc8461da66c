/* Has clang compile a source file for the front end. */
#pragma once

#include "cli/session.h"

/* The results are in the session's arena. */
weft_status compile_to_bitcode(struct session *session, const char *source, struct bytes *bitcode);

/* clang folds 1 << 40 and INT_MIN / -1 into nothing, whatever its flags. This slower way first
 * makes an operand of each a variable, so that the operation reaches the front end. */
weft_status compile_without_folding(struct session *session, const char *source,
                                    struct bytes *bitcode);
