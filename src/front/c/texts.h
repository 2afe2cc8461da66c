/* Long constant tables whose pointers all lead to string literals, as lists of names do.
 *
 * Such a table holds its pointers encoded (pointers.h), and so is plain numbers. Its strings lie
 * end to end in one root, which has an id for each, so that each is still checked by its own
 * length. */
#pragma once

#include "front/c/translation.h"

/* The table's contents with numbers for pointers, and the root of its strings. Null unless it is
 * such a table. */
LLVMValueRef encode_texts(struct translation *translation, LLVMValueRef contents,
                          struct root **texts);

/* For a root of strings, inserts code that finds the one with this id, or else the first. */
void build_text_lookup(struct unit *unit, const struct root *texts, LLVMValueRef id,
                       LLVMValueRef *address, LLVMValueRef *count);
