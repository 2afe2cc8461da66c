/* Sends each instruction to the file that knows it, and does those that only move values. */
#include "front/jvm/translator.h"

#include <string.h>

static const char VARIABLE_TYPES[] = "IJFDL"; /* in the order of the opcodes */

enum { FIRST_NEWARRAY_TYPE = 4 };

const struct constant *constant_operand(struct translator *t,
                                        const struct instruction *instruction) {
    return constant_at(t->frame->method->owner->file, (uint32_t)instruction->operand);
}

static struct class *class_operand(struct translator *t, const struct instruction *instruction) {
    const struct constant *constant = constant_operand(t, instruction);
    require_well_formed(t, constant->tag == CONSTANT_CLASS);
    return class_named(t, constant->text);
}

static void access_variable(struct translator *t, const struct instruction *instruction) {
    struct operand *variable = &t->frame->slots[instruction->operand];
    enum opcode opcode = instruction->opcode;
    if (opcode == OP_IINC) {
        require_well_formed(t, variable->type == 'I');
        variable->value =
            LLVMBuildAdd(t->builder, variable->value, const_i32(t->unit, instruction->second), "");
    } else if (opcode >= OP_ISTORE) {
        *variable = pop(t, VARIABLE_TYPES[opcode - OP_ISTORE]);
        require_finished_text(t, *variable);
    } else {
        require_well_formed(t, variable->type == VARIABLE_TYPES[opcode - OP_ILOAD]);
        push(t, *variable);
    }
}

/* Each dup copies the top one or two slots to below 0, 1 or 2 others. */
static void shuffle_stack(struct translator *t, enum opcode opcode) {
    /* What is pushed back, as indexes into the popped slots, of which 0 was the top. */
    static const struct {
        unsigned popped;
        const char *pushed;
    } SHUFFLES[] = {{1, ""},     {2, ""},      {1, "00"},     {2, "010"}, {3, "0210"},
                    {2, "1010"}, {3, "10210"}, {4, "103210"}, {2, "01"}};
    struct operand popped[4];
    for (unsigned i = 0; i < SHUFFLES[opcode - OP_POP].popped; i++)
        popped[i] = pop_slot(t);
    for (const char *index = SHUFFLES[opcode - OP_POP].pushed; *index; index++)
        push_slot(t, popped[*index - '0']);
}

static struct class *new_array_class(struct translator *t, const struct instruction *instruction) {
    static const char *const NAMES[] = {"[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"};
    if (instruction->opcode == OP_NEWARRAY) {
        uint32_t type = (uint32_t)instruction->operand - FIRST_NEWARRAY_TYPE;
        require_well_formed(t, type < 8);
        return class_named(t, NAMES[type]);
    }
    struct class *named = class_operand(t, instruction);
    if (instruction->opcode == OP_MULTIANEWARRAY)
        return named;
    const char **name = FACT(t, const char *, named, "array");
    if (!*name)
        *name = arena_format(t->arena, *named->name == '[' ? "[%s" : "[L%s;", named->name);
    return class_named(t, *name);
}

static struct operand new_array(struct translator *t, const struct instruction *instruction) {
    struct class *class = new_array_class(t, instruction);
    size_t dimensions = instruction->opcode == OP_MULTIANEWARRAY ? (size_t)instruction->second : 1;
    require_well_formed(t, dimensions && dimensions <= strspn(class->name, "["));
    LLVMValueRef *lengths = ARENA_NEW(t->arena, LLVMValueRef, dimensions);
    for (size_t i = dimensions; i--;)
        lengths[i] = pop(t, 'I').value;
    return allocate_array(t, class, lengths, dimensions);
}

static void interpret_object_instruction(struct translator *t,
                                         const struct instruction *instruction) {
    switch (instruction->opcode) {
    case OP_NEW: push(t, allocate_object(t, class_operand(t, instruction))); break;
    case OP_NEWARRAY:
    case OP_ANEWARRAY:
    case OP_MULTIANEWARRAY: push(t, new_array(t, instruction)); break;
    case OP_ARRAYLENGTH: push(t, number('I', array_length(t, pop(t, 'L')))); break;
    case OP_ATHROW: throw_exception(t, pop(t, 'L')); break;
    case OP_CHECKCAST: push(t, cast(t, pop(t, 'L'), class_operand(t, instruction))); break;
    case OP_INSTANCEOF:
        push(t, from_memory(t, 'Z', is_instance(t, pop(t, 'L'), class_operand(t, instruction))));
        break;
    default: refuse(t, "a synchronized block");
    }
}

void interpret_instruction(struct translator *t, const struct instruction *instruction) {
    enum opcode opcode = instruction->opcode;
    if (opcode == OP_NOP || interpret_constant(t, instruction) || interpret_arithmetic(t, opcode))
        return;
    if (opcode_between(opcode, OP_IALOAD, OP_SALOAD) ||
        opcode_between(opcode, OP_IASTORE, OP_SASTORE))
        access_element(t, opcode);
    else if (opcode_between(opcode, OP_POP, OP_SWAP))
        shuffle_stack(t, opcode);
    else if (opcode <= OP_IINC)
        access_variable(t, instruction);
    else if (opcode_between(opcode, OP_GETSTATIC, OP_PUTFIELD))
        access_field(t, opcode, constant_operand(t, instruction));
    else if (opcode_between(opcode, OP_INVOKEVIRTUAL, OP_INVOKEDYNAMIC))
        invoke(t, opcode, constant_operand(t, instruction));
    else
        interpret_object_instruction(t, instruction);
}
