/* Short forms for what LLVM's C API makes long. */
#pragma once

#include "base/map.h"
#include "ir/unit.h"

typedef LIST(LLVMValueRef) value_list;

#define FOR_EACH_BLOCK(block, function)                                                            \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         block = LLVMGetNextBasicBlock(block))
#define FOR_EACH_INSTRUCTION(instruction, block)                                                   \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         instruction = LLVMGetNextInstruction(instruction))
#define FOR_EACH_PHI(phi, block)                                                                   \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);                   \
         phi = LLVMGetNextInstruction(phi))
#define FOR_EACH_USE(use, value)                                                                   \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

/* A snapshot in layout order, for a pass that adds or removes instructions as it goes. */
value_list list_instructions(struct unit *unit, LLVMValueRef function);

/* An argument's place in its function. In a kernel, that is its slot. */
unsigned argument_number(LLVMValueRef argument);

/* The value and all that is computed from it, as a set. */
struct map dependents_of(struct unit *unit, LLVMValueRef value);

static inline LLVMValueRef const_int(LLVMTypeRef type, int64_t value) {
    return LLVMConstInt(type, (unsigned long long)value, true);
}
static inline LLVMValueRef const_i32(const struct unit *unit, int64_t value) {
    return const_int(unit->i32, value);
}
static inline LLVMValueRef const_i64(const struct unit *unit, int64_t value) {
    return const_int(unit->i64, value);
}

/* Whether the value is an integer constant of at most 64 bits, which is then sign-extended. */
bool is_constant_int(LLVMValueRef value, int64_t *constant);

/* The opcode of an instruction or a constant expression, or 0 for any other value. */
LLVMOpcode opcode_of(LLVMValueRef value);
bool is_pointer(LLVMValueRef value);
/* Also an `or` of operands that have no bit in common. */
bool is_addition(LLVMValueRef value);
bool is_integer_division(LLVMValueRef value);
const char *value_name(LLVMValueRef value);
/* The bytes from one element of an array of this type to the next. */
uint64_t type_size(const struct unit *unit, LLVMTypeRef type);

/* Null unless the value is a direct call. */
LLVMValueRef called_function(LLVMValueRef value);
/* `name` has no type suffix: "llvm.smin". */
bool calls_intrinsic(LLVMValueRef value, const char *name);
LLVMValueRef phi_value_from(LLVMValueRef phi, LLVMBasicBlockRef predecessor);
LLVMValueRef first_non_phi(LLVMBasicBlockRef block);
void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement);

/* Values of LLVM's `memory` attribute. */
enum memory_effects {
    EFFECTS_NONE = 0,    /* a pure function, which may be moved freely */
    EFFECTS_HIDDEN = 12, /* touches nothing that the kernel sees, but may not return */
    EFFECTS_ANY = 63,
};

LLVMValueRef declare_function(struct unit *unit, const char *name, LLVMTypeRef type,
                              enum memory_effects effects);
void add_function_attribute(LLVMValueRef function, const char *name);
void add_text_attribute(LLVMValueRef function, const char *key, const char *value);
void add_parameter_attribute(LLVMValueRef function, unsigned parameter, const char *name);
unsigned metadata_kind(const struct unit *unit, const char *name);
void set_metadata(struct unit *unit, LLVMValueRef instruction, const char *kind,
                  LLVMMetadataRef node);
/* Metadata that says nothing but that it is there. */
void mark_instruction(struct unit *unit, LLVMValueRef instruction, const char *kind);
bool has_metadata(const struct unit *unit, LLVMValueRef instruction, const char *kind);
/* Promises that an i32 from a load or call lies from `first` to `last`. */
void set_range(struct unit *unit, LLVMValueRef instruction, int64_t first, int64_t last);

/* These insert at the unit's builder. There are as many arguments as the function takes. */
LLVMValueRef build_call(struct unit *unit, LLVMValueRef function, LLVMValueRef *arguments);
/* `overloads` are the types that the intrinsic's full name would list. */
LLVMValueRef build_intrinsic(struct unit *unit, const char *name, LLVMTypeRef *overloads,
                             size_t overload_count, LLVMValueRef *arguments);
/* For an intrinsic that is overloaded on the type of its first argument alone. */
LLVMValueRef build_simple_intrinsic(struct unit *unit, const char *name, LLVMValueRef *arguments);
LLVMValueRef build_byte_offset(struct unit *unit, LLVMValueRef pointer, LLVMValueRef offset);
/* Lanes of two vectors, numbered on through the second. That may be null, and a number below 0 is
 * a lane that does not matter. */
LLVMValueRef build_shuffle(struct unit *unit, LLVMValueRef first, LLVMValueRef second,
                           const int *sources, unsigned count);
/* A conditional branch that rarely takes `cold`, which it does when the condition holds. */
void build_cold_branch(struct unit *unit, LLVMValueRef condition, LLVMBasicBlockRef cold,
                       LLVMBasicBlockRef hot);
/* An alloca at the start of the builder's function. The builder stays where it is. */
LLVMValueRef build_variable(struct unit *unit, LLVMTypeRef type);
/* The same, holding the constant from there on. */
LLVMValueRef build_initialized_variable(struct unit *unit, LLVMValueRef constant);
/* A new block at the end of the builder's function. */
LLVMBasicBlockRef append_block(struct unit *unit, const char *name);

/* Moves everything before `instruction`, phis included, to a new block that takes over the old
 * one's predecessors, and returns it with no terminator and the builder at its end. */
LLVMBasicBlockRef split_block_before(struct unit *unit, LLVMValueRef instruction);
/* Moves the blocks of `from` to the end of `to`. The caller replaces its parameters. */
void move_body(LLVMValueRef from, LLVMValueRef to);
