/* The forms that values take in a gang, and the arithmetic of masks. */
#include "backend/cpu/gang/gang.h"
#include "base/numbers.h"

bool has_scalar(const struct gang *gang, LLVMValueRef value) {
    return is_uniform(gang->divergence, value) || shape_of(gang->divergence, value).exact_bits;
}

bool has_vectors(const struct gang *gang, LLVMValueRef value) {
    struct shape shape = shape_of(gang->divergence, value);
    return shape.kind == SHAPE_VARYING ||
           (shape.kind == SHAPE_LINEAR &&
            shape.exact_bits < LLVMGetIntTypeWidth(LLVMTypeOf(value)));
}

struct gang_value *define_value(struct gang *gang, LLVMValueRef value) {
    struct gang_value *defined = ARENA_NEW(gang->unit->arena, struct gang_value, 1);
    map_put(gang->unit->arena, &gang->values, value, defined);
    return defined;
}

LLVMValueRef scalar_of(const struct gang *gang, LLVMValueRef value) {
    const struct gang_value *defined = map_get(&gang->values, value);
    return defined ? defined->scalar : value;
}

LLVMValueRef vector_of(const struct gang *gang, LLVMValueRef value, unsigned part) {
    if (has_vectors(gang, value))
        return ((struct gang_value *)map_get(&gang->values, value))->vectors.part[part];
    LLVMValueRef first = splat(gang, scalar_of(gang, value));
    int64_t stride = shape_of(gang->divergence, value).stride;
    if (!stride)
        return first;
    return LLVMBuildAdd(gang->builder, first,
                        lane_sequence(gang, LLVMTypeOf(value), stride * part * gang->lanes, stride),
                        "");
}

struct vectors vectors_of(const struct gang *gang, LLVMValueRef value) {
    struct vectors vectors = {0};
    FOR_EACH_PART (part, gang)
        vectors.part[part] = vector_of(gang, value, part);
    return vectors;
}

LLVMValueRef join_vectors(struct unit *unit, const LLVMValueRef *vectors, unsigned count) {
    if (count == 1 || !vectors[0])
        return vectors[0];
    LLVMValueRef first = join_vectors(unit, vectors, count / 2);
    unsigned length = 2 * LLVMGetVectorSize(LLVMTypeOf(first));
    int *sources = ARENA_NEW(unit->arena, int, length);
    for (unsigned i = 0; i < length; i++)
        sources[i] = (int)i;
    return build_shuffle(unit, first, join_vectors(unit, vectors + count / 2, count / 2), sources,
                         length);
}

