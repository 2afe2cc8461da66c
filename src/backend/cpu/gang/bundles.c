/* The accesses in a block to the fields of one record form a bundle, and are done together. */
#include "backend/cpu/gang/access.h"

#include "base/numbers.h"
#include "ir/builtins.h"
#include "passes/aliasing.h"

struct bundle {
    LLVMValueRef anchor; /* at which it is done: the first load, or the last store */
    /* By distance in elements from the first member, which is at LONGEST_STEP. */
    LLVMValueRef members[2 * LONGEST_STEP];
    int low, high, anchor_place;
};

static bool has_pattern(const struct gang *gang, LLVMValueRef access,
                        const struct access_plan *plan) {
    return plan_access(gang->unit, gang->item, gang->divergence, gang->target, access).pattern ==
           plan->pattern;
}

/* Later loads move up to the first and earlier stores down to the last, but never past a check, or
 * past an access that might be to the same place. */
static struct bundle *gather_bundle(struct gang *gang, LLVMValueRef first,
                                    const struct access_plan *plan) {
    struct unit *unit = gang->unit;
    struct bundle *bundle = ARENA_NEW(unit->arena, struct bundle, 1);
    bundle->low = bundle->high = bundle->anchor_place = LONGEST_STEP;
    bundle->anchor = bundle->members[LONGEST_STEP] = first;
    bool stores = access_writes(first), is_overwritten[2 * LONGEST_STEP] = {0};
    int64_t length = plan->pattern == ACCESS_REGULAR ? plan->step : LONGEST_STEP;
    LLVMValueRef next = LLVMGetNextInstruction(first);
    for (int n = 0; next && n < FARTHEST_NEIGHBOUR; n++, next = LLVMGetNextInstruction(next)) {
        if (builtin_called(next) != NOT_A_BUILTIN)
            break;
        if (!accessed_pointer(next) || regions_differ(unit, first, next))
            continue;
        /* Another bundle's stores have moved down to this one. */
        if (!stores && access_writes(next) && map_get(&gang->bundles, next))
            break;
        int place = place_beside(unit, first, plan, next);
        if (stores ? !place || bundle->members[place] : !place && access_writes(next))
            break;
        int low = MIN(bundle->low, place), high = MAX(bundle->high, place);
        bool joins = place && access_writes(next) == stores && high - low < length &&
                     !bundle->members[place] && !is_overwritten[place] &&
                     !map_get(&gang->bundles, next) && has_pattern(gang, next, plan);
        is_overwritten[place] |= access_writes(next);
        if (!joins)
            continue;
        bundle->members[place] = next;
        bundle->low = low;
        bundle->high = high;
        map_put(unit->arena, &gang->bundles, next, bundle);
        if (stores) {
            bundle->anchor = next;
            bundle->anchor_place = place;
        }
    }
    return bundle;
}

static void move_fields(const struct gang *gang, const struct bundle *bundle,
                        const struct access *access, LLVMValueRef *fields, unsigned count) {
    int64_t back = (bundle->low - bundle->anchor_place) * access->size;
    if (access->plan->pattern == ACCESS_SCATTERED) {
        load_scattered_fields(gang, access, back, fields, count);
        return;
    }
    LLVMValueRef first_lane = build_byte_offset(gang->unit, first_lane_address(gang, access),
                                                const_i64(gang->unit, back));
    move_strided_fields(gang, access, first_lane, fields, count);
}

/* From a table that is small enough for registers, each field is better looked up. */
static void load_fields_unless_in_table(struct gang *gang, const struct bundle *bundle,
                                        const struct access *access, LLVMValueRef *fields,
                                        unsigned count) {
    struct unit *unit = gang->unit;
    const LLVMValueRef *members = bundle->members + bundle->low;
    LLVMTypeRef type = vector_type(gang, access->type);
    LLVMBasicBlockRef ways[] = {append_block(unit, "table"), append_block(unit, "records")};
    LLVMBuildCondBr(gang->builder, table_is_small(gang, access), ways[0], ways[1]);
    LLVMBasicBlockRef join = append_block(unit, "");

    LLVMPositionBuilderAtEnd(gang->builder, ways[0]);
    LLVMValueRef found[LONGEST_STEP] = {0};
    for (unsigned f = 0; f < count; f++)
        if (members[f])
            found[f] = look_up_in_small_table(
                gang, access, (bundle->low + (int)f - bundle->anchor_place) * access->size);
    LLVMBuildBr(gang->builder, join);

    LLVMPositionBuilderAtEnd(gang->builder, ways[1]);
    move_fields(gang, bundle, access, fields, count);
    LLVMBuildBr(gang->builder, join);

    LLVMPositionBuilderAtEnd(gang->builder, join);
    for (unsigned f = 0; f < count; f++) {
        if (!members[f])
            continue;
        LLVMValueRef incoming[] = {found[f], fields[f]};
        fields[f] = LLVMBuildPhi(gang->builder, type, "");
        LLVMAddIncoming(fields[f], incoming, ways, 2);
    }
}

static void move_part(struct gang *gang, const struct bundle *bundle, const struct access *access) {
    LLVMValueRef fields[LONGEST_STEP] = {0};
    const LLVMValueRef *members = bundle->members + bundle->low;
    unsigned count = (unsigned)(bundle->high - bundle->low) + 1;
    for (unsigned f = 0; access->stored && f < count; f++)
        if (members[f])
            fields[f] = LLVMBuildBitCast(
                gang->builder, vector_of(gang, LLVMGetOperand(members[f], 0), access->part),
                LLVMTypeOf(access->stored), "");
    if (access->plan->lookup == LOOKUP_TABLE && fits_windows(gang))
        load_fields_unless_in_table(gang, bundle, access, fields, count);
    else
        move_fields(gang, bundle, access, fields, count);
    for (unsigned f = 0; !access->stored && f < count; f++) {
        if (!members[f])
            continue;
        struct gang_value *value =
            access->part ? map_get(&gang->values, members[f]) : define_value(gang, members[f]);
        value->vectors.part[access->part] = LLVMBuildBitCast(
            gang->builder, fields[f], vector_type(gang, LLVMTypeOf(members[f])), "");
    }
}

/* Scattered stores gain too little: one item at a time is faster there. */
static bool may_bundle(const struct gang *gang, LLVMValueRef first,
                       const struct access_plan *plan) {
    if (plan->pattern == ACCESS_REGULAR)
        return plan->step > 1;
    return may_load_record(plan) && !is_in_registers(gang, first) && !access_writes(first);
}

bool emit_in_bundle(struct gang *gang, LLVMValueRef load_or_store, const struct access_plan *plan) {
    const struct bundle *bundle = map_get(&gang->bundles, load_or_store);
    if (!bundle && may_bundle(gang, load_or_store, plan))
        bundle = gather_bundle(gang, load_or_store, plan);
    bool is_scattered = plan->pattern != ACCESS_REGULAR;
    if (!bundle || (is_scattered && bundle->low == bundle->high))
        return false;
    remark(gang->unit, load_or_store, is_scattered ? REMARK_RECORD : REMARK_STRIDED);
    for (unsigned part = 0; bundle->anchor == load_or_store && part < gang->parts; part++) {
        struct access access = access_for_part(gang, load_or_store, plan, part);
        move_part(gang, bundle, &access);
    }
    return true;
}
