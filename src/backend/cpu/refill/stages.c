#include "backend/cpu/refill/stages.h"

#include "backend/cpu/gang/queues.h"
#include "ir/builtins.h"
#include "ir/copies.h"

struct stage {
    struct unit *unit;
    LLVMBuilderRef builder;
    const struct loop_cut *cut;
    LLVMValueRef function, memory;
    LLVMValueRef place; /* the lane's */
    struct map copies;  /* of the item's values and blocks */
};

/* ---- Copying ---- */

static void set_copy(struct stage *stage, LLVMValueRef original, LLVMValueRef copy) {
    map_put(stage->unit->arena, &stage->copies, original, copy);
}

static LLVMValueRef copy_of(const struct stage *stage, LLVMValueRef value) {
    return copy_or_original(&stage->copies, value);
}

static void stand_in(struct stage *stage, const struct block *block, LLVMBasicBlockRef copy) {
    set_block_copy(stage->unit, &stage->copies, block->ref, copy);
}

static LLVMBasicBlockRef copy_of_block(const struct stage *stage, const struct block *block) {
    return block_copy_or_original(&stage->copies, block->ref);
}

static void copy_blocks(struct stage *stage, block_list blocks) {
    for (size_t b = 0; b < blocks.count; b++)
        copy_block(stage->unit, &stage->copies, blocks.items[b]->ref);
}

static void connect_blocks(const struct stage *stage, block_list blocks) {
    for (size_t b = 0; b < blocks.count; b++)
        connect_block(&stage->copies, blocks.items[b]->ref);
}

/* ---- The batch's memory ---- */

LLVMValueRef build_column_entry(struct unit *unit, LLVMValueRef memory, uint32_t offset,
                                LLVMTypeRef type, LLVMValueRef place) {
    return LLVMBuildGEP2(unit->builder, type,
                         build_byte_offset(unit, memory, const_i64(unit, offset)), &place, 1, "");
}

static LLVMValueRef address_at(const struct stage *stage, size_t offset) {
    return build_byte_offset(stage->unit, stage->memory, const_i64(stage->unit, (int64_t)offset));
}

static LLVMValueRef widened(const struct stage *stage, LLVMValueRef value) {
    return LLVMBuildZExtOrBitCast(stage->builder, value, kept_type(stage->unit, value), "");
}

static LLVMValueRef load_kept(const struct stage *stage, LLVMValueRef value, LLVMValueRef address) {
    LLVMValueRef loaded =
        LLVMBuildLoad2(stage->builder, kept_type(stage->unit, value), address, "");
    return value ? LLVMBuildTruncOrBitCast(stage->builder, loaded, LLVMTypeOf(value), "") : loaded;
}

static LLVMValueRef load_from_column(const struct stage *stage, struct kept kept) {
    return load_kept(stage, kept.value,
                     build_column_entry(stage->unit, stage->memory, kept.offset,
                                        kept_type(stage->unit, kept.value), stage->place));
}

static void add_to_entry(const struct stage *stage, value_list *entry, uint32_t column,
                         LLVMValueRef value) {
    LIST_PUSH(stage->unit->arena, *entry, address_at(stage, column));
    LIST_PUSH(stage->unit->arena, *entry, widened(stage, value));
}

/* Queues an item that is about to take a turn, with the copies of what the loop needs. */
static void queue_for_loop(const struct stage *stage, LLVMValueRef place) {
    const struct loop_cut *cut = stage->cut;
    for (size_t c = 0; c < cut->cells.count; c++) {
        struct kept kept = cut->cells.items[c];
        LLVMValueRef value = widened(stage, copy_of(stage, kept.value));
        LLVMBuildStore(stage->builder, value,
                       address_at(stage, offsetof(struct batch_header, next_cells) + kept.offset));
    }
    value_list entry = {0};
    add_to_entry(stage, &entry, cut->waiting_places, place);
    for (size_t c = 0; c < cut->waiting.count; c++)
        add_to_entry(stage, &entry, cut->waiting.items[c].offset,
                     copy_of(stage, cut->waiting.items[c].value));
    build_enqueue(stage->unit, address_at(stage, offsetof(struct batch_header, waiting)), entry);
}

