/* Private variables: making them, and turning as many as is safe into values.
 *
 * Kernel IR has no aggregate values, and clang uses them to pass small structs. So such a value is
 * held in a variable of its own, whose address stands for it. */
#pragma once

#include "front/c/translation.h"

/* The type of a parameter that the ABI passes as the address of a copy; otherwise null. */
LLVMTypeRef type_passed_by_address(LLVMValueRef function, unsigned parameter);

void name_variable(struct unit *unit, LLVMValueRef variable, const char *name);
const char *variable_name(struct unit *unit, LLVMValueRef variable);

/* Whether a user of the pointer is a load from it or a store to it. */
bool loads_or_stores_at(LLVMValueRef user, LLVMValueRef pointer);

/* These insert at the unit's builder. */
void build_zeroing(struct unit *unit, LLVMValueRef variable);
LLVMValueRef build_copied_variable(struct unit *unit, LLVMTypeRef type, LLVMValueRef address);
LLVMValueRef build_any_load(struct unit *unit, LLVMTypeRef type, LLVMValueRef address);
void build_any_store(struct unit *unit, LLVMTypeRef type, LLVMValueRef value, LLVMValueRef address);
LLVMValueRef build_pair(struct unit *unit, LLVMTypeRef type, LLVMValueRef first,
                        LLVMValueRef second);

/* Promotes the variables that no access can overrun. Afterwards the only block operation left is
 * the zeroing of a whole variable. */
weft_status promote_variables(struct translation *translation);
/* Once stored pointers are integers, their variables must be too: LLVM would otherwise go back to
 * loading and storing them as their declared type. */
void retype_pointer_variables(struct translation *translation);
