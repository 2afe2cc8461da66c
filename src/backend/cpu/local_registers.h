/* Keeps local arrays in vector variables. Where one gang is the whole group and its loops are
 * unrolled, as in a tree sum or a scan, every lane's index is a constant, and what went through
 * memory becomes shuffles. */
#pragma once

#include "backend/cpu/item/item.h"

/* Notes the accesses to those local arrays that are sure to end up so, if one gang is the group. */
void mark_fixed_places(struct unit *unit, const struct item *item);
bool has_fixed_place(const struct unit *unit, LLVMValueRef access);

/* For a gang whose constants are folded. Returns whether any local array is left in memory. */
bool keep_locals_in_registers(struct unit *unit, const struct item *item, LLVMValueRef gang,
                              unsigned lanes);