/* Leaves the builder in the entry block. */
static struct stage begin_stage(struct unit *unit, const struct loop_cut *cut) {
    const struct item *item = cut->item;
    LLVMValueRef function = add_item_like_function(unit, item, "stage", unit->void_type);
    struct stage stage = {.unit = unit,
                          .builder = unit->builder,
                          .cut = cut,
                          .function = function,
                          .memory = item_parameter(item, function, ITEM_SAVED)};
    for (unsigned p = 0; p < LLVMCountParams(function); p++)
        set_copy(&stage, LLVMGetParam(item->function, p), LLVMGetParam(function, p));
    LLVMPositionBuilderAtEnd(stage.builder,
                             LLVMAppendBasicBlockInContext(unit->context, function, "entry"));
    stage.place = LLVMBuildNSWAdd(stage.builder, item_parameter(item, function, ITEM_RESUME),
                                  item_parameter(item, function, ITEM_LANE), "");
    return stage;
}

static void start_at(const struct stage *stage, const struct block *first) {
    LLVMPositionBuilderAtEnd(stage->builder, LLVMGetEntryBasicBlock(stage->function));
    LLVMBuildBr(stage->builder, copy_of_block(stage, first));
}

static LLVMBasicBlockRef add_return(const struct stage *stage) {
    LLVMBasicBlockRef end = append_block(stage->unit, "end");
    LLVMPositionBuilderAtEnd(stage->builder, end);
    LLVMBuildRetVoid(stage->builder);
    return end;
}

/* ---- Enter ---- */

LLVMValueRef make_enter_stage(struct unit *unit, const struct loop_cut *cut) {
    struct stage stage = begin_stage(unit, cut);
    const block_list *blocks = &cut->divergence->cfg->blocks;
    LLVMBasicBlockRef arrival = append_block(unit, "arrival"), end = add_return(&stage);
    for (size_t b = 0; b < blocks->count; b++)
        stand_in(&stage, blocks->items[b], end);
    stand_in(&stage, cut->loop->header, arrival);
    copy_blocks(&stage, cut->before);
    connect_blocks(&stage, cut->before);
    start_at(&stage, blocks->items[0]);

    FOR_EACH_PHI (phi, cut->loop->header->ref)
        set_copy(&stage, phi, copy_of(&stage, phi_value_from(phi, cut->loop->preheader->ref)));
    LLVMPositionBuilderAtEnd(stage.builder, arrival);
    queue_for_loop(&stage, stage.place);
    LLVMBuildBr(stage.builder, end);
    return stage.function;
}

/* ---- Round ---- */

static void load_needs(struct stage *stage) {
    const struct loop_cut *cut = stage->cut;
    for (size_t c = 0; c < cut->cells.count; c++) {
        struct kept kept = cut->cells.items[c];
        LLVMValueRef cell = address_at(stage, offsetof(struct batch_header, cells) + kept.offset);
        set_copy(stage, kept.value, load_kept(stage, kept.value, cell));
    }
    for (size_t c = 0; c < cut->waiting.count; c++)
        set_copy(stage, cut->waiting.items[c].value,
                 load_from_column(stage, cut->waiting.items[c]));
    for (size_t r = 0; r < cut->recomputed.count; r++) {
        copy_instruction(stage->unit, &stage->copies, cut->recomputed.items[r]);
        connect_instruction(&stage->copies, cut->recomputed.items[r]);
    }
}

/* Its phis start from what has been loaded for them, and every exit leads to `left`. */
static void copy_loop(struct stage *stage, LLVMBasicBlockRef left) {
    const struct loop_cut *cut = stage->cut;
    struct map starts = {0};
    FOR_EACH_PHI (phi, cut->loop->header->ref)
        map_put(stage->unit->arena, &starts, phi, copy_of(stage, phi));
    stand_in(stage, cut->loop->preheader, LLVMGetEntryBasicBlock(stage->function));
    for (size_t e = 0; e < cut->exiting.count; e++)
        stand_in(stage, exit_of(cut, cut->exiting.items[e]), left);
    copy_blocks(stage, cut->inside);
    connect_blocks(stage, cut->inside);
    start_at(stage, cut->loop->header);

    FOR_EACH_PHI (phi, cut->loop->header->ref)
        LLVMSetOperand(copy_of(stage, phi),
                       LLVMGetIncomingBlock(phi, 0) != cut->loop->preheader->ref,
                       map_get(&starts, phi));
}

