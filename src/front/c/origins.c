/* Origins only widen, and are recomputed until none does. A pointer that is loaded from private
 * memory has the origins of all those that were stored where it may be loaded from. */
#include "front/c/origins.h"

#include "analysis/cfg.h"
#include "base/numbers.h"
#include "front/c/steps.h"
#include "front/c/variables.h"

static const struct origin NULL_ORIGIN = {.may_be_null = true};

static uint64_t floor_remainder(int64_t value, uint64_t divisor) {
    int64_t remainder = value % (int64_t)divisor;
    return (uint64_t)remainder + (remainder < 0 ? divisor : 0);
}

uint64_t origin_unit(const struct origin *origin) {
    return origin->roots.count ? greatest_common_divisor(origin->stride, origin->element) : 1;
}

uint64_t origin_remainder(const struct origin *origin) {
    return floor_remainder(origin->rest, origin_unit(origin));
}

static bool has_root(const struct origin *origin, const struct root *root) {
    for (size_t i = 0; i < origin->roots.count; i++)
        if (origin->roots.items[i] == root)
            return true;
    return false;
}

bool origin_has_kind(const struct origin *origin, enum root_kind kind) {
    for (size_t i = 0; i < origin->roots.count; i++)
        if (origin->roots.items[i]->kind == kind)
            return true;
    return false;
}

bool origin_may_be_shared(const struct origin *origin) {
    return origin_has_kind(origin, ROOT_BUFFER) || origin_has_kind(origin, ROOT_LOCAL);
}

const struct root *origin_only_root(const struct origin *origin) {
    return origin->roots.count == 1 && !origin->may_be_null ? origin->roots.items[0] : NULL;
}

static uint64_t distance(int64_t a, int64_t b) {
    return a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
}

static void reduce_rest(struct origin *origin) {
    if (origin->stride)
        origin->rest = (int64_t)floor_remainder(origin->rest, origin->stride);
}

bool origin_include(struct arena *arena, struct origin *origin, const struct origin *other) {
    struct origin old = *origin;
    origin->may_be_null |= other->may_be_null;
    origin->may_be_foreign |= other->may_be_foreign;
    if (other->roots.count) {
        if (!origin->roots.count)
            origin->rest = other->rest;
        origin->element = greatest_common_divisor(origin->element, other->element);
        origin->stride =
            greatest_common_divisor(greatest_common_divisor(origin->stride, other->stride),
                                    distance(origin->rest, other->rest));
        reduce_rest(origin);
    }
    for (size_t i = 0; i < other->roots.count; i++)
        if (!has_root(origin, other->roots.items[i]))
            LIST_PUSH(arena, origin->roots, other->roots.items[i]);
    return origin->may_be_null != old.may_be_null || origin->may_be_foreign != old.may_be_foreign ||
           origin->roots.count != old.roots.count || origin->stride != old.stride;
}

const struct origin *origin_of(const struct origins *origins, LLVMValueRef pointer) {
    return LLVMIsAConstant(pointer) ? &NULL_ORIGIN : map_get(&origins->by_pointer, pointer);
}

static struct root *root_of_variable(struct translation *translation, LLVMValueRef variable) {
    struct unit *unit = translation->unit;
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    struct root root = root_of_type(unit, ROOT_PRIVATE, type);
    root.name = variable_name(unit, variable);
    root.alignment = LLVMGetAlignment(variable);
    root.address = variable;
    return add_root(translation, root);
}

static struct origin *first_origin(struct translation *translation, LLVMValueRef pointer) {
    struct unit *unit = translation->unit;
    struct origin *origin = ARENA_NEW(unit->arena, struct origin, 1);
    struct root *root = LLVMIsAAllocaInst(pointer) ? root_of_variable(translation, pointer)
                                                   : root_of_handle(translation, pointer);
    if (root) {
        LIST_PUSH(unit->arena, origin->roots, root);
        origin->element = type_size(unit, root->element);
    }
    return origin;
}

static bool may_coincide(const struct origin *a, const struct origin *b) {
    uint64_t stride = greatest_common_divisor(a->stride, b->stride);
    uint64_t gap = distance(a->rest, b->rest);
    if (stride ? gap % stride : gap)
        return false;
    for (size_t i = 0; i < a->roots.count; i++)
        if (has_root(b, a->roots.items[i]))
            return true;
    return false;
}

struct tracer {
    struct origins origins;
    value_list stores;    /* of pointers, and their puns to integers */
    struct origin texts;  /* those of every table: see texts.h */
    bool copies_pointers; /* as plain bytes, so that any of them may turn up anywhere */
};

/* The strings that a pointer from one of these roots may lead to. */
static struct origin origin_of_texts(struct arena *arena, struct root *const *roots, size_t count) {
    struct origin origin = {.element = 1, .stride = 1};
    for (size_t i = 0; i < count; i++)
        if (roots[i]->texts)
            LIST_PUSH(arena, origin.roots, roots[i]->texts);
    return origin;
}

static struct origin texts_read_by(const struct tracer *tracer, LLVMValueRef load) {
    if (tracer->copies_pointers)
        return tracer->texts;
    struct arena *arena = tracer->origins.translation->unit->arena;
    const struct origin *address = origin_of(&tracer->origins, LLVMGetOperand(load, 0));
    return origin_of_texts(arena, address->roots.items, address->roots.count);
}

