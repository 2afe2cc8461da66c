/* Lets a test write its kernel as LLVM assembly. */
#pragma once

#include "ir/unit.h"

/* Replaces the unit's module, and fails the test if the text is wrong. Every built-in other than
 * math is declared already. */
void load_ir_text(struct unit *unit, const char *text);
