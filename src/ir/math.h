/* The math functions of kernel IR. Each is pure, takes and returns numbers only, and is named
 * weft.math.NAME, where NAME is C's own if C has one: "sin", "sinf". */
#pragma once

#include "ir/unit.h"

/* Declares the function in the unit's module. Null if there is none of that name. */
LLVMValueRef math_function(struct unit *unit, const char *name);
