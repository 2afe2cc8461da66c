/* Operations whose plain LLVM form has undefined cases, with Java's answer for those. Every front
 * end builds them here. They insert at the unit's builder. */
#pragma once

#include "ir/unit.h"

/* sdiv, udiv, srem or urem. A zero divisor faults at `site`, and MIN / -1 wraps. */
LLVMValueRef build_division(struct unit *unit, LLVMOpcode opcode, LLVMValueRef dividend,
                            LLVMValueRef divisor, unsigned site);

/* shl, lshr or ashr, by the count modulo the value's width. The count may have another width. */
LLVMValueRef build_shift(struct unit *unit, LLVMOpcode opcode, LLVMValueRef value,
                         LLVMValueRef count);

/* A float or double as an integer: saturating, with NaN as 0. A type narrower than 32 bits gets
 * the low bits of the signed 32-bit result. */
LLVMValueRef build_float_to_integer(struct unit *unit, LLVMValueRef value, LLVMTypeRef type,
                                    bool is_signed);
