#pragma once

#include "ir/unit.h"

/* Replaces each weft.math.* call with the library's code, inlined, leaving no other function. */
weft_status link_math(struct unit *unit);
