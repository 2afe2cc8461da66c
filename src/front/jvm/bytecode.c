#include "front/jvm/bytecode.h"

#include "base/bits.h"
#include "front/jvm/cursor.h"

#include <string.h>

static const char MALFORMED[] = "malformed bytecode";

struct decoder {
    struct arena *arena;
    const struct code *code;
    struct body *body;
    LIST(struct instruction) instructions;
};

/* ---- Instructions ---- */

static bool is_load(enum opcode opcode) {
    return opcode_between(opcode, OP_ILOAD, OP_ALOAD);
}

static bool is_store(enum opcode opcode) {
    return opcode_between(opcode, OP_ISTORE, OP_ASTORE);
}

static bool names_local(enum opcode opcode) {
    return is_load(opcode) || is_store(opcode) || opcode == OP_IINC;
}

static unsigned local_width(enum opcode op) {
    return op == OP_LLOAD || op == OP_DLOAD || op == OP_LSTORE || op == OP_DSTORE ? 2 : 1;
}

static bool falls_through(enum opcode opcode) {
    return !opcode_between(opcode, OP_GOTO, OP_RETURN) && opcode != OP_ATHROW;
}

static void add_jump(struct decoder *decoder, struct instruction *from, int32_t key,
                     int32_t distance) {
    LIST_PUSH(decoder->arena, from->jumps,
              (struct jump){key, from->offset + (uint32_t)distance, NULL});
}

static bool decode_switch(struct decoder *decoder, struct cursor *in, struct instruction *out) {
    cursor_take(in, 3 - out->offset % 4);
    add_jump(decoder, out, 0, read_signed(in, 4));
    bool dense = out->opcode == OP_TABLESWITCH;
    int64_t low = dense ? read_signed(in, 4) : 1;
    int64_t count = read_signed(in, 4) - low + 1;
    for (int64_t i = 0, previous = INT64_MIN; i < count && !in->overran; i++) {
        int64_t key = dense ? low + i : read_signed(in, 4);
        if (key <= previous)
            return false;
        add_jump(decoder, out, (int32_t)key, read_signed(in, 4));
        previous = key;
    }
    out->opcode = OP_LOOKUPSWITCH;
    return count >= 0;
}

static void expand_short_form(struct instruction *out, enum opcode first_short, enum opcode plain) {
    if (!opcode_between(out->opcode, first_short, first_short + 19))
        return;
    out->operand = (int32_t)(out->opcode - first_short) % 4;
    out->opcode = plain + (out->opcode - first_short) / 4;
}

static bool names_constant(enum opcode op) {
    return op == OP_LDC_W || op == OP_LDC2_W || opcode_between(op, OP_GETSTATIC, OP_NEW) ||
           op == OP_ANEWARRAY || op == OP_CHECKCAST || op == OP_INSTANCEOF ||
           op == OP_MULTIANEWARRAY;
}

static bool decode_instruction(struct decoder *decoder, struct cursor *in,
                               struct instruction *out) {
    enum opcode op = read_unsigned(in, 1);
    size_t width = op == OP_WIDE ? 2 : 1;
    out->opcode = op = op == OP_WIDE ? read_unsigned(in, 1) : op;
    if (op > OP_GOTO_W || op == OP_JSR || op == OP_RET || (width == 2 && !names_local(op)))
        return false;
    if (op == OP_TABLESWITCH || op == OP_LOOKUPSWITCH)
        return decode_switch(decoder, in, out);

    if (names_local(op) || op == OP_LDC || op == OP_NEWARRAY)
        out->operand = (int32_t)read_unsigned(in, width);
    else if (op == OP_BIPUSH || op == OP_SIPUSH)
        out->operand = read_signed(in, op == OP_BIPUSH ? 1 : 2);
    else if (names_constant(op))
        out->operand = read_u2(in);
    else if (opcode_between(op, OP_IFEQ, OP_GOTO) || op >= OP_IFNULL)
        add_jump(decoder, out, 0, read_signed(in, op == OP_GOTO_W ? 4 : 2));

    if (op == OP_IINC)
        out->second = read_signed(in, width);
    else if (op == OP_MULTIANEWARRAY)
        out->second = (int32_t)read_unsigned(in, 1);
    else if (op == OP_INVOKEINTERFACE || op == OP_INVOKEDYNAMIC)
        read_u2(in);

    if (op == OP_GOTO_W)
        out->opcode = OP_GOTO;
    else if (op == OP_SIPUSH)
        out->opcode = OP_BIPUSH;
    else if (op == OP_LDC_W || op == OP_LDC2_W)
        out->opcode = OP_LDC;
    expand_short_form(out, OP_ILOAD_0, OP_ILOAD);
    expand_short_form(out, OP_ISTORE_0, OP_ISTORE);
    return !names_local(out->opcode) ||
           out->operand + local_width(out->opcode) <= decoder->code->max_locals;
}

static bool decode_instructions(struct decoder *decoder) {
    const struct code *code = decoder->code;
    struct cursor in = {code->bytes, code->bytes + code->size, false};
    while (cursor_left(&in)) {
        struct instruction instruction = {.offset = (uint32_t)(in.next - code->bytes)};
        if (!decode_instruction(decoder, &in, &instruction))
            return false;
        LIST_PUSH(decoder->arena, decoder->instructions, instruction);
    }
    return !in.overran;
}

/* ---- Blocks ---- */

static struct code_block *block_starting(struct decoder *decoder, struct code_block **starts,
                                         uint32_t offset) {
    if (!starts[offset])
        starts[offset] = ARENA_NEW(decoder->arena, struct code_block, 1);
    return starts[offset];
}