static bool is_pair(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

LLVMTypeRef vector_type(const struct gang *gang, LLVMTypeRef type) {
    if (!is_pair(type))
        return LLVMVectorType(type, gang->lanes);
    LLVMTypeRef members[] = {vector_type(gang, LLVMStructGetTypeAtIndex(type, 0)),
                             vector_type(gang, LLVMStructGetTypeAtIndex(type, 1))};
    return LLVMStructTypeInContext(gang->unit->context, members, 2, false);
}

LLVMValueRef splat(const struct gang *gang, LLVMValueRef scalar) {
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef result = LLVMGetPoison(vector_type(gang, LLVMTypeOf(scalar)));
    if (is_pair(LLVMTypeOf(scalar))) {
        for (unsigned m = 0; m < 2; m++)
            result = LLVMBuildInsertValue(
                builder, result, splat(gang, LLVMBuildExtractValue(builder, scalar, m, "")), m, "");
        return result;
    }
    LLVMValueRef first =
        LLVMBuildInsertElement(builder, result, scalar, const_i32(gang->unit, 0), "");
    return LLVMBuildShuffleVector(builder, first, result,
                                  lane_sequence(gang, gang->unit->i32, 0, 0), "");
}

LLVMValueRef splat_real(const struct gang *gang, LLVMValueRef like, double value) {
    return splat(gang, LLVMConstReal(LLVMGetElementType(LLVMTypeOf(like)), value));
}

LLVMValueRef lane_sequence(const struct gang *gang, LLVMTypeRef type, int64_t first, int64_t step) {
    LLVMValueRef lanes[MAX_PART_LANES];
    for (unsigned lane = 0; lane < gang->lanes; lane++)
        lanes[lane] = const_int(type, first + step * lane);
    return LLVMConstVector(lanes, gang->lanes);
}

LLVMValueRef blend(const struct gang *gang, LLVMValueRef mask, LLVMValueRef on, LLVMValueRef off) {
    LLVMBuilderRef builder = gang->builder;
    if (mask_is_full(mask))
        return on;
    if (!is_pair(LLVMTypeOf(on)))
        return LLVMBuildSelect(builder, mask, on, off, "");
    LLVMValueRef result = on;
    for (unsigned m = 0; m < 2; m++) {
        LLVMValueRef member = blend(gang, mask, LLVMBuildExtractValue(builder, on, m, ""),
                                    LLVMBuildExtractValue(builder, off, m, ""));
        result = LLVMBuildInsertValue(builder, result, member, m, "");
    }
    return result;
}

bool mask_is_full(LLVMValueRef mask) {
    return mask == LLVMConstAllOnes(LLVMTypeOf(mask));
}

LLVMValueRef mask_and(const struct gang *gang, LLVMValueRef mask, LLVMValueRef condition) {
    return blend(gang, mask, condition, LLVMConstNull(LLVMTypeOf(mask)));
}

static LLVMValueRef part_bits(const struct gang *gang, LLVMValueRef mask) {
    return LLVMBuildBitCast(gang->builder, mask,
                            LLVMIntTypeInContext(gang->unit->context, gang->lanes), "");
}

LLVMValueRef any_in_part(const struct gang *gang, LLVMValueRef mask) {
    return LLVMBuildIsNotNull(gang->builder, part_bits(gang, mask), "");
}

LLVMValueRef any_lane(const struct gang *gang, struct vectors mask) {
    for (unsigned half = gang->parts / 2; half; half /= 2)
        for (unsigned part = 0; part < half; part++)
            mask.part[part] =
                LLVMBuildOr(gang->builder, mask.part[part], mask.part[part + half], "");
    return any_in_part(gang, mask.part[0]);
}

LLVMValueRef mask_bits(const struct gang *gang, struct vectors mask) {
    LLVMTypeRef type =
        LLVMIntTypeInContext(gang->unit->context, MAX(64, gang->lanes * gang->parts));
    LLVMValueRef all = const_int(type, 0);
    FOR_EACH_PART (part, gang) {
        LLVMValueRef bits =
            LLVMBuildZExt(gang->builder, part_bits(gang, mask.part[part]), type, "");
        bits = LLVMBuildShl(gang->builder, bits, const_int(type, part * gang->lanes), "");
        all = LLVMBuildOr(gang->builder, all, bits, "");
    }
    return all;
}

LLVMValueRef lowest_lane(const struct gang *gang, LLVMValueRef bits) {
    LLVMValueRef lane = build_simple_intrinsic(
        gang->unit, "llvm.cttz", (LLVMValueRef[]){bits, const_int(gang->unit->i1, true)});
    return LLVMBuildTruncOrBitCast(gang->builder, lane, gang->unit->i64, "");
}

LLVMValueRef first_lanes(struct unit *unit, unsigned length, LLVMValueRef count) {
    LLVMTypeRef overloads[] = {LLVMVectorType(unit->i1, length), LLVMTypeOf(count)};
    return build_intrinsic(unit, "llvm.get.active.lane.mask", overloads, 2,
                           (LLVMValueRef[]){LLVMConstNull(LLVMTypeOf(count)), count});
}

LLVMValueRef load_variable(const struct gang *gang, LLVMValueRef variable) {
    return LLVMBuildLoad2(gang->builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef begin_helper(struct unit *unit, const char *name, LLVMTypeRef type,
                          enum memory_effects effects) {
    LLVMValueRef function = declare_function(unit, name, type, effects);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_function_attribute(function, "noinline");
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, function, ""));
    return function;
}

void spill(const struct gang *gang, enum spill_slot slot, struct vectors vectors) {
    FOR_EACH_PART (part, gang) {
        LLVMValueRef vector = vectors.part[part];
        LLVMValueRef place = spilled_lane(gang, slot, LLVMGetElementType(LLVMTypeOf(vector)),
                                          const_i64(gang->unit, part * gang->lanes));
        LLVMSetAlignment(LLVMBuildStore(gang->builder, vector, place), 1);
    }
}

LLVMValueRef spilled_lane(const struct gang *gang, enum spill_slot slot, LLVMTypeRef type,
                          LLVMValueRef lane) {
    return LLVMBuildGEP2(gang->builder, type, gang->spills[slot], &lane, 1, "");
}
