#include "analysis/cfg.h"

#include "ir/values.h"

static struct block *add_block(struct arena *arena, struct cfg *cfg, LLVMBasicBlockRef ref) {
    struct block *block = ARENA_NEW(arena, struct block, 1);
    block->ref = ref;
    map_put(arena, &cfg->by_ref, ref, block);
    return block;
}

/* Links the reachable blocks and numbers them in reverse postorder. */
static void discover_blocks(struct arena *arena, struct cfg *cfg, LLVMValueRef function) {
    block_list path = {0}, postorder = {0};
    LIST_PUSH(arena, path, add_block(arena, cfg, LLVMGetEntryBasicBlock(function)));
    while (path.count) {
        struct block *block = path.items[path.count - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->ref);
        if (block->successors.count == LLVMGetNumSuccessors(terminator)) {
            LIST_PUSH(arena, postorder, block);
            path.count--;
            continue;
        }
        LLVMBasicBlockRef ref = LLVMGetSuccessor(terminator, (unsigned)block->successors.count);
        struct block *successor = cfg_block(cfg, ref);
        if (!successor) {
            successor = add_block(arena, cfg, ref);
            LIST_PUSH(arena, path, successor);
        }
        LIST_PUSH(arena, block->successors, successor);
        LIST_PUSH(arena, successor->predecessors, block);
    }
    while (postorder.count) {
        struct block *block = postorder.items[--postorder.count];
        block->index = cfg->blocks.count;
        LIST_PUSH(arena, cfg->blocks, block);
    }
}

static struct block *common_dominator(struct block *a, struct block *b) {
    while (a && b && a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a ? a : b;
}

/* The iteration of Cooper, Harvey and Kennedy. */
static void find_dominators(const struct cfg *cfg) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 1; i < cfg->blocks.count; i++) {
            struct block *block = cfg->blocks.items[i], *dominator = NULL;
            for (size_t p = 0; p < block->predecessors.count; p++) {
                struct block *predecessor = block->predecessors.items[p];
                if (predecessor->dominator || predecessor->index == 0)
                    dominator = common_dominator(dominator, predecessor);
            }
            changed |= block->dominator != dominator;
            block->dominator = dominator;
        }
    }
}

static void number_dominator_tree(struct arena *arena, const struct cfg *cfg) {
    size_t *size = ARENA_NEW(arena, size_t, cfg->blocks.count);
    for (size_t i = cfg->blocks.count; i-- > 1;)
        size[cfg->blocks.items[i]->dominator->index] += ++size[i];

    /* A block's end grows as its children take their numbers. */
    cfg->blocks.items[0]->tree_end = 1;
    for (size_t i = 1; i < cfg->blocks.count; i++) {
        struct block *block = cfg->blocks.items[i];
        block->tree_entry = block->dominator->tree_end;
        block->tree_end = block->tree_entry + 1;
        block->dominator->tree_end += size[i];
    }
}

/* Walks back from the latches, taking in blocks and whole inner loops. */
static void claim_loop_body(struct arena *arena, struct loop *loop, block_list pending) {
    loop->header->loop = loop;
    while (pending.count) {
        struct block *block = pending.items[--pending.count];
        struct loop *inner = block->loop;
        while (inner && inner->parent)
            inner = inner->parent;
        if (inner == loop)
            continue;
        if (inner) {
            inner->parent = loop;
            block = inner->header;
        } else {
            block->loop = loop;
        }
        for (size_t p = 0; p < block->predecessors.count; p++)
            LIST_PUSH(arena, pending, block->predecessors.items[p]);
    }
}

static void find_loops(struct arena *arena, struct cfg *cfg) {
    for (size_t i = cfg->blocks.count; i-- > 0;) {
        struct block *header = cfg->blocks.items[i], *entering = NULL;
        block_list latches = {0};
        for (size_t p = 0; p < header->predecessors.count; p++) {
            struct block *predecessor = header->predecessors.items[p];
            if (block_dominates(header, predecessor))
                LIST_PUSH(arena, latches, predecessor);
            else
                entering = predecessor;
        }
        if (!latches.count)
            continue;
        struct loop *loop = ARENA_NEW(arena, struct loop, 1);
        loop->header = header;
        loop->latch = latches.count == 1 ? latches.items[0] : NULL;
        loop->preheader = header->predecessors.count == latches.count + 1 ? entering : NULL;
        LIST_PUSH(arena, cfg->loops, loop);
        claim_loop_body(arena, loop, latches);
    }
    for (size_t i = cfg->loops.count; i-- > 0;) {
        struct loop *loop = cfg->loops.items[i];
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
    }
}

static struct block *find_anchor(const struct block *block) {
    struct block *anchor = block->dominator;
    for (struct loop *loop = anchor->loop; !loop_contains(loop, block); loop = loop->parent)
        anchor = loop->header;
    return anchor;
}

/* A preorder walk of the anchor tree, in which a header's loop comes before what follows it. */
static void order_blocks(struct arena *arena, struct cfg *cfg) {
    block_list *children = ARENA_NEW(arena, block_list, cfg->blocks.count);
    for (size_t i = 1; i < cfg->blocks.count; i++) {
        struct block *block = cfg->blocks.items[i];
        block->anchor = find_anchor(block);
        LIST_PUSH(arena, children[block->anchor->index], block);
    }
    block_list pending = {0}, ordered = {0};
    LIST_PUSH(arena, pending, cfg->blocks.items[0]);
    while (pending.count) {
        struct block *block = pending.items[--pending.count];
        const block_list *below = &children[block->index];
        for (int inside = 0; inside <= 1; inside++)
            for (size_t c = below->count; c-- > 0;)
                if (loop_contains(block->loop, below->items[c]) == inside)
                    LIST_PUSH(arena, pending, below->items[c]);
        block->index = ordered.count;
        LIST_PUSH(arena, ordered, block);
    }
    cfg->blocks = ordered;
}

struct cfg *cfg_build(struct unit *unit, LLVMValueRef function) {
    struct cfg *cfg = ARENA_NEW(unit->arena, struct cfg, 1);
    discover_blocks(unit->arena, cfg, function);
    find_dominators(cfg);
    number_dominator_tree(unit->arena, cfg);
    find_loops(unit->arena, cfg);
    order_blocks(unit->arena, cfg);
    return cfg;
}

struct block *cfg_block(const struct cfg *cfg, LLVMBasicBlockRef ref) {
    return map_get(&cfg->by_ref, ref);
}

struct block *cfg_block_of(const struct cfg *cfg, LLVMValueRef value) {
    return LLVMIsAInstruction(value) ? cfg_block(cfg, LLVMGetInstructionParent(value)) : NULL;
}

bool block_dominates(const struct block *dominator, const struct block *block) {
    return dominator->tree_entry <= block->tree_entry && block->tree_entry < dominator->tree_end;
}

bool loop_contains(const struct loop *loop, const struct block *block) {
    const struct loop *around = block ? block->loop : NULL;
    while (around && around != loop)
        around = around->parent;
    return around == loop;
}

block_list loop_blocks(const struct cfg *cfg, const struct loop *loop) {
    size_t first = loop->header->index, end = first;
    while (end < cfg->blocks.count && loop_contains(loop, cfg->blocks.items[end]))
        end++;
    return (block_list){.items = cfg->blocks.items + first, .count = end - first};
}

const struct loop *outermost_loop(const struct loop *loop) {
    while (loop && loop->parent)
        loop = loop->parent;
    return loop;
}
