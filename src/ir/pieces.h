/* Takes apart the loads and stores that a target, or kernel IR itself, cannot do in one. */
#pragma once

#include "ir/unit.h"

enum { LARGEST_ACCESS = 8 };

/* Replaces a load or store by pieces of 1, 2, 4 or 8 bytes, none larger than `largest`, which is
 * one of those sizes, unless it is such a piece already. Returns what a load now yields. The
 * builder is left where the access was, at the end of its pieces. */
LLVMValueRef split_access(struct unit *unit, LLVMValueRef access, unsigned largest);
