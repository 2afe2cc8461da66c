/* Puts a check before every access, and makes the access address its root directly. */
#pragma once

#include "front/c/translation.h"

/* Needs the variables promoted. Leaves dead code behind, but no pointer in memory. */
weft_status check_accesses(struct translation *translation);
