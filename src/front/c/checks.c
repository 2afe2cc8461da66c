#include "front/c/checks.h"

#include "analysis/pointers.h"
#include "base/error.h"
#include "base/numbers.h"
#include "front/c/pointers.h"
#include "front/c/steps.h"
#include "ir/builtins.h"
#include "ir/pieces.h"

enum { MOST_NAMES = 3 };

static const char *root_names(struct unit *unit, const struct origin *origin) {
    const char *names = "";
    for (size_t i = 0; i < origin->roots.count && origin->roots.count <= MOST_NAMES; i++) {
        const char *name = origin->roots.items[i]->name;
        if (!*name)
            return "";
        names = i ? arena_format(unit->arena, "%s or %s", names, name) : name;
    }
    return names;
}

static void check_index(struct translation *translation, const char *name, int32_t parameter,
                        LLVMValueRef index, LLVMValueRef length) {
    if (!check_always_passes(index, length)) /* or it would have a site for nothing */
        build_check(translation->unit, site_here(translation, SITE_INDEX, name, parameter), index,
                    length);
}

/* Checks the first and the last unit that `size` bytes at the pointer touch. */
static void check_extent(struct translation *translation, struct pointer pointer, uint64_t size) {
    struct unit *unit = translation->unit;
    const struct origin *origin = pointer.origin;
    const struct root *root = origin_only_root(origin);
    const char *name = root_names(unit, origin);
    int32_t parameter = root ? root->parameter : NO_PARAMETER;
    uint64_t step = origin_unit(origin), further = (origin_remainder(origin) + size - 1) / step;
    LLVMValueRef length = pointer.count;
    if (step != origin->element)
        length = LLVMBuildMul(unit->builder, length,
                              const_i64(unit, (int64_t)(origin->element / step)), "");
    check_index(translation, name, parameter, pointer.offset, length);
    if (further)
        check_index(
            translation, name, parameter,
            LLVMBuildAdd(unit->builder, pointer.offset, const_i64(unit, (int64_t)further), ""),
            length);
}

/* Recognizes p[i].member[k]: steps through arrays inside one element, whatever their subscripts.
 * Returns the address of the element, or null. */
static LLVMValueRef find_enclosing_element(const struct pointers *pointers, LLVMValueRef address,
                                           uint64_t size, struct step *path) {
    struct unit *unit = pointers->origins.translation->unit;
    while (extend_member_path(unit, path, address)) {
        address = LLVMGetOperand(address, 0);
        const struct origin *origin = origin_of(&pointers->origins, address);
        if (furthest_offset(path) + size > origin->element)
            return NULL;
        if (origin_unit(origin) == origin->element && !origin_remainder(origin))
            return path->subscripts.count ? address : NULL;
    }
    return NULL;
}

static LLVMValueRef build_member_address(struct translation *translation, struct pointer element,
                                         const struct step *path) {
    struct unit *unit = translation->unit;
    const char *name = root_names(unit, element.origin);
    if (*name)
        name = arena_format(unit->arena, "an array inside %s", name);
    check_extent(translation, element, element.origin->element);
    for (size_t i = 0; i < path->subscripts.count; i++)
        check_index(translation, name, NO_PARAMETER, path->subscripts.items[i].index,
                    const_i64(unit, (int64_t)path->subscripts.items[i].length));
    return follow_path(unit, build_address(unit, element, unit->i8), path);
}

static uint64_t bytes_of(const struct unit *unit, LLVMTypeRef type) {
    return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(unit->module), type);
}

static LLVMValueRef build_checked_address(const struct pointers *pointers, LLVMValueRef address,
                                          LLVMTypeRef type) {
    struct translation *translation = pointers->origins.translation;
    uint64_t size = bytes_of(translation->unit, type);
    struct step path = {0};
    LLVMValueRef element = find_enclosing_element(pointers, address, size, &path);
    if (element)
        return build_member_address(translation, pointer_of(pointers, element), &path);
    struct pointer pointer = pointer_of(pointers, address);
    check_extent(translation, pointer, size);
    return build_address(translation->unit, pointer, type);
}

