/* Walks the blocks of one inlined method, in an order that reaches each after all that lead to it,
 * apart from a loop's back edges. */
#include "front/jvm/translator.h"

#include "base/bits.h"

enum { MAX_FRAME_SLOTS = 4096 };

struct block_state {
    arrival_list arrivals;
    /* Once a loop's header has been entered: */
    LLVMBasicBlockRef header;
    struct operand *slots;
    size_t slot_count;
};

struct walk {
    struct frame frame;
    struct block_state *blocks;
    arrival_list returns;
};

/* ---- Loops ---- */

static bool varies_in_loop(const struct frame *frame, const struct code_block *header,
                           size_t slot) {
    return slot >= frame->local_count || bits_has(header->loop_stores, slot);
}

/* What back edges have been seen to bring to a slot. */
static origin_set *origins_in_loop(struct translator *t, const struct code_block *header,
                                   size_t slot) {
    return FACT(t, origin_set, FACT(t, char, t->frame->context, header), KEY(slot));
}

static void enter_loop(struct translator *t, const struct code_block *block,
                       struct block_state *state) {
    struct frame *frame = t->frame;
    move_carried_objects(t, block, frame->slots);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(t->builder);
    state->header = append_block(t->unit, "");
    *OF_ROUND(t, bool, state->header, "header") = true;
    LLVMBuildBr(t->builder, state->header);
    LLVMPositionBuilderAtEnd(t->builder, state->header);
    for (size_t slot = 0; slot < frame->slot_count; slot++) {
        struct operand *operand = &frame->slots[slot];
        if (!varies_in_loop(frame, block, slot))
            continue;
        for (unsigned part = 0; part < part_count(operand->type); part++) {
            LLVMValueRef phi = LLVMBuildPhi(t->builder, LLVMTypeOf(operand->parts[part]), "");
            LLVMAddIncoming(phi, &operand->parts[part], &before, 1);
            operand->parts[part] = phi;
        }
        if (operand->type == 'L')
            operand->origins = unite(t, operand->origins, *origins_in_loop(t, block, slot));
    }
    state->slots = arena_copy(t->arena, frame->slots, frame->slot_count * sizeof *frame->slots);
    state->slot_count = frame->slot_count;
}

static void repeat_loop(struct translator *t, const struct code_block *header,
                        const struct block_state *state) {
    const struct frame *frame = t->frame;
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(t->builder);
    require_well_formed(t, frame->slot_count == state->slot_count);
    spend(t, frame->slot_count / 8);
    /* A copy, since the branch's other edge goes on with the frame's. */
    struct operand *slots = arena_copy(t->arena, frame->slots, frame->slot_count * sizeof *slots);
    move_carried_objects(t, header, slots);
    for (size_t slot = 0; slot < frame->slot_count; slot++) {
        struct operand *next = &slots[slot], *merged = &state->slots[slot];
        if (!merged->type || !varies_in_loop(frame, header, slot))
            continue;
        require_well_formed(t, next->type == merged->type);
        for (unsigned part = 0; part < part_count(next->type); part++)
            LLVMAddIncoming(merged->parts[part], &next->parts[part], &latch, 1);
        if (unite(t, merged->origins, next->origins).count > merged->origins.count) {
            try_to_link_walk(t, merged->origins, next->origins);
            origin_set *known = origins_in_loop(t, header, slot);
            *known = unite(t, *known, next->origins);
            t->round.learned = true;
        }
    }
    LLVMBuildBr(t->builder, state->header);
}

/* ---- Branches ---- */

static void go_to(struct translator *t, struct walk *walk, const struct code_block *target) {
    struct block_state *state = &walk->blocks[target->number];
    if (state->header)
        repeat_loop(t, target, state);
    else
        arrive(t, &state->arrivals, walk->frame.slots, walk->frame.slot_count);
}

