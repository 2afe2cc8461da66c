#include "backend/cpu/local_registers.h"

#include "analysis/pointers.h"

enum { DEEPEST_PLACE = 12 };
static const char FIXED_PLACE[] = "weft.fixed";

static const int64_t LANE_OFF = INT64_MIN;

/* A load or store of any kind. A scalar one has one lane. */
struct move {
    LLVMValueRef instruction, pointer;
    LLVMValueRef stored; /* null for a load */
    LLVMValueRef mask;   /* or null */
    LLVMValueRef unmasked_result;
    LLVMTypeRef type;
    unsigned lanes;
    int64_t *elements; /* the array's element for each lane, or LANE_OFF */
};

struct array {
    struct unit *unit;
    unsigned lanes; /* elements in a register */
    LLVMTypeRef element;
    LIST(struct move) moves;
    struct map registers; /* from one more than their numbers */
};

/* ---- In the item ---- */

static bool follows_from_lane(const struct item *item, LLVMValueRef value, int depth) {
    if (LLVMIsAArgument(value))
        return argument_number(value) == item->slot_count + ITEM_LANE ||
               argument_number(value) == item->slot_count + ITEM_INDEX;
    if (!depth || !(LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
                    LLVMIsAICmpInst(value) || LLVMIsASelectInst(value)))
        return LLVMIsAConstantInt(value);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!follows_from_lane(item, LLVMGetOperand(value, i), depth - 1))
            return false;
    return true;
}

/* Gathers the accesses through the pointer. False unless all are of one type, at fixed places. */
static bool find_fixed_accesses(struct unit *unit, const struct item *item, LLVMValueRef pointer,
                                value_list *accesses) {
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_load_or_store(user) && accessed_pointer(user) == pointer) {
            LIST_PUSH(unit->arena, *accesses, user);
            if (accessed_type(user) != accessed_type(accesses->items[0]))
                return false;
            continue;
        }
        if (!LLVMIsAGetElementPtrInst(user) || !find_fixed_accesses(unit, item, user, accesses))
            return false;
        for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(user); i++)
            if (!follows_from_lane(item, LLVMGetOperand(user, i), DEEPEST_PLACE))
                return false;
    }
    return true;
}

static bool is_local_array(const struct item *item, unsigned slot) {
    return is_pointer(LLVMGetParam(item->function, slot)) &&
           bits_has(item->variant->local, parameter_at_slot(item->kernel->image, slot));
}

void mark_fixed_places(struct unit *unit, const struct item *item) {
    for (unsigned slot = 0; slot < item->slot_count; slot++) {
        value_list accesses = {0};
        if (is_local_array(item, slot) &&
            find_fixed_accesses(unit, item, LLVMGetParam(item->function, slot), &accesses))
            for (size_t a = 0; a < accesses.count; a++)
                mark_instruction(unit, accesses.items[a], FIXED_PLACE);
    }
}

bool has_fixed_place(const struct unit *unit, LLVMValueRef access) {
    return has_metadata(unit, access, FIXED_PLACE);
}

/* ---- In the gang ---- */

static bool is_vector(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static bool describe_move(LLVMValueRef user, struct move *move) {
    move->instruction = user;
    bool is_masked_store =
        calls_intrinsic(user, "llvm.masked.store") || calls_intrinsic(user, "llvm.masked.scatter");
    if (is_masked_store || LLVMIsAStoreInst(user)) {
        move->stored = LLVMGetOperand(user, 0);
        move->mask = is_masked_store ? LLVMGetOperand(user, 3) : NULL;
    } else if (calls_intrinsic(user, "llvm.masked.load") ||
               calls_intrinsic(user, "llvm.masked.gather")) {
        move->mask = LLVMGetOperand(user, 2);
        move->unmasked_result = LLVMGetOperand(user, 3);
    } else if (!LLVMIsALoadInst(user)) {
        return false;
    }
    move->pointer = LLVMGetOperand(user, move->stored != NULL);
    move->type = LLVMTypeOf(move->stored ? move->stored : user);
    move->lanes = is_vector(move->type) ? LLVMGetVectorSize(move->type) : 1;
    return true;
}

static bool lane_constant(LLVMValueRef value, unsigned lane, int64_t *constant) {
    value = LLVMIsAConstant(value) && is_vector(LLVMTypeOf(value))
                ? LLVMGetAggregateElement(value, lane)
                : value;
    return value && is_constant_int(value, constant);
}

static bool find_elements(const struct array *array, struct move *move) {
    struct address address = decompose_address(array->unit, move->pointer);
    int64_t size = (int64_t)type_size(array->unit, array->element);
    move->elements = ARENA_NEW(array->unit->arena, int64_t, move->lanes);
    for (unsigned lane = 0; lane < move->lanes; lane++) {
        int64_t constant;
        move->elements[lane] = LANE_OFF;
        if (move->mask && lane_constant(move->mask, lane, &constant) && !constant)
            continue;
        uint64_t offset = (uint64_t)address.constant;
        if (!is_vector(LLVMTypeOf(move->pointer)))
            offset += lane * (uint64_t)size;
        for (size_t t = 0; t < address.terms.count; t++) {
            if (!lane_constant(address.terms.items[t].index, lane, &constant))
                return false;
            offset += (uint64_t)constant * (uint64_t)address.terms.items[t].scale;
        }
        if ((int64_t)offset < 0) /* a mask or a check keeps this lane out */
            continue;
        if (offset % size)
            return false;
        move->elements[lane] = (int64_t)offset / size;
    }
    return true;
}

static bool find_moves(struct array *array, LLVMValueRef pointer) {
    struct unit *unit = array->unit;
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user)) {
            if (!find_moves(array, user))
                return false;
            continue;
        }
        struct move move = {0};
        if (!describe_move(user, &move) || move.pointer != pointer)
            return false;
        LLVMTypeRef element = is_vector(move.type) ? LLVMGetElementType(move.type) : move.type;
        if (!array->element)
            array->element = element;
        if (element != array->element || !find_elements(array, &move))
            return false;
        LIST_PUSH(unit->arena, array->moves, move);
    }
    return true;
}