/* Returns whether the write can go ahead at all. */
static bool check_writable(struct translation *translation, struct pointer pointer) {
    struct unit *unit = translation->unit;
    const struct origin *origin = pointer.origin;
    size_t tables = 0;
    for (size_t i = 0; i < origin->roots.count; i++) {
        const struct root *root = origin->roots.items[i];
        if (root->kind != ROOT_TABLE)
            continue;
        tables++;
        const char *detail =
            *root->name ? arena_format(unit->arena, "a write to the constant %s", root->name)
                        : "a write to a constant";
        build_requirement(translation,
                          LLVMBuildNot(unit->builder, build_is_root(unit, root, pointer.id), ""),
                          SITE_FAILURE, detail);
    }
    if (tables == origin->roots.count && origin->may_be_null) /* it was none of them */
        build_requirement(translation, const_i64(unit, 0), SITE_NULL, "");
    return tables < origin->roots.count;
}

static uint64_t known_alignment(const struct origin *origin) {
    uint64_t bits = origin->stride | (uint64_t)origin->rest;
    for (size_t i = 0; i < origin->roots.count; i++)
        bits |= origin->roots.items[i]->alignment;
    return lowest_bit(bits);
}

/* Bit-fields and packed structs have sizes that kernel IR does not move in one. */
static LLVMValueRef finish_access(struct unit *unit, LLVMValueRef access, uint64_t alignment) {
    LLVMSetAlignment(access,
                     (unsigned)lowest_bit(alignment | type_size(unit, accessed_type(access))));
    return split_access(unit, access, LARGEST_ACCESS);
}

/* A root's address cannot be tested in the kernel, so the launch must supply an aligned one. */
static void check_atomic_alignment(struct translation *translation, struct pointer pointer,
                                   uint64_t size) {
    struct unit *unit = translation->unit;
    const struct origin *origin = pointer.origin;
    for (size_t i = 0; i < origin->roots.count; i++) {
        struct parameter *parameter =
            &translation->parameters.items[origin->roots.items[i]->parameter];
        parameter->alignment = MAX(parameter->alignment, (uint32_t)size);
    }
    if ((origin->stride | (uint64_t)origin->rest) % size == 0)
        return;
    LLVMValueRef bytes = build_byte_count(unit, pointer);
    LLVMValueRef excess =
        LLVMBuildAnd(unit->builder, bytes, const_i64(unit, (int64_t)size - 1), "");
    build_requirement(translation, LLVMBuildIsNull(unit->builder, excess, ""), SITE_ALIGNMENT,
                      root_names(unit, origin));
}

/* A pointer among a struct's members may be copied along with them, as long as it is the host's. */
static weft_status refuse_shared_pointer(const struct pointers *pointers,
                                         LLVMValueRef instruction) {
    const struct origins *origins = &pointers->origins;
    bool is_store = LLVMIsAStoreInst(instruction), is_refused = false;
    if (is_store && is_pointer(LLVMGetOperand(instruction, 0)))
        is_refused = origin_of(origins, LLVMGetOperand(instruction, 0))->roots.count &&
                     origin_may_be_shared(origin_of(origins, accessed_pointer(instruction)));
    if (LLVMIsAPHINode(instruction) || LLVMIsASelectInst(instruction) ||
        is_pointer_pun(instruction))
        return WEFT_OK;
    for (int i = is_store; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        is_refused |= is_pointer(operand) && origin_of(origins, operand)->may_be_foreign;
    }
    if (!is_refused)
        return WEFT_OK;
    return refuse(
        origins->translation,
        "store an index instead; pass a struct that holds a WEFT_SPAN by value",
        "a kernel cannot keep a pointer in a buffer or in local memory, or use one from there");
}

static weft_status refuse_misplaced(struct translation *translation, LLVMValueRef access,
                                    const struct origin *origin) {
    bool is_table = origin_has_kind(origin, ROOT_TABLE);
    if (LLVMIsACallInst(access) && (is_table || origin_has_kind(origin, ROOT_PRIVATE)))
        return refuse(translation,
                      "use plain C for an item's own variables, or declare the variable WEFT_LOCAL "
                      "to share it in the group",
                      "an atomic must work on a buffer or on local memory");
    return WEFT_OK;
}

