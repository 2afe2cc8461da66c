/* References: their sets of origins, and the tests and branches that tell origins apart. */
#include "front/jvm/translator.h"

#include "base/numbers.h"

enum { MAX_ORIGINS_IN_SET = 256 };

struct origin *add_origin(struct translator *t, enum origin_kind kind, struct class *class,
                          const char *name) {
    struct origin *origin = ARENA_NEW(t->arena, struct origin, 1);
    *origin = (struct origin){kind, (uint32_t)t->origins.count, class, name, .pool = -1};
    LIST_PUSH(t->arena, t->origins, origin);
    return origin;
}

origin_set set_of(struct translator *t, const struct origin *origin) {
    /* A list leaves its old items in the arena when it grows. */
    return (origin_set){&t->origins.items[origin->tag], 1};
}

bool set_has(origin_set set, const struct origin *origin) {
    for (size_t i = 0; i < set.count; i++)
        if (set.items[i] == origin)
            return true;
    return false;
}

origin_set unite(struct translator *t, origin_set a, origin_set b) {
    if (!b.count || (a.items == b.items && a.count == b.count))
        return a;
    struct origin *merged[2 * MAX_ORIGINS_IN_SET];
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        uint32_t in_a = i < a.count ? a.items[i]->tag : UINT32_MAX;
        uint32_t in_b = j < b.count ? b.items[j]->tag : UINT32_MAX;
        merged[count++] = t->origins.items[MIN(in_a, in_b)];
        i += in_a <= in_b;
        j += in_b <= in_a;
    }
    if (count > MAX_ORIGINS_IN_SET)
        refuse(t, "a reference that may lead to more than %d places", MAX_ORIGINS_IN_SET);
    if (count == a.count || count == b.count)
        return count == a.count ? a : b;
    spend(t, count / 8);
    return (origin_set){arena_copy(t->arena, merged, count * sizeof *merged), count};
}

struct operand reference_to(struct translator *t, const struct origin *origin) {
    LLVMValueRef zero = const_i32(t->unit, 0);
    return (struct operand){
        'L', {.parts = {const_i32(t->unit, origin->tag), zero, zero}}, set_of(t, origin)};
}

struct origin *only_origin(struct operand reference) {
    return reference.origins.count == 1 ? reference.origins.items[0] : NULL;
}

LLVMValueRef has_origin(struct translator *t, struct operand reference,
                        const struct origin *origin) {
    if (only_origin(reference) || !set_has(reference.origins, origin))
        return truth(t, only_origin(reference) == origin);
    return compare(t, LLVMIntEQ, reference.tag, const_i32(t->unit, origin->tag));
}

static struct operand narrowed(struct translator *t, struct operand reference, origin_set origins) {
    reference.origins = origins;
    if (origins.count == 1)
        reference.tag = const_i32(t->unit, origins.items[0]->tag);
    return reference;
}

/* ---- Null and identity ---- */

LLVMValueRef is_null(struct translator *t, struct operand reference) {
    LLVMValueRef result = has_origin(t, reference, t->null);
    for (size_t i = 0; i < reference.origins.count; i++) {
        const struct origin *origin = reference.origins.items[i];
        if (!origin->nullable)
            continue;
        LLVMValueRef absent = LLVMBuildIsNull(t->builder, buffer_at(t, origin->path)->value, "");
        result = either(t, result, both(t, has_origin(t, reference, origin), absent));
    }
    return result;
}

struct operand require_object(struct translator *t, struct operand reference, const char *name) {
    fault_if_null(t, is_null(t, reference), name);
    origin_set origins = reference.origins;
    if (set_has(origins, t->null))
        origins = (origin_set){origins.items + 1, origins.count - 1};
    return narrowed(t, reference, origins);
}

static bool is_at_path(const struct origin *origin) {
    return origin->kind == ORIGIN_OBJECT ||
           (origin->kind == ORIGIN_BUFFER && origin->path->space.kind == SPACE_GLOBAL);
}

/* The host keeps compared objects to one pool each, so a pool and an index name one of them. */
static struct operand as_compared_member(struct translator *t, struct operand reference) {
    struct origin *origin = only_origin(reference);
    if (origin->kind == ORIGIN_OBJECT)
        reference = join_pool(t, origin->path, origin->class);
    if (origin->kind == ORIGIN_BUFFER)
        origin->changes = true;
    else
        note_compared(t, only_origin(reference));
    return reference;
}

