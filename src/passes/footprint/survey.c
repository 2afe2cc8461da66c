#include "passes/footprint/survey.h"

#include "analysis/pointers.h"
#include "ir/builtins.h"
#include "passes/footprint/invariants.h"

struct walk {
    struct kernel_values *values;
    const struct kernel_image *image;
    struct facts facts;
    struct survey survey;
    struct map read_as[2]; /* index arithmetic that is read as unsigned, and as signed */
    struct map merged;     /* for a phi, the join of what the edges seen so far bring */
    size_t *arrivals;      /* by block index: how many edges those are */
};

/* ---- Index arithmetic ---- */

struct reading {
    LLVMValueRef value;
    bool is_signed;
};

typedef LIST(struct reading) reading_list;

/* Stops at divisions and masks: what feeds those, such as a hash, may wrap in one launch and not in
 * the next, and each such change would cost a compilation. */
static void follow_reading(struct walk *walk, struct reading reading, reading_list *pending) {
    struct arena *arena = walk->values->unit->arena;
    LLVMValueRef value = reading.value;
    if (!LLVMIsAInstruction(value) || map_get(&walk->read_as[reading.is_signed], value))
        return;
    map_put(arena, &walk->read_as[reading.is_signed], value, value);
    switch (opcode_of(value)) {
    case LLVMSExt: reading.is_signed = true; break;
    case LLVMZExt: reading.is_signed = LLVMGetNNeg(value); break;
    case LLVMOr:
        if (!LLVMGetIsDisjoint(value))
            return;
        break;
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMSelect:
    case LLVMPHI: break;
    default: return;
    }
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        LIST_PUSH(arena, *pending, (struct reading){LLVMGetOperand(value, i), reading.is_signed});
}

static void find_index_arithmetic(struct walk *walk) {
    struct unit *unit = walk->values->unit;
    reading_list pending = {0};
    FOR_EACH_BLOCK (block, unit_kernel(unit)) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (opcode_of(instruction) == LLVMGetElementPtr)
                for (int i = 1; i < LLVMGetNumOperands(instruction); i++)
                    LIST_PUSH(unit->arena, pending,
                              (struct reading){LLVMGetOperand(instruction, i), true});
            if (induction_step(walk->values, instruction))
                LIST_PUSH(unit->arena, pending, (struct reading){instruction, true});
        }
    }
    while (pending.count)
        follow_reading(walk, pending.items[--pending.count], &pending);
}

static void add_claim(struct walk *walk, LLVMValueRef instruction, enum claim_kind kind,
                      const struct node *failure) {
    LIST_PUSH(walk->values->unit->arena, walk->survey.claims,
              (struct claim){instruction, kind, failure});
}

static void claim_no_wrap(struct walk *walk, LLVMValueRef instruction, bool is_signed) {
    struct facts *facts = &walk->facts;
    if (!map_get(&walk->read_as[is_signed], instruction) ||
        (is_signed ? LLVMGetNSW(instruction) : LLVMGetNUW(instruction)))
        return;
    const struct term *a = term_of(walk->values, LLVMGetOperand(instruction, 0));
    const struct term *b = term_of(walk->values, LLVMGetOperand(instruction, 1));
    if (!a || a->width == 64) /* as wide as an address, so there is no extension to save */
        return;
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode == LLVMShl) {
        if (b->count || (uint64_t)b->constant >= a->width - 1)
            return;
        b = term_constant(facts->terms, a->width, INT64_C(1) << b->constant);
    }
    enum operation operation = opcode == LLVMAdd   ? OP_ADD
                               : opcode == LLVMSub ? OP_SUBTRACT
                                                   : OP_MULTIPLY;
    const struct node *left = facts_range(facts, a), *right = facts_range(facts, b);
    const struct node *wraps =
        record(facts->recording, is_signed ? OP_SIGNED_WRAP : OP_UNSIGNED_WRAP, a->width, operation,
               left, right);
    /* What can never be proved is not worth asking about at each launch. */
    if (!node_is_full(wraps, a->width))
        add_claim(walk, instruction, is_signed ? CLAIM_NO_SIGNED_WRAP : CLAIM_NO_UNSIGNED_WRAP,
                  wraps);
}

/* ---- Instructions ---- */

static void visit_check(struct walk *walk, LLVMValueRef check) {
    struct facts *facts = &walk->facts;
    const struct term *passes =
        term_compare(facts->terms, term_of(walk->values, LLVMGetOperand(check, CHECK_INDEX)), LESS,
                     term_of(walk->values, LLVMGetOperand(check, CHECK_LENGTH)));
    struct facts_mark before = facts_mark(facts);
    facts_assume(facts, term_not(facts->terms, passes));
    add_claim(walk, check, CLAIM_CHECK_PASSES, facts->reached);
    facts_restore(facts, before);

    /* A check on ids alone is nearly always proved, and then its lesson only lengthens the tape. */
    if (passes->beyond_ids)
        facts_assume(facts, passes);
    facts->reached = before.reached; /* a launch in which every item faults needs no precision */
}