/* Returns the value that was read, if any. */
static LLVMValueRef rebuild_access(struct pointers *pointers, LLVMValueRef access,
                                   LLVMTypeRef type) {
    struct translation *translation = pointers->origins.translation;
    struct unit *unit = translation->unit;
    struct pointer pointer = pointer_of(pointers, accessed_pointer(access));
    if (!pointer.origin->roots.count) {
        build_requirement(translation, const_i64(unit, 0), SITE_NULL, "");
        return LLVMConstNull(type);
    }
    if (LLVMIsAStoreInst(access) && !check_writable(translation, pointer))
        return NULL;
    if (pointer.origin->may_be_null) /* or its count of 0 would be what is reported */
        build_requirement(translation, pointer.id, SITE_NULL, "a pointer");
    LLVMValueRef address = build_checked_address(pointers, accessed_pointer(access), type);
    uint64_t alignment = known_alignment(pointer.origin);
    if (LLVMIsALoadInst(access))
        return finish_access(unit, LLVMBuildLoad2(unit->builder, type, address, ""), alignment);
    if (LLVMIsAStoreInst(access)) {
        LLVMValueRef value = LLVMGetOperand(access, 0);
        value = is_pointer(value) ? encode_pointer(pointers, value) : value;
        finish_access(unit, LLVMBuildStore(unit->builder, value, address), alignment);
        return NULL;
    }
    check_atomic_alignment(translation, pointer, type_size(unit, type));
    return build_atomic(unit, builtin_selector(access), address,
                        LLVMGetOperand(access, ATOMIC_VALUE),
                        LLVMGetOperand(access, ATOMIC_EXPECTED));
}

static weft_status check_access(struct pointers *pointers, LLVMValueRef access) {
    struct translation *translation = pointers->origins.translation;
    struct unit *unit = translation->unit;
    TRY(refuse_misplaced(translation, access,
                         origin_of(&pointers->origins, accessed_pointer(access))));
    LLVMTypeRef type = accessed_type(access);
    LLVMValueRef value = rebuild_access(pointers, access, type == unit->pointer ? unit->i64 : type);
    if (is_pointer(access))
        decode_pointer(pointers, access, value);
    else if (!LLVMIsAStoreInst(access))
        LLVMReplaceAllUsesWith(access, value);
    return WEFT_OK;
}

static bool subtracts_pointers(LLVMValueRef value) {
    if (opcode_of(value) != LLVMSub)
        return false;
    return is_address_cast(LLVMGetOperand(value, 0)) && is_address_cast(LLVMGetOperand(value, 1)) &&
           LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 64;
}

/* Sets `replaced` if the instruction has no more purpose. */
static weft_status rewrite(struct pointers *pointers, LLVMValueRef instruction, bool *replaced) {
    struct translation *translation = pointers->origins.translation;
    *replaced = true;
    TRY(refuse_shared_pointer(pointers, instruction));
    if (accessed_pointer(instruction) && !LLVMIsAMemSetInst(instruction))
        return check_access(pointers, instruction);
    if (subtracts_pointers(instruction))
        return subtract_pointers(pointers, instruction);
    if (is_pointer_pun(instruction)) {
        LLVMValueRef operand = LLVMGetOperand(instruction, 0);
        if (is_pointer(instruction))
            decode_pointer(pointers, instruction, operand);
        else
            LLVMReplaceAllUsesWith(instruction, encode_pointer(pointers, operand));
    } else if (is_address_cast(instruction)) {
        FOR_EACH_USE (use, instruction)
            if (!subtracts_pointers(LLVMGetUser(use)))
                return refuse_address_as_number(translation);
    } else if (LLVMIsAICmpInst(instruction) && is_pointer(LLVMGetOperand(instruction, 0))) {
        LLVMReplaceAllUsesWith(instruction, compare_pointers(pointers, instruction));
    } else if (is_pointer(instruction)) {
        trace_pointer(pointers, instruction);
        *replaced = !LLVMIsAAllocaInst(instruction);
    } else {
        *replaced = false;
    }
    return WEFT_OK;
}

weft_status check_accesses(struct translation *translation) {
    struct unit *unit = translation->unit;
    struct pointers pointers = {.origins = find_origins(translation)};
    value_list instructions = pointers.origins.instructions, obsolete = {0};
    for (size_t i = 0; i < instructions.count; i++) {
        bool replaced;
        LLVMPositionBuilderBefore(unit->builder, instructions.items[i]);
        TRY(rewrite(&pointers, instructions.items[i], &replaced));
        if (replaced)
            LIST_PUSH(unit->arena, obsolete, instructions.items[i]);
    }
    complete_encoded_phis(&pointers);
    for (size_t i = 0; i < obsolete.count; i++)
        if (LLVMIsAPHINode(obsolete.items[i]))
            complete_traced_phi(&pointers, obsolete.items[i]);
    for (size_t i = 0; i < obsolete.count; i++) {
        LLVMValueRef instruction = obsolete.items[i];
        if (LLVMGetFirstUse(instruction))
            LLVMReplaceAllUsesWith(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
        LLVMInstructionEraseFromParent(instruction);
    }
    return WEFT_OK;
}