/* Returns the first block. One that starts where no instruction does is left without any. */
static struct code_block *cut_into_blocks(struct decoder *decoder) {
    uint32_t size = decoder->code->size;
    struct code_block **starts = ARENA_NEW(decoder->arena, struct code_block *, size + 1);
    struct instruction *all = decoder->instructions.items, *end = all + decoder->instructions.count;
    for (struct instruction *at = all; at < end; at++)
        for (size_t i = 0; i < at->jumps.count; i++) {
            struct jump *jump = &at->jumps.items[i];
            jump->block =
                block_starting(decoder, starts, jump->offset < size ? jump->offset : size);
        }

    struct code_block *block = block_starting(decoder, starts, 0);
    for (struct instruction *at = all; at < end; at++) {
        block->first = block->first ? block->first : at;
        block->last = at;
        uint32_t next = at + 1 < end ? at[1].offset : size;
        if (!starts[next] && next < size && !at->jumps.count && falls_through(at->opcode))
            continue;
        block = block_starting(decoder, starts, next);
        if (falls_through(at->opcode))
            LIST_PUSH(decoder->arena, at->jumps, (struct jump){0, next, block});
    }
    return starts[0];
}

/* Reverse postorder. During the walk a block's number counts the jumps that have been followed. */
static bool order_blocks(struct decoder *decoder, struct code_block *entry) {
    struct arena *arena = decoder->arena;
    LIST(struct code_block *) path = {0}, finished = {0};
    LIST_PUSH(arena, path, entry);
    while (path.count) {
        struct code_block *block = path.items[path.count - 1];
        if (!block->last)
            return false;
        if (block->number == block->last->jumps.count) {
            LIST_PUSH(arena, finished, path.items[--path.count]);
            continue;
        }
        struct code_block *next = block->last->jumps.items[block->number++].block;
        if (next != entry && !next->predecessors.count)
            LIST_PUSH(arena, path, next);
        LIST_PUSH(arena, next->predecessors, block);
    }
    while (finished.count) {
        struct code_block *block = finished.items[--finished.count];
        block->number = decoder->body->blocks.count;
        block->live = ARENA_NEW(arena, uint64_t, decoder->body->words);
        LIST_PUSH(arena, decoder->body->blocks, block);
    }
    return true;
}

/* ---- Loops and variables ---- */

static void note_stores(const struct code_block *block, uint64_t *stores) {
    for (const struct instruction *at = block->first; at <= block->last; at++)
        if (is_store(at->opcode) || at->opcode == OP_IINC)
            for (unsigned i = 0; i < local_width(at->opcode); i++)
                bits_add(stores, (size_t)at->operand + i);
}

/* Walks back from the back edges. False if that gets around the header: the loop has two ways in.
 */
static bool find_loop(struct decoder *decoder, struct code_block *header,
                      struct code_block **visited_for, struct code_block **pending) {
    size_t count = 0;
    pending[count++] = visited_for[header->number] = header;
    while (count) {
        struct code_block *block = pending[--count];
        for (size_t i = 0; i < block->predecessors.count; i++) {
            struct code_block *before = block->predecessors.items[i];
            if (before->number < header->number) {
                if (block != header)
                    return false;
                continue;
            }
            if (!header->loop_stores)
                header->loop_stores = ARENA_NEW(decoder->arena, uint64_t, decoder->body->words);
            if (visited_for[before->number] != header)
                pending[count++] = before;
            visited_for[before->number] = header;
        }
        if (header->loop_stores) {
            block->in_loop = true;
            note_stores(block, header->loop_stores);
        }
    }
    return true;
}

static bool find_loops(struct decoder *decoder) {
    size_t count = decoder->body->blocks.count;
    struct code_block **visited_for = ARENA_NEW(decoder->arena, struct code_block *, count);
    struct code_block **pending = ARENA_NEW(decoder->arena, struct code_block *, count);
    for (size_t i = 0; i < count; i++)
        if (!find_loop(decoder, decoder->body->blocks.items[i], visited_for, pending))
            return false;
    return true;
}

static void step_back(const struct instruction *instruction, uint64_t *live) {
    if (is_store(instruction->opcode))
        bits_remove(live, (size_t)instruction->operand);
    else if (names_local(instruction->opcode))
        bits_add(live, (size_t)instruction->operand);
}

void find_live_after(const struct body *body, const struct code_block *block,
                     const struct instruction *instruction, uint64_t *live) {
    memset(live, 0, body->words * sizeof *live);
    for (size_t i = 0; i < block->last->jumps.count; i++)
        for (size_t word = 0; word < body->words; word++)
            live[word] |= block->last->jumps.items[i].block->live[word];
    for (const struct instruction *at = block->last; at > instruction; at--)
        step_back(at, live);
}

static void find_live_variables(struct decoder *decoder) {
    const struct body *body = decoder->body;
    uint64_t *live = ARENA_NEW(decoder->arena, uint64_t, body->words);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = body->blocks.count; i--;) {
            struct code_block *block = body->blocks.items[i];
            find_live_after(body, block, block->first, live);
            step_back(block->first, live);
            changed |= memcmp(block->live, live, body->words * sizeof *live) != 0;
            memcpy(block->live, live, body->words * sizeof *live);
        }
    }
}

const char *decode_body(struct arena *arena, const struct code *code, struct body *body) {
    *body = (struct body){.words = BITS_WORDS((size_t)code->max_locals + 1)};
    struct decoder decoder = {arena, code, body, {0}};
    if (!decode_instructions(&decoder) || !order_blocks(&decoder, cut_into_blocks(&decoder)))
        return MALFORMED;
    if (!find_loops(&decoder))
        return "a loop with more than one way in";
    find_live_variables(&decoder);
    return NULL;
}
