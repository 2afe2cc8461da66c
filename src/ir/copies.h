/* Repeats code at the unit's builder. A map takes values, and blocks as values, to their copies. */
#pragma once

#include "ir/values.h"

/* The value itself if it has no copy. */
LLVMValueRef copy_or_original(const struct map *copies, LLVMValueRef value);
LLVMBasicBlockRef block_copy_or_original(const struct map *copies, LLVMBasicBlockRef block);
void set_block_copy(struct unit *unit, struct map *copies, LLVMBasicBlockRef block,
                    LLVMBasicBlockRef copy);

/* A copy still has the original's operands, or none if it is a phi, until it is connected. */
void copy_instruction(struct unit *unit, struct map *copies, LLVMValueRef original);
void connect_instruction(const struct map *copies, LLVMValueRef original);
/* The same for a whole block, which goes at the end of the builder's function. */
void copy_block(struct unit *unit, struct map *copies, LLVMBasicBlockRef block);
void connect_block(const struct map *copies, LLVMBasicBlockRef block);

/* Works a value out again, from the copies that it has of what the value is computed from, and from
 * all that is no instruction or an alloca. The caller knows the rest to be free of effects. */
LLVMValueRef build_again(struct unit *unit, const struct map *copies, LLVMValueRef value);
