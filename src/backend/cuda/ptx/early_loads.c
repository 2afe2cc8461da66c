/* Lets a short loop have many loads in flight, by unrolling it further than LLVM would.
 *
 * That is not enough where it has checks, since no compiler moves a load above one. So its loads
 * from read-only buffers are then moved to the top. There each is guarded by its own buffer's
 * bounds, which makes it safe whether or not the item gets as far as using it. */
#include "analysis/cfg.h"
#include "analysis/pointers.h"
#include "backend/cuda/ptx/lowering.h"
#include "ir/loops.h"
#include "passes/aliasing.h"

#include <string.h>

enum {
    SHORT_LOOP = 48, /* instructions */
    TINY_LOOP = 20,
    SHORT_LOOP_COPIES = 8,
    TINY_LOOP_COPIES = 16,
    MAX_DEPTH = 12, /* of the arithmetic that moves with a load */
};

static const char WANTED_EARLY[] = "weft.early";

/* What matters about a run of instructions. */
struct body {
    size_t size;
    value_list loads; /* from read-only buffers */
    bool has_check, waits;
};

static struct body survey_body(struct unit *unit, LLVMBasicBlockRef block) {
    struct body body = {0};
    FOR_EACH_INSTRUCTION (instruction, block) {
        enum builtin builtin = builtin_called(instruction);
        body.size++;
        body.waits |= builtin == BUILTIN_BARRIER || builtin == BUILTIN_POLL;
        body.has_check |= builtin == BUILTIN_CHECK;
        if (is_invariant_load(unit, instruction))
            LIST_PUSH(unit->arena, body.loads, instruction);
    }
    return body;
}

static void want_loads_early(struct unit *unit, struct body body) {
    for (size_t i = 0; body.has_check && i < body.loads.count; i++)
        mark_instruction(unit, body.loads.items[i], WANTED_EARLY);
}

static void mark_loop(struct unit *unit, LLVMBasicBlockRef block) {
    struct body body = survey_body(unit, block);
    if (body.size > SHORT_LOOP || body.waits || !body.loads.count ||
        has_metadata(unit, LLVMGetBasicBlockTerminator(block), "llvm.loop"))
        return;
    request_unrolling(unit, LLVMGetBasicBlockTerminator(block),
                      body.size <= TINY_LOOP && !body.has_check ? TINY_LOOP_COPIES
                                                                : SHORT_LOOP_COPIES);
    want_loads_early(unit, body);
}

void unroll_short_loops(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    const struct cfg *cfg = cfg_build(unit, lowering->function);
    for (size_t i = 0; i < cfg->loops.count; i++)
        if (cfg->loops.items[i]->latch == cfg->loops.items[i]->header)
            mark_loop(unit, cfg->loops.items[i]->header->ref);
    if (lowering->traits.item_loop == OVERLAPPED_ITEMS && cfg->blocks.count == 1)
        want_loads_early(unit, survey_body(unit, cfg->blocks.items[0]->ref));
}

/* The work on one loop. The unit's builder is before the header's terminator. */
struct hoisting {
    const struct lowering *lowering;
    const struct cfg *cfg;
    const struct block *header;
    /* False if the item is known to leave before the block at hand. It only saves traffic, so it
     * leaves out the exits that would have to wait for a load. */
    LLVMValueRef may_arrive;
};

static bool is_arithmetic(LLVMValueRef value) {
    return (LLVMIsABinaryOperator(value) && !is_integer_division(value)) ||
           LLVMIsACastInst(value) || LLVMIsACmpInst(value) || LLVMIsASelectInst(value) ||
           LLVMIsAFreezeInst(value);
}

/* Makes a value available in the header, if it takes only arithmetic. Calls there are the loads
 * that have moved. */
static bool hoist(const struct hoisting *hoisting, LLVMValueRef value, bool may_wait, int depth) {
    const struct block *block = cfg_block_of(hoisting->cfg, value);
    if (!loop_contains(hoisting->header->loop, block))
        return true;
    bool is_there = block == hoisting->header;
    if (!is_arithmetic(value))
        return is_there && (may_wait || LLVMIsAPHINode(value));
    if (is_there && may_wait)
        return true;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (depth == MAX_DEPTH || !hoist(hoisting, LLVMGetOperand(value, i), may_wait, depth + 1))
            return false;
    if (LLVMGetInstructionParent(value) != hoisting->header->ref) {
        LLVMInstructionRemoveFromParent(value);
        LLVMInsertIntoBuilder(hoisting->lowering->unit->builder, value);
    }
    return true;
}

/* The address's distance from its base, or null unless it is always a multiple of `size`. */
static LLVMValueRef build_offset(const struct hoisting *hoisting, const struct address *address,
                                 int64_t size) {
    struct unit *unit = hoisting->lowering->unit;
    LLVMValueRef offset = const_i64(unit, address->constant);
    for (size_t i = 0; i < address->terms.count; i++) {
        struct address_term term = address->terms.items[i];
        if (term.scale % size || !hoist(hoisting, term.index, true, 0))
            return NULL;
        LLVMValueRef index = LLVMBuildIntCast2(unit->builder, term.index, unit->i64, true, "");
        LLVMValueRef bytes = LLVMBuildMul(unit->builder, index, const_i64(unit, term.scale), "");
        offset = LLVMBuildAdd(unit->builder, offset, bytes, "");
    }
    return address->constant % size ? NULL : LLVMBuildFreeze(unit->builder, offset, "");
}