static bool is_used_after(const struct loop_cut *cut, const struct block *exiting,
                          LLVMValueRef value) {
    FOR_EACH_PHI (phi, exit_of(cut, exiting)->ref)
        if (phi_value_from(phi, exiting->ref) == value)
            return true;
    return false;
}

/* A phi for a kept value, or for the number of the exit, which is -1 from `paused`. */
static LLVMValueRef join_result(const struct stage *stage, LLVMValueRef value,
                                LLVMBasicBlockRef paused) {
    const struct loop_cut *cut = stage->cut;
    LLVMTypeRef type = value ? LLVMTypeOf(value) : stage->unit->i32;
    LLVMValueRef phi = LLVMBuildPhi(stage->builder, type, ""), unused = LLVMGetPoison(type);
    LLVMAddIncoming(phi, (LLVMValueRef[]){value ? unused : const_int(type, -1)}, &paused, 1);
    for (size_t e = 0; e < cut->exiting.count; e++) {
        const struct block *exiting = cut->exiting.items[e];
        LLVMValueRef result = !value                               ? const_int(type, (int64_t)e)
                              : is_used_after(cut, exiting, value) ? copy_of(stage, value)
                                                                   : unused;
        LLVMAddIncoming(phi, &result, (LLVMBasicBlockRef[]){copy_of_block(stage, exiting)}, 1);
    }
    return phi;
}

/* All lanes come to the builder's block, so that the loop need keep no mask for each exit. */
static void queue_finished(const struct stage *stage, LLVMValueRef place,
                           LLVMBasicBlockRef paused) {
    struct unit *unit = stage->unit;
    const kept_list *finished = &stage->cut->finished;
    LLVMBasicBlockRef left = LLVMGetInsertBlock(stage->builder), queue = append_block(unit, "");
    LLVMValueRef exit = join_result(stage, NULL, paused);
    LLVMValueRef *results = ARENA_NEW(unit->arena, LLVMValueRef, finished->count);
    for (size_t c = 0; c < finished->count; c++)
        results[c] =
            finished->items[c].value ? join_result(stage, finished->items[c].value, paused) : exit;
    LLVMBasicBlockRef end = add_return(stage);
    LLVMPositionBuilderAtEnd(stage->builder, left);
    LLVMBuildCondBr(stage->builder,
                    LLVMBuildICmp(stage->builder, LLVMIntSLT, exit, const_i32(unit, 0), ""), end,
                    queue);

    LLVMPositionBuilderAtEnd(stage->builder, queue);
    value_list entry = {0};
    add_to_entry(stage, &entry, stage->cut->finished_places, place);
    for (size_t c = 0; c < finished->count; c++)
        add_to_entry(stage, &entry, finished->items[c].offset, results[c]);
    build_enqueue(unit, address_at(stage, offsetof(struct batch_header, finished)), entry);
    LLVMBuildBr(stage->builder, end);
}

/* The survivors are queued from inside the loop, where its uniform values still count as such.
 * Returns the block from which they then go to `left`. */
static LLVMBasicBlockRef limit_turns(const struct stage *stage, LLVMValueRef turns,
                                     LLVMValueRef place, LLVMBasicBlockRef left) {
    struct unit *unit = stage->unit;
    LLVMBuilderRef builder = stage->builder;
    LLVMBasicBlockRef body = copy_of_block(stage, stage->cut->loop->header);
    LLVMBasicBlockRef sources[] = {LLVMGetEntryBasicBlock(stage->function),
                                   copy_of_block(stage, stage->cut->loop->latch)};
    split_block_before(unit, first_non_phi(body));
    LLVMValueRef remaining = LLVMBuildPhi(builder, unit->i32, "");
    LLVMValueRef counts[] = {turns, LLVMBuildSub(builder, remaining, const_i32(unit, 1), "")};
    LLVMAddIncoming(remaining, counts, sources, 2);

    LLVMValueRef is_over = LLVMBuildIsNull(builder, remaining, "");
    LLVMBasicBlockRef pause = append_block(unit, "pause"), rest = append_block(unit, "");
    LLVMBuildCondBr(builder, is_over, pause, rest);
    LLVMPositionBuilderAtEnd(builder, pause);
    queue_for_loop(stage, place);
    LLVMBuildBr(builder, rest);
    LLVMPositionBuilderAtEnd(builder, rest);
    LLVMBuildCondBr(builder, is_over, left, body);
    return rest;
}