/* For references of one origin each, whose classes are equal. */
static LLVMValueRef are_same_object(struct translator *t, struct operand a, struct operand b) {
    const struct origin *first = only_origin(a), *second = only_origin(b);
    if (first->kind == ORIGIN_TEXT || second->kind == ORIGIN_TEXT)
        refuse(t, "a comparison of strings or exceptions");
    if (is_at_path(first) && is_at_path(second))
        return truth(t, first == second || assume_same(t, first->path, second->path));
    if ((is_at_path(first) || first->kind == ORIGIN_POOL) &&
        (is_at_path(second) || second->kind == ORIGIN_POOL)) {
        a = as_compared_member(t, a);
        b = as_compared_member(t, b);
    }
    return only_origin(a) == only_origin(b) ? compare(t, LLVMIntEQ, a.index, b.index)
                                            : truth(t, false);
}

LLVMValueRef are_identical(struct translator *t, struct operand a, struct operand b) {
    LLVMValueRef result = both(t, is_null(t, a), is_null(t, b));
    spend(t, a.origins.count * b.origins.count);
    note_tested(t, a);
    note_tested(t, b);
    for (size_t i = 0; i < a.origins.count; i++)
        for (size_t j = 0; j < b.origins.count; j++) {
            const struct origin *first = a.origins.items[i], *second = b.origins.items[j];
            if (!first->class || first->class != second->class)
                continue;
            LLVMValueRef same = are_same_object(t, narrowed(t, a, set_of(t, first)),
                                                narrowed(t, b, set_of(t, second)));
            LLVMValueRef chosen = both(t, has_origin(t, a, first), has_origin(t, b, second));
            result = either(t, result, both(t, chosen, same));
        }
    return result;
}

/* ---- Types ---- */

/* Whether the reference, if it is not null, is of the class. `fitting` gets the origins that are.
 */
static LLVMValueRef has_class(struct translator *t, struct operand reference,
                              const struct class *class, origin_set *fitting) {
    LLVMValueRef misfit = truth(t, false);
    *fitting = (origin_set){0};
    note_tested(t, reference);
    for (size_t i = 0; i < reference.origins.count; i++) {
        const struct origin *origin = reference.origins.items[i];
        if (origin == t->null || is_subtype(t, origin->class, class))
            *fitting = unite(t, *fitting, set_of(t, origin));
        else
            misfit = either(t, misfit, has_origin(t, reference, origin));
    }
    return fitting->count ? LLVMBuildNot(t->builder, misfit, "") : truth(t, false);
}

static LLVMValueRef is_not_null(struct translator *t, struct operand reference) {
    return LLVMBuildNot(t->builder, is_null(t, reference), "");
}

LLVMValueRef is_instance(struct translator *t, struct operand reference,
                         const struct class *class) {
    origin_set fitting;
    return both(t, has_class(t, reference, class, &fitting), is_not_null(t, reference));
}

struct operand cast(struct translator *t, struct operand reference, const struct class *class) {
    origin_set fitting;
    LLVMValueRef fits = has_class(t, reference, class, &fitting);
    for (size_t i = 0; i < reference.origins.count; i++)
        if (reference.origins.items[i]->nullable && !set_has(fitting, reference.origins.items[i]))
            refuse(t, "a cast of an array to another type");
    const char *text = arena_format(t->arena, "cannot cast to %s", dotted(t, class->name));
    throw_if(t, LLVMBuildNot(t->builder, fits, ""), "java/lang/ClassCastException", text);
    return narrowed(t, reference, fitting);
}

/* ---- Branching ---- */

struct operand for_each_group(struct translator *t, struct operand reference,
                              const origin_set *groups, size_t count, origin_action *action,
                              void *context) {
    if (t->halted)
        return (struct operand){0};
    if (count == 1)
        return action(t, reference, context);
    arrival_list arrivals = {0};
    spend(t, 4 * reference.origins.count);
    for (size_t i = 0; i < count; i++) {
        LLVMBasicBlockRef others = NULL;
        if (i + 1 < count) {
            LLVMValueRef is_in_group = truth(t, false);
            for (size_t j = 0; j < groups[i].count; j++)
                is_in_group = either(t, is_in_group, has_origin(t, reference, groups[i].items[j]));
            LLVMBasicBlockRef chosen = append_block(t->unit, "");
            others = append_block(t->unit, "");
            LLVMBuildCondBr(t->builder, is_in_group, chosen, others);
            LLVMPositionBuilderAtEnd(t->builder, chosen);
        }
        struct operand result = action(t, narrowed(t, reference, groups[i]), context);
        arrive(t, &arrivals, &result, 1);
        if (others)
            LLVMPositionBuilderAtEnd(t->builder, others);
    }
    return meet_results(t, arrivals);
}

struct operand for_each_origin(struct translator *t, struct operand reference,
                               origin_action *action, void *context) {
    origin_set *groups = ARENA_NEW(t->arena, origin_set, reference.origins.count);
    for (size_t i = 0; i < reference.origins.count; i++)
        groups[i] = set_of(t, reference.origins.items[i]);
    return for_each_group(t, reference, groups, reference.origins.count, action, context);
}