static LLVMValueRef pop_condition(struct translator *t, enum opcode opcode) {
    static const LLVMIntPredicate PREDICATES[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT,
                                                  LLVMIntSGE, LLVMIntSGT, LLVMIntSLE};
    if (opcode < OP_IF_ACMPEQ) {
        LLVMValueRef b = opcode < OP_IF_ICMPEQ ? const_i32(t->unit, 0) : pop(t, 'I').value;
        return compare(t, PREDICATES[(opcode - OP_IFEQ) % 6], pop(t, 'I').value, b);
    }
    struct operand b = pop(t, 'L');
    note_tested(t, b);
    LLVMValueRef same = opcode >= OP_IFNULL ? is_null(t, b) : are_identical(t, pop(t, 'L'), b);
    return opcode == OP_IF_ACMPEQ || opcode == OP_IFNULL ? same
                                                         : LLVMBuildNot(t->builder, same, "");
}

static void branch(struct translator *t, struct walk *walk, const struct instruction *instruction) {
    LLVMValueRef condition = pop_condition(t, instruction->opcode);
    const struct jump *jumps = instruction->jumps.items;
    if (LLVMIsAConstantInt(condition)) {
        go_to(t, walk, jumps[LLVMIsNull(condition) ? 1 : 0].block);
        return;
    }
    LLVMBasicBlockRef edges[] = {append_block(t->unit, ""), append_block(t->unit, "")};
    LLVMBuildCondBr(t->builder, condition, edges[0], edges[1]);
    for (size_t i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(t->builder, edges[i]);
        go_to(t, walk, jumps[i].block);
    }
}

static void select_case(struct translator *t, struct walk *walk,
                        const struct instruction *instruction) {
    LLVMValueRef key = pop(t, 'I').value;
    const struct jump *jumps = instruction->jumps.items;
    size_t count = instruction->jumps.count;
    int64_t constant;
    spend(t, count);
    if (is_constant_int(key, &constant)) {
        size_t chosen = count - 1;
        while (chosen && jumps[chosen].key != constant)
            chosen--;
        go_to(t, walk, jumps[chosen].block);
        return;
    }
    LLVMBasicBlockRef from = LLVMGetInsertBlock(t->builder);
    LLVMValueRef choice = NULL;
    struct map edge_to = {0};
    for (size_t i = 0; i < count; i++) {
        LLVMBasicBlockRef edge = map_get(&edge_to, jumps[i].block);
        if (!edge) {
            map_put(t->arena, &edge_to, jumps[i].block, edge = append_block(t->unit, ""));
            LLVMPositionBuilderAtEnd(t->builder, edge);
            go_to(t, walk, jumps[i].block);
        }
        LLVMPositionBuilderAtEnd(t->builder, from);
        if (i)
            LLVMAddCase(choice, const_i32(t->unit, jumps[i].key), edge);
        else
            choice = LLVMBuildSwitch(t->builder, key, edge, (unsigned)count - 1);
    }
}

/* ---- Blocks and methods ---- */

static void leave_method(struct translator *t, struct walk *walk, enum opcode opcode) {
    char type = stack_type(*result_type(walk->frame.method->member->descriptor));
    require_well_formed(t, type == "IJFDL"[opcode - OP_IRETURN]);
    struct operand result = type ? pop(t, type) : zero_of(t, 'V');
    arrive(t, &walk->returns, &result, 1);
}

static bool is_conditional(enum opcode opcode) {
    return opcode_between(opcode, OP_IFEQ, OP_IF_ACMPNE) || opcode >= OP_IFNULL;
}

static void walk_instructions(struct translator *t, struct walk *walk) {
    const struct code_block *block = walk->frame.block;
    for (const struct instruction *at = block->first; at <= block->last && !t->halted; at++) {
        walk->frame.at = at;
        note_line(t);
        spend(t, 1);
        if (is_conditional(at->opcode))
            branch(t, walk, at);
        else if (at->opcode == OP_LOOKUPSWITCH)
            select_case(t, walk, at);
        else if (opcode_between(at->opcode, OP_IRETURN, OP_RETURN))
            leave_method(t, walk, at->opcode);
        else {
            if (at->opcode != OP_GOTO)
                interpret_instruction(t, at);
            if (at == block->last && !t->halted)
                go_to(t, walk, at->jumps.items[0].block);
        }
    }
    if (t->halted)
        arrive(t, &walk->returns, NULL, 0);
}

