/* Finds the loops that wait for another thread. A kernel has only a copy of each volatile field and
 * atomic object, so such a loop has to run on Java threads.
 *
 * It takes a whole round to tell. A read that is found to be waited on is refused in one more, when
 * its place in the source is at hand. */
#include "front/jvm/translator.h"

#include "analysis/cfg.h"
#include "analysis/pointers.h"
#include "base/numbers.h"

enum { MAX_STEPS = 256 };

/* How a value goes from one turn of a loop to the next. */
enum course {
    STEADY,
    POLLED, /* it changes only if a shared read does */
    VARYING,
};

struct search {
    struct translator *t;
    const struct cfg *cfg;
    const struct loop *loop;
    unsigned steps;
};

/* The values whose course is being found, the latest first. */
struct trail {
    LLVMValueRef value;
    const struct trail *user;
};

static enum course course_of(struct search *search, LLVMValueRef value, const struct trail *user);

static enum course worse(enum course a, enum course b) {
    return MAX(a, b);
}

static bool is_written(struct translator *t, LLVMValueRef access) {
    LLVMValueRef base = decompose_address(t->unit, accessed_pointer(access)).base;
    const struct input *input = map_get(&t->round.input_of_placeholder, base);
    return !input || input->source.changes;
}

static enum course course_of_branch(struct search *search, const struct block *block,
                                    const struct trail *user) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
    return block->successors.count > 1 ? course_of(search, LLVMGetOperand(branch, 0), user)
                                       : STEADY;
}

/* Of the branches that decide which way a block is reached. */
static enum course course_of_way(struct search *search, const struct block *block,
                                 const struct trail *user) {
    enum course course = STEADY;
    for (size_t i = block->dominator->index; block != block->loop->header && i < block->index; i++)
        course = worse(course, course_of_branch(search, search->cfg->blocks.items[i], user));
    return course;
}

static enum course course_of(struct search *search, LLVMValueRef value, const struct trail *user) {
    const struct block *block = cfg_block_of(search->cfg, value);
    if (!loop_contains(search->loop, block))
        return STEADY;
    /* A flag goes round the loop as it is, and a counter through arithmetic. */
    bool is_unchanged = true;
    for (const struct trail *above = user; above; above = above->user) {
        is_unchanged &= LLVMIsAPHINode(above->value) != NULL;
        if (above->value == value)
            return is_unchanged ? STEADY : VARYING;
    }
    bool is_shared = *OF_ROUND(search->t, bool, value, "shared");
    if (++search->steps > MAX_STEPS ||
        (!is_shared && accessed_pointer(value) && is_written(search->t, value)))
        return VARYING;

    struct trail trail = {value, user};
    enum course course = is_shared               ? POLLED
                         : LLVMIsAPHINode(value) ? course_of_way(search, block, &trail)
                                                 : STEADY;
    for (int i = 0; i < LLVMGetNumOperands(value) && course != VARYING; i++)
        course = worse(course, course_of(search, LLVMGetOperand(value, (unsigned)i), &trail));
    return course;
}

static bool leaves_loop(const struct loop *loop, const struct block *block) {
    for (size_t i = 0; i < block->successors.count; i++)
        if (!loop_contains(loop, block->successors.items[i]))
            return true;
    return false;
}

static bool changes_atomic(const struct block *block) {
    FOR_EACH_INSTRUCTION (instruction, block->ref)
        if (builtin_called(instruction) == BUILTIN_ATOMIC && access_writes(instruction))
            return true;
    return false;
}

/* Work items also wait for each other, as at a lock, and stop each other's searches. Where they
 * could be doing so, a loop counts only if it has no end of its own and is written as plain Java.
 */
static bool waits_on(struct search search, const struct shared_read *read) {
    bool has_exit[VARYING + 1] = {0}, has_atomic_change = false;
    block_list blocks = loop_blocks(search.cfg, search.loop);
    for (size_t i = 0; i < blocks.count; i++) {
        const struct block *block = blocks.items[i];
        search.steps = 0;
        if (leaves_loop(search.loop, block))
            has_exit[course_of_branch(&search, block, NULL)] = true;
        has_atomic_change |= changes_atomic(block);
    }
    if (accessed_pointer(read->value) && is_written(search.t, read->value))
        return read->is_plain_java && !has_exit[VARYING] && !has_atomic_change;
    return !has_exit[VARYING] || (read->is_plain_java && has_exit[POLLED]);
}

void note_shared_read(struct translator *t, LLVMValueRef value, const char *what,
                      bool is_plain_java) {
    bool *is_awaited = FACT(t, bool, FACT(t, char, t->frame->context, t->frame->at), "awaited");
    if (*is_awaited)
        refuse(t, "a loop that waits for another thread to change %s", what);
    *OF_ROUND(t, bool, value, "shared") = true;
    LIST_PUSH(t->arena, t->round.shared_reads,
              (struct shared_read){value, is_plain_java, is_awaited});
}

struct operand note_volatile_read(struct translator *t, struct operand operand,
                                  const struct field *field) {
    if (!is_in_loop(t->frame) || t->halted)
        return operand;
    /* The value may be a parameter, which has no place in the loop. */
    LLVMValueRef marker = LLVMBuildFreeze(t->builder, operand.value, "");
    note_shared_read(t, marker,
                     arena_format(t->arena, "the volatile field %s.%s",
                                  dotted(t, field->owner->name), field->declared->name),
                     true);
    if (!LLVMIsConstant(operand.value))
        operand.value = marker;
    return operand;
}

void refuse_waits(struct translator *t) {
    const struct shared_read *reads = t->round.shared_reads.items;
    size_t count = t->round.shared_reads.count;
    struct search search = {t, .cfg = count ? cfg_build(t->unit, t->round.function) : NULL};
    for (size_t i = 0; i < count; i++) {
        const struct block *block = cfg_block_of(search.cfg, reads[i].value);
        for (search.loop = block ? block->loop : NULL; search.loop;
             search.loop = search.loop->parent) {
            *reads[i].is_awaited = waits_on(search, &reads[i]);
            if (*reads[i].is_awaited)
                start_next_round(t);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (LLVMIsAFreezeInst(reads[i].value))
            replace_instruction(reads[i].value, LLVMGetOperand(reads[i].value, 0));
}
