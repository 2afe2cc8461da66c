/* `weft cc`: the host's C compiler, with each source's kernels embedded in its object. */
#pragma once

#include "cli/session.h"

weft_status compile(struct session *session, word_list arguments);