static void walk_block(struct translator *t, struct walk *walk, const struct code_block *block) {
    struct frame *frame = &walk->frame;
    struct block_state *state = &walk->blocks[block->number];
    if (!state->arrivals.count)
        return;
    frame->block = block;
    frame->at = block->first;
    for (size_t i = 0; i < state->arrivals.count; i++)
        for (size_t slot = 0; slot < frame->local_count; slot++)
            if (!bits_has(block->live, slot))
                state->arrivals.items[i].slots[slot] = (struct operand){0};
    meet(t, state->arrivals, frame->slots);
    frame->slot_count = state->arrivals.items[0].slot_count;
    if (block->loop_stores)
        enter_loop(t, block, state);
    walk_instructions(t, walk);
}

/* A method may come round again on another object at a path, as the parts of a formula do. */
static void require_no_recursion(struct translator *t, const struct frame *callee) {
    unsigned depth = 0;
    bool fixed_receiver = callee->receiver && callee->receiver->kind == ORIGIN_OBJECT;
    for (const struct frame *frame = t->frame; frame; frame = frame->caller, depth++)
        if (frame->method == callee->method &&
            (!fixed_receiver || frame->receiver == callee->receiver))
            refuse(t, "recursion, in a call to %s", callee->method->member->name);
    if (depth >= MAX_CALL_DEPTH)
        refuse(t, "calls that nest more than %d deep", MAX_CALL_DEPTH);
}

static void decode(struct translator *t, struct method *method) {
    const struct code *code = &method->member->code;
    const char *problem = NULL;
    if (!code->bytes)
        problem = "no body";
    else if (code->max_locals + code->max_stack > MAX_FRAME_SLOTS)
        problem = "too many variables";
    else if (!method->body.blocks.count)
        problem = decode_body(t->arena, code, &method->body);
    if (problem)
        refuse(t, "a method %s with %s", method->member->name, problem);
}

static void open_frame(struct translator *t, struct frame *frame, const struct operand *arguments,
                       size_t count) {
    const struct method *method = frame->method;
    const struct code *code = &method->member->code;
    const void *call = t->frame ? FACT(t, char, t->frame->context, t->frame->at) : KEY(0);
    frame->caller = t->frame;
    frame->context = FACT(t, char, call, method);
    if (!(method->member->access & ACCESS_STATIC))
        frame->receiver = only_origin(arguments[0]);
    frame->slot_count = frame->local_count = code->max_locals;
    frame->slot_limit = frame->local_count + code->max_stack;
    frame->slots = ARENA_NEW(t->arena, struct operand, frame->slot_limit);
    spend(t, (frame->slot_limit + method->body.blocks.count) / 8);
    for (size_t i = 0, slot = 0; i < count; i++) {
        require_well_formed(t, slot < frame->local_count);
        require_finished_text(t, arguments[i]);
        frame->slots[slot] = arguments[i];
        slot += primitive_size(arguments[i].type) == 8 ? 2 : 1;
    }
}

struct operand interpret_method(struct translator *t, struct method *method,
                                const struct operand *arguments, size_t count) {
    decode(t, method);
    struct walk walk = {.frame.method = method};
    open_frame(t, &walk.frame, arguments, count);
    require_no_recursion(t, &walk.frame);
    walk.blocks = ARENA_NEW(t->arena, struct block_state, method->body.blocks.count);
    go_to(t, &walk, method->body.blocks.items[0]);

    t->frame = &walk.frame;
    for (size_t i = 0; i < method->body.blocks.count; i++)
        walk_block(t, &walk, method->body.blocks.items[i]);
    t->frame = walk.frame.caller;
    return meet_results(t, walk.returns);
}