LLVMValueRef make_round_stage(struct unit *unit, const struct loop_cut *cut) {
    struct stage stage = begin_stage(unit, cut);
    LLVMValueRef turns =
        load_kept(&stage, NULL, address_at(&stage, offsetof(struct batch_header, turns)));
    LLVMValueRef place = load_from_column(&stage, (struct kept){NULL, cut->waiting_places});
    set_copy(&stage, item_parameter(cut->item, cut->item->function, ITEM_LANE), place);
    load_needs(&stage);
    LLVMBasicBlockRef left = append_block(unit, "left");
    copy_loop(&stage, left);
    LLVMBasicBlockRef paused = limit_turns(&stage, turns, place, left);
    LLVMPositionBuilderAtEnd(stage.builder, left);
    queue_finished(&stage, place, paused);
    return stage.function;
}

/* ---- Leave ---- */

/* Stands for the loop: loads its results, and takes the exit that the item took. */
static void replay_loop(struct stage *stage) {
    struct unit *unit = stage->unit;
    const struct loop_cut *cut = stage->cut;
    LLVMValueRef taken = NULL;
    for (size_t c = 0; c < cut->results.count; c++) {
        LLVMValueRef loaded = load_from_column(stage, cut->results.items[c]);
        if (cut->results.items[c].value)
            set_copy(stage, cut->results.items[c].value, loaded);
        else
            taken = loaded;
    }
    for (size_t e = 0; e < cut->exiting.count; e++) {
        const struct block *exiting = cut->exiting.items[e];
        LLVMBasicBlockRef exit = copy_of_block(stage, exit_of(cut, exiting));
        stand_in(stage, exiting, LLVMGetInsertBlock(stage->builder));
        if (e + 1 == cut->exiting.count) {
            LLVMBuildBr(stage->builder, exit);
            return;
        }
        LLVMBasicBlockRef next = append_block(unit, "");
        LLVMBuildCondBr(
            stage->builder,
            LLVMBuildICmp(stage->builder, LLVMIntEQ, taken, const_i32(unit, (int64_t)e), ""), exit,
            next);
        LLVMPositionBuilderAtEnd(stage->builder, next);
    }
}

/* The first stage has done these. */
static void drop_repeated_effects(const struct stage *stage) {
    const block_list *before = &stage->cut->before;
    for (size_t b = 0; b < before->count; b++)
        FOR_EACH_INSTRUCTION (instruction, before->items[b]->ref)
            if (has_effect(instruction) || builtin_called(instruction) == BUILTIN_CHECK)
                LLVMInstructionEraseFromParent(copy_of(stage, instruction));
}

LLVMValueRef make_leave_stage(struct unit *unit, const struct loop_cut *cut) {
    struct stage stage = begin_stage(unit, cut);
    const block_list *blocks = &cut->divergence->cfg->blocks;
    block_list outside = {0};
    for (size_t b = 0; b < blocks->count; b++)
        if (!loop_contains(cut->loop, blocks->items[b]))
            LIST_PUSH(unit->arena, outside, blocks->items[b]);
    copy_blocks(&stage, outside);

    /* The header is where the preheader leads, and may be an exiting block too. */
    LLVMBasicBlockRef replay = append_block(unit, "replay");
    LLVMPositionBuilderAtEnd(stage.builder, replay);
    replay_loop(&stage);
    connect_blocks(&stage, outside);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(copy_of_block(&stage, cut->loop->preheader)), 0,
                     replay);
    drop_repeated_effects(&stage);
    start_at(&stage, blocks->items[0]);
    return stage.function;
}