static void visit_access(struct walk *walk, LLVMValueRef instruction) {
    struct unit *unit = walk->values->unit;
    LLVMValueRef pointer = accessed_pointer(instruction);
    const value_list *roots = roots_of(walk->values, pointer);
    for (size_t i = 0; i < roots->count; i++) {
        if (!LLVMIsAArgument(roots->items[i]))
            continue;
        struct access access = {
            .instruction = instruction,
            .offsets = facts_range_if_reached(&walk->facts, term_of(walk->values, pointer)),
            .parameter = (uint16_t)parameter_at_slot(walk->image, argument_number(roots->items[i])),
            .size = (uint16_t)type_size(unit, accessed_type(instruction)),
            .has_one_root = roots->count == 1,
        };
        LIST_PUSH(unit->arena, walk->survey.accesses, access);
    }
}

static void visit_instruction(struct walk *walk, LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (accessed_pointer(instruction)) {
        visit_access(walk, instruction);
    } else if (builtin_called(instruction) == BUILTIN_CHECK) {
        visit_check(walk, instruction);
    } else if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) {
        claim_no_wrap(walk, instruction, true);
        claim_no_wrap(walk, instruction, false);
    }
}

/* ---- Blocks ---- */

static void enter_block(struct walk *walk, const struct block *block) {
    const struct loop *loop = simple_loop_at(block);
    if (loop || block->predecessors.count == 1)
        facts_assume(&walk->facts, edge_condition(walk->values, block->dominator, block));
    if (loop)
        learn_invariants(walk->values, &walk->facts, loop);
    if (walk->arrivals[block->index] != block->predecessors.count)
        return;
    FOR_EACH_PHI (phi, block->ref) {
        const struct node *range = map_get(&walk->merged, phi);
        if (range)
            facts_narrow(&walk->facts, term_of(walk->values, phi), range);
    }
}

static void feed_phis(struct walk *walk, const struct block *from, const struct block *to) {
    struct facts *facts = &walk->facts;
    if (to->predecessors.count == 1 || simple_loop_at(to) ||
        !LLVMIsAPHINode(LLVMGetFirstInstruction(to->ref)))
        return;
    walk->arrivals[to->index]++;
    struct facts_mark mark = facts_mark(facts);
    facts_assume(facts, edge_condition(walk->values, from, to));
    FOR_EACH_PHI (phi, to->ref) {
        const struct term *term = term_of(walk->values, phi_value_from(phi, from->ref));
        if (!term)
            continue;
        const struct node *range = facts_range_if_reached(facts, term),
                          *others = map_get(&walk->merged, phi);
        if (others)
            range = record(facts->recording, OP_JOIN, term->width, 0, others, range);
        map_put(walk->values->unit->arena, &walk->merged, phi, (void *)range);
    }
    facts_restore(facts, mark);
}

static void relate_ids(struct facts *facts) {
    for (unsigned d = 0; d < 3; d++)
        facts_narrow(facts,
                     term_add(facts->terms, term_input(facts->terms, INPUT_GLOBAL_ID, d, 32), -1,
                              term_input(facts->terms, INPUT_LOCAL_ID, d, 32)),
                     record_input(facts->recording, INPUT_GROUP_START, d, 32));
}

struct survey survey_kernel(struct kernel_values *values, const struct kernel_image *image,
                            struct recording *recording) {
    struct arena *arena = values->unit->arena;
    size_t count = values->blocks.count;
    struct walk walk = {.values = values,
                        .image = image,
                        .facts = facts_begin(&values->terms, recording),
                        .arrivals = ARENA_NEW(arena, size_t, count)};
    find_index_arithmetic(&walk);
    relate_ids(&walk.facts);

    struct facts_mark *at_end = ARENA_NEW(arena, struct facts_mark, count);
    for (size_t i = 0; i < count; i++) {
        const struct block *block = values->blocks.items[i];
        if (block->dominator) {
            facts_restore(&walk.facts, at_end[block->dominator->index]);
            enter_block(&walk, block);
        }
        FOR_EACH_INSTRUCTION (instruction, block->ref)
            visit_instruction(&walk, instruction);
        at_end[block->index] = facts_mark(&walk.facts);
        for (size_t s = 0; s < block->successors.count; s++)
            feed_phis(&walk, block, block->successors.items[s]);
    }
    return walk.survey;
}