/* Gives 0 unless `wanted`. */
static LLVMValueRef build_guarded_load(struct unit *unit, LLVMTypeRef type, LLVMValueRef pointer,
                                       LLVMValueRef wanted) {
    int bits = 8 * (int)type_size(unit, type), wide = bits == 64 ? 64 : 32;
    const char *text = arena_format(unit->arena,
                                    "{ .reg .pred wanted; .reg .b%d value; mov.b%d value, 0;\n"
                                    "setp.ne.u32 wanted, $2, 0;\n"
                                    "@wanted ld.global.nc.u%d value, [$1];\n"
                                    "mov.b%d $0, value; }",
                                    wide, wide, bits, wide);
    LLVMValueRef operands[] = {pointer, LLVMBuildZExt(unit->builder, wanted, unit->i32, "")};
    LLVMValueRef value =
        build_ptx(unit, text, PTX_VOLATILE, bits < 32 ? unit->i32 : type, operands, 2);
    return LLVMBuildTruncOrBitCast(unit->builder, value, type, "");
}

static void hoist_load(const struct hoisting *hoisting, LLVMValueRef load) {
    struct unit *unit = hoisting->lowering->unit;
    LLVMBuilderRef builder = unit->builder;
    struct address address = decompose_address(unit, accessed_pointer(load));
    if (!LLVMIsAArgument(address.base))
        return;
    unsigned slot = argument_number(address.base) - ENTRY_SLOTS;
    const struct kernel_image *image = hoisting->lowering->kernel->image;
    const struct parameter *buffer = &image->parameters[parameter_at_slot(image, slot)];
    uint64_t size = type_size(unit, LLVMTypeOf(load));
    if (size > sizeof(int64_t) || size != LLVMGetAlignment(load) || buffer->alignment % size ||
        buffer->element_size % size)
        return;
    LLVMValueRef offset = build_offset(hoisting, &address, (int64_t)size);
    if (!offset)
        return;
    LLVMValueRef bytes = LLVMBuildMul(builder, LLVMGetNextParam(address.base),
                                      const_i64(unit, buffer->element_size), "");
    LLVMValueRef wanted = LLVMBuildAnd(builder, hoisting->may_arrive,
                                       LLVMBuildICmp(builder, LLVMIntULT, offset, bytes, ""), "");
    LLVMValueRef pointer = build_byte_offset(unit, address.base, offset);
    replace_instruction(load, build_guarded_load(unit, LLVMTypeOf(load), pointer, wanted));
}

/* The block that an item goes on to unless it leaves the loop, if nothing else leads there. */
static const struct block *follow_exit(struct hoisting *hoisting, const struct block *block) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->ref);
    if (!LLVMIsABranchInst(branch) || block->successors.count != 2)
        return NULL;
    bool stays_if = loop_contains(block->loop, block->successors.items[0]);
    const struct block *next = block->successors.items[!stays_if];
    if (next->predecessors.count != 1 ||
        loop_contains(block->loop, block->successors.items[stays_if]))
        return NULL;
    LLVMBuilderRef builder = hoisting->lowering->unit->builder;
    if (hoist(hoisting, LLVMGetCondition(branch), false, 0)) {
        LLVMValueRef condition = LLVMBuildFreeze(builder, LLVMGetCondition(branch), "");
        LLVMValueRef stays = stays_if ? condition : LLVMBuildNot(builder, condition, "");
        hoisting->may_arrive = LLVMBuildAnd(builder, hoisting->may_arrive, stays, "");
    }
    return next;
}

static value_list list_wanted_loads(struct unit *unit, const struct block *block) {
    value_list loads = {0};
    FOR_EACH_INSTRUCTION (instruction, block->ref)
        if (LLVMIsALoadInst(instruction) && has_metadata(unit, instruction, WANTED_EARLY))
            LIST_PUSH(unit->arena, loads, instruction);
    return loads;
}

static bool has_wanted_loads(struct unit *unit, const struct cfg *cfg, const struct loop *loop) {
    for (size_t b = loop->header->index;
         b < cfg->blocks.count && cfg->blocks.items[b]->loop == loop; b++)
        if (list_wanted_loads(unit, cfg->blocks.items[b]).count)
            return true;
    return false;
}

void issue_loads_early(struct lowering *lowering) {
    struct unit *unit = lowering->unit;
    const struct cfg *cfg = cfg_build(unit, lowering->function);
    for (size_t i = 0; i < cfg->loops.count; i++) {
        const struct block *block = cfg->loops.items[i]->header;
        struct hoisting hoisting = {lowering, cfg, block, const_int(unit->i1, 1)};
        if (!has_wanted_loads(unit, cfg, block->loop))
            continue;
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(block->ref));
        while ((block = follow_exit(&hoisting, block))) {
            value_list loads = list_wanted_loads(unit, block);
            for (size_t k = 0; k < loads.count; k++)
                hoist_load(&hoisting, loads.items[k]);
        }
    }
}