static LLVMValueRef register_at(struct array *array, int64_t number) {
    const void *key = (const void *)(uintptr_t)(number + 1);
    LLVMValueRef variable = map_get(&array->registers, key);
    if (!variable) {
        variable = build_initialized_variable(
            array->unit, LLVMConstNull(LLVMVectorType(array->element, array->lanes)));
        map_put(array->unit->arena, &array->registers, key, variable);
    }
    return variable;
}

/* `into`, with lane sources[i] of `from` at each place i whose source is not negative. */
static LLVMValueRef overlay(struct unit *unit, LLVMValueRef into, LLVMValueRef from,
                            const int *sources) {
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(into));
    int *choices = ARENA_NEW(unit->arena, int, count);
    for (unsigned i = 0; i < count; i++)
        choices[i] = (int)(sources[i] < 0 ? i : count + i);
    return build_shuffle(unit, into, build_shuffle(unit, from, NULL, sources, count), choices,
                         count);
}

/* Moves the lanes that lie in one register, and strikes them from the move. Returns a load's
 * result so far, given as `value`. */
static LLVMValueRef move_register(struct array *array, struct move *move, int64_t number,
                                  LLVMValueRef value) {
    struct unit *unit = array->unit;
    int *places = ARENA_NEW(unit->arena, int, move->lanes);
    int *lanes = ARENA_NEW(unit->arena, int, array->lanes);
    for (unsigned place = 0; place < array->lanes; place++)
        lanes[place] = -1;
    for (unsigned lane = 0; lane < move->lanes; lane++) {
        int64_t *element = &move->elements[lane];
        places[lane] = -1;
        if (*element == LANE_OFF || *element / array->lanes != number ||
            (move->stored && lanes[*element % array->lanes] >= 0)) /* a later lane's turn follows */
            continue;
        places[lane] = (int)(*element % array->lanes);
        lanes[places[lane]] = (int)lane;
        *element = LANE_OFF;
    }
    LLVMValueRef variable = register_at(array, number);
    LLVMValueRef old = LLVMBuildLoad2(unit->builder, LLVMGetAllocatedType(variable), variable, "");
    if (!move->stored)
        return overlay(unit, value, old, places);
    LLVMValueRef stored = value;
    if (move->mask && !LLVMIsConstant(move->mask)) /* which costs less than moving the mask */
        stored = LLVMBuildSelect(unit->builder, move->mask, value,
                                 build_shuffle(unit, old, NULL, places, move->lanes), "");
    LLVMBuildStore(unit->builder, overlay(unit, old, stored, lanes), variable);
    return value;
}

static void replace_move(struct array *array, struct move *move) {
    LLVMBuilderRef builder = array->unit->builder;
    LLVMPositionBuilderBefore(builder, move->instruction);
    LLVMTypeRef type = LLVMVectorType(array->element, move->lanes);
    LLVMValueRef value =
        move->stored ? LLVMBuildBitCast(builder, move->stored, type, "") : LLVMConstNull(type);
    for (unsigned lane = 0; lane < move->lanes; lane++)
        if (move->elements[lane] != LANE_OFF)
            value = move_register(array, move, move->elements[lane] / array->lanes, value);
    if (move->stored) {
        LLVMInstructionEraseFromParent(move->instruction);
        return;
    }
    if (move->mask)
        value = LLVMBuildSelect(builder, move->mask, value, move->unmasked_result, "");
    replace_instruction(move->instruction, LLVMBuildBitCast(builder, value, move->type, ""));
}

bool keep_locals_in_registers(struct unit *unit, const struct item *item, LLVMValueRef gang,
                              unsigned lanes) {
    bool any_left = false;
    for (unsigned slot = 0; slot < item->slot_count; slot++) {
        LLVMValueRef pointer = LLVMGetParam(gang, slot);
        if (!is_local_array(item, slot))
            continue;
        struct array array = {.unit = unit, .lanes = lanes};
        if (!find_moves(&array, pointer)) {
            any_left = true;
            continue;
        }
        for (size_t m = 0; m < array.moves.count; m++) {
            struct move *move = &array.moves.items[m];
            describe_move(move->instruction, move); /* its operands may have been replaced */
            replace_move(&array, move);
        }
    }
    return any_left;
}
