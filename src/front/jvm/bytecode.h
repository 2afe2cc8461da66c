/* A method's instructions, decoded and cut into blocks, with its loops and live variables.
 * Exception handlers are left out: a kernel that could enter one is not compiled. */
#pragma once

#include "front/jvm/class_file.h"

/* A family that differs only in type is named by its first member, and runs in the order int, long,
 * float, double, reference. Decoding turns short and wide forms into these plain ones. */
// clang-format off
enum opcode {
    OP_NOP, OP_ACONST_NULL, OP_ICONST_M1, OP_ICONST_0, OP_LCONST_0 = 9, OP_FCONST_0 = 11,
    OP_DCONST_0 = 14, OP_BIPUSH = 16, OP_SIPUSH, OP_LDC, OP_LDC_W, OP_LDC2_W,
    OP_ILOAD, OP_LLOAD, OP_FLOAD, OP_DLOAD, OP_ALOAD, OP_ILOAD_0,
    OP_IALOAD = 46, OP_SALOAD = 53,
    OP_ISTORE, OP_LSTORE, OP_FSTORE, OP_DSTORE, OP_ASTORE, OP_ISTORE_0,
    OP_IASTORE = 79, OP_SASTORE = 86,
    OP_POP, OP_POP2, OP_DUP, OP_DUP2_X2 = 94, OP_SWAP,
    OP_IADD, OP_ISUB = 100, OP_IMUL = 104, OP_IDIV = 108, OP_IREM = 112, OP_INEG = 116,
    OP_ISHL = 120, OP_IAND = 126, OP_IINC = 132, OP_I2L, OP_I2S = 147,
    OP_LCMP, OP_FCMPL, OP_FCMPG, OP_DCMPL, OP_DCMPG,
    OP_IFEQ, OP_IF_ICMPEQ = 159, OP_IF_ACMPEQ = 165, OP_IF_ACMPNE, OP_GOTO, OP_JSR, OP_RET,
    OP_TABLESWITCH, OP_LOOKUPSWITCH, OP_IRETURN, OP_ARETURN = 176, OP_RETURN,
    OP_GETSTATIC, OP_PUTSTATIC, OP_GETFIELD, OP_PUTFIELD,
    OP_INVOKEVIRTUAL, OP_INVOKESPECIAL, OP_INVOKESTATIC, OP_INVOKEINTERFACE, OP_INVOKEDYNAMIC,
    OP_NEW, OP_NEWARRAY, OP_ANEWARRAY, OP_ARRAYLENGTH, OP_ATHROW, OP_CHECKCAST, OP_INSTANCEOF,
    OP_MONITORENTER, OP_MONITOREXIT, OP_WIDE, OP_MULTIANEWARRAY, OP_IFNULL, OP_IFNONNULL, OP_GOTO_W,
};
// clang-format on

struct jump {
    int32_t key; /* of a switch's case */
    uint32_t offset;
    struct code_block *block;
};

struct instruction {
    enum opcode opcode;
    uint32_t offset;
    int32_t operand; /* a local variable, a constant's index or an immediate */
    int32_t second;  /* an increment, or a number of dimensions */
    /* Where a block's last instruction goes. First is a switch's default, or a branch taken. */
    LIST(struct jump) jumps;
};

struct code_block {
    struct instruction *first, *last;
    size_t number; /* its place in the body's order */
    LIST(struct code_block *) predecessors;
    bool in_loop;
    uint64_t *live;        /* local variables that may be read before they are written */
    uint64_t *loop_stores; /* in a loop's header: those that the loop writes; otherwise null */
};

struct body {
    LIST(struct code_block *) blocks; /* the reachable ones; only a loop's back edge goes back */
    size_t words;                     /* in a set of local variables */
};

/* Returns null, or the construct that keeps it from being decoded. */
const char *decode_body(struct arena *arena, const struct code *code, struct body *body);

/* The local variables that are live just after an instruction of the block. */
void find_live_after(const struct body *body, const struct code_block *block,
                     const struct instruction *instruction, uint64_t *live);

static inline bool opcode_between(enum opcode opcode, enum opcode first, enum opcode last) {
    return opcode >= first && opcode <= last;
}
