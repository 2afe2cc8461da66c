#include "front/c/members.h"

#include "analysis/pointers.h"
#include "base/numbers.h"
#include "front/c/copies.h"
#include "front/c/steps.h"
#include "front/c/variables.h"

#include <stdlib.h>

/* An access, and the bytes that it may touch if its subscripts pass their checks. */
struct member_access {
    LLVMValueRef instruction;
    struct step path;
    uint64_t end;
};

struct uses {
    LIST(struct member_access) accesses;
    value_list zeroings;
    value_list addresses; /* each before the one that it is derived from */
};

/* Fails if the pointer is used for anything but accesses to members. */
static bool collect_uses(struct unit *unit, LLVMValueRef pointer, struct step path,
                         struct uses *uses) {
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (zeroes_variable(unit, user)) {
            LIST_PUSH(unit->arena, uses->zeroings, user);
        } else if (loads_or_stores_at(user, pointer)) {
            uint64_t end = furthest_offset(&path) + type_size(unit, accessed_type(user));
            LIST_PUSH(unit->arena, uses->accesses, (struct member_access){user, path, end});
        } else {
            struct step longer = path;
            if (!extend_member_path(unit, &longer, user) || !collect_uses(unit, user, longer, uses))
                return false;
            LIST_PUSH(unit->arena, uses->addresses, user);
        }
    }
    return true;
}

static int compare_starts(const void *a, const void *b) {
    int64_t left = ((const struct member_access *)a)->path.constant;
    int64_t right = ((const struct member_access *)b)->path.constant;
    return (left > right) - (left < right);
}

static void move_accesses(struct unit *unit, LLVMValueRef variable, const struct uses *uses,
                          const struct member_access *accesses, size_t count, uint64_t end) {
    unsigned alignment = LLVMGetAlignment(variable);
    uint64_t begin = (uint64_t)accesses[0].path.constant / alignment * alignment;
    LLVMTypeRef bytes = LLVMArrayType2(unit->i8, end - begin);
    LLVMPositionBuilderBefore(unit->builder, variable);
    LLVMValueRef part =
        build_variable(unit, LLVMStructTypeInContext(unit->context, &bytes, 1, false));
    LLVMSetAlignment(part, alignment);
    name_variable(unit, part, variable_name(unit, variable));
    for (size_t i = 0; i < uses->zeroings.count; i++) {
        LLVMPositionBuilderBefore(unit->builder, uses->zeroings.items[i]);
        build_zeroing(unit, part);
    }
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef access = accesses[i].instruction;
        struct step path = accesses[i].path;
        path.constant -= (int64_t)begin;
        LLVMPositionBuilderBefore(unit->builder, access);
        LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, follow_path(unit, part, &path));
    }
}

bool separate_member_arrays(struct unit *unit, LLVMValueRef variable) {
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    struct uses uses = {0};
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind ||
        !collect_uses(unit, variable, (struct step){0}, &uses) || !uses.accesses.count)
        return false;
    struct member_access *accesses = uses.accesses.items;
    qsort(accesses, uses.accesses.count, sizeof *accesses, compare_starts);

    bool moved = false;
    for (size_t first = 0, next; first < uses.accesses.count; first = next) {
        /* Accesses that may overlap stay together. */
        uint64_t end = accesses[first].end;
        bool is_indexed = false;
        for (next = first;
             next < uses.accesses.count && (uint64_t)accesses[next].path.constant < end; next++) {
            end = MAX(end, accesses[next].end);
            is_indexed |= accesses[next].path.subscripts.count > 0;
        }
        if (is_indexed && next - first < uses.accesses.count && end <= type_size(unit, type)) {
            move_accesses(unit, variable, &uses, accesses + first, next - first, end);
            moved = true;
        }
    }
    for (size_t i = 0; i < uses.addresses.count; i++)
        if (!LLVMGetFirstUse(uses.addresses.items[i]))
            LLVMInstructionEraseFromParent(uses.addresses.items[i]);
    return moved;
}