static bool include_stored(struct tracer *tracer, struct origin *origin, LLVMValueRef load) {
    const struct origins *origins = &tracer->origins;
    struct arena *arena = origins->translation->unit->arena;
    struct origin texts = texts_read_by(tracer, load);
    struct origin unwritten = NULL_ORIGIN;
    unwritten.may_be_foreign =
        LLVMIsALoadInst(load) && origin_may_be_shared(origin_of(origins, LLVMGetOperand(load, 0)));
    bool changed = origin_include(arena, origin, &unwritten);
    changed |= origin_include(arena, origin, &texts);
    for (size_t i = 0; i < tracer->stores.count; i++) {
        LLVMValueRef store = tracer->stores.items[i];
        if (tracer->copies_pointers || may_coincide(origin_of(origins, LLVMGetOperand(load, 0)),
                                                    origin_of(origins, LLVMGetOperand(store, 1))))
            changed |= origin_include(arena, origin, origin_of(origins, LLVMGetOperand(store, 0)));
    }
    return changed;
}

/* Whether the number was loaded from where a pointer may be, and has only been passed along. */
static bool may_be_part_of_pointer(const struct tracer *tracer, LLVMValueRef number,
                                   struct map *seen) {
    const struct origins *origins = &tracer->origins;
    if (map_get(seen, number))
        return false;
    map_put(origins->translation->unit->arena, seen, number, number);
    if (LLVMIsAPHINode(number) || LLVMIsASelectInst(number) || LLVMIsABitCastInst(number))
        for (int i = 0; i < LLVMGetNumOperands(number); i++)
            if (may_be_part_of_pointer(tracer, LLVMGetOperand(number, (unsigned)i), seen))
                return true;
    if (LLVMIsALoadInst(number) && texts_read_by(tracer, number).roots.count)
        return true;
    for (size_t i = 0; LLVMIsALoadInst(number) && i < tracer->stores.count; i++)
        if (may_coincide(origin_of(origins, LLVMGetOperand(number, 0)),
                         origin_of(origins, LLVMGetOperand(tracer->stores.items[i], 1))))
            return true;
    return false;
}

static bool copies_pointer(const struct tracer *tracer, LLVMValueRef instruction,
                           struct map *seen) {
    return (tracer->stores.count || tracer->texts.roots.count) && LLVMIsAStoreInst(instruction) &&
           !is_pointer(LLVMGetOperand(instruction, 0)) &&
           origin_has_kind(origin_of(&tracer->origins, LLVMGetOperand(instruction, 1)),
                           ROOT_PRIVATE) &&
           may_be_part_of_pointer(tracer, LLVMGetOperand(instruction, 0), seen);
}

static bool widen(struct tracer *tracer, LLVMValueRef pointer) {
    const struct origins *origins = &tracer->origins;
    struct unit *unit = origins->translation->unit;
    struct origin *origin = map_get(&origins->by_pointer, pointer);
    if (LLVMIsALoadInst(pointer) || (is_pointer_pun(pointer) && tracer->copies_pointers))
        return include_stored(tracer, origin, pointer);
    if (LLVMIsAGetElementPtrInst(pointer)) {
        struct origin moved = *origin_of(origins, LLVMGetOperand(pointer, 0));
        struct step step = step_of(unit, pointer);
        for (size_t i = 0; i < step.subscripts.count; i++)
            moved.stride = greatest_common_divisor(moved.stride, step.subscripts.items[i].scale);
        moved.rest += step.constant;
        reduce_rest(&moved);
        return origin_include(unit->arena, origin, &moved);
    }
    bool changed = false;
    if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer))
        for (int i = LLVMIsASelectInst(pointer) ? 1 : 0; i < LLVMGetNumOperands(pointer); i++)
            changed |= origin_include(unit->arena, origin,
                                      origin_of(origins, LLVMGetOperand(pointer, (unsigned)i)));
    return changed;
}

struct origins find_origins(struct translation *translation) {
    struct unit *unit = translation->unit;
    struct tracer tracer = {
        .origins.translation = translation,
        .texts = origin_of_texts(unit->arena, translation->roots.items, translation->roots.count)};
    value_list *instructions = &tracer.origins.instructions;
    const struct cfg *cfg = cfg_build(unit, translation->kernel);
    for (size_t i = 0; i < cfg->blocks.count; i++) {
        FOR_EACH_INSTRUCTION (instruction, cfg->blocks.items[i]->ref) {
            LIST_PUSH(unit->arena, *instructions, instruction);
            if (is_pointer(instruction))
                map_put(unit->arena, &tracer.origins.by_pointer, instruction,
                        first_origin(translation, instruction));
            /* sroa leaves unused ones behind. */
            bool is_pun = is_pointer_pun(instruction) && LLVMGetFirstUse(instruction);
            tracer.copies_pointers |= is_pun;
            if ((is_pun || LLVMIsAStoreInst(instruction)) &&
                is_pointer(LLVMGetOperand(instruction, 0)))
                LIST_PUSH(unit->arena, tracer.stores, instruction);
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        struct map seen = {0};
        for (size_t i = 0; i < instructions->count; i++) {
            LLVMValueRef instruction = instructions->items[i];
            if (is_pointer(instruction))
                changed |= widen(&tracer, instruction);
            else if (!tracer.copies_pointers && copies_pointer(&tracer, instruction, &seen))
                changed = tracer.copies_pointers = true;
        }
    }
    return tracer.origins;
}
