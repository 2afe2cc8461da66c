#include "front/c/translation.h"

#include "base/error.h"
#include "base/text.h"
#include "front/c/debug_info.h"
#include "ir/builtins.h"
#include "ir/limits.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

LLVMMetadataRef current_location(const struct translation *translation) {
    return LLVMGetCurrentDebugLocation2(translation->unit->builder);
}

void set_location(struct translation *translation, LLVMMetadataRef location) {
    LLVMSetCurrentDebugLocation2(translation->unit->builder, location);
}

static LLVMMetadataRef location_or_kernel(const struct translation *translation) {
    LLVMMetadataRef location = current_location(translation);
    return location ? location : function_location(translation->unit, translation->source);
}

weft_status refuse(struct translation *translation, const char *way_out, const char *format, ...) {
    struct unit *unit = translation->unit;
    if (!translation->refusal->problem) {
        char problem[512];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(problem, sizeof problem, format, arguments);
        va_end(arguments);
        *translation->refusal = (struct refusal){
            .kernel = value_name(translation->source),
            .place = place_of(unit, location_or_kernel(translation)),
            .problem = arena_format(unit->arena, "%s", problem),
            .way_out = way_out,
        };
    }
    return refusal_status(translation);
}

weft_status refuse_function_pointer(struct translation *translation) {
    return refuse(translation, "call functions by name, choosing among them with if or switch",
                  "a kernel cannot use a function pointer");
}

weft_status refuse_address_as_number(struct translation *translation) {
    return refuse(translation, "use an index, or the difference of two pointers into one array",
                  "a kernel cannot convert between pointers and integers");
}

weft_status refuse_assembly(struct translation *translation) {
    return refuse(translation, "write it in C", "a kernel cannot contain assembly");
}

weft_status refuse_wide_integer(struct translation *translation) {
    return refuse(translation, "work on its two 64-bit halves",
                  "a kernel cannot convert a 128-bit integer to or from floating point");
}

weft_status refuse_size(struct translation *translation) {
    set_location(translation, NULL);
    return refuse(
        translation, "each call is a copy of its helper: call it from a loop, or split the kernel",
        "with its helpers inlined, the kernel has more than %d instructions", MAX_INSTRUCTIONS);
}

weft_status refusal_status(const struct translation *translation) {
    const struct refusal *refusal = translation->refusal;
    if (!refusal->problem)
        return WEFT_OK;
    return fail(WEFT_ERROR_KERNEL, "%s:%u: %s", refusal->place.file, refusal->place.line,
                refusal->problem);
}

/* The sites of one location, which the inlined copies of a helper share. */
struct site_link {
    unsigned index;
    struct site_link *next;
};

unsigned site_here(struct translation *translation, enum site_kind kind, const char *detail,
                   int32_t parameter) {
    struct arena *arena = translation->unit->arena;
    LLVMMetadataRef location = location_or_kernel(translation);
    struct site_link *first = map_get(&translation->sites_by_location, location);
    for (const struct site_link *link = first; link; link = link->next) {
        const struct site *site = &translation->sites.items[link->index];
        if (site->kind == kind && site->parameter == parameter && strcmp(site->detail, detail) == 0)
            return link->index;
    }
    struct site_link *link = ARENA_NEW(arena, struct site_link, 1);
    *link = (struct site_link){(unsigned)translation->sites.count, first};
    map_put(arena, &translation->sites_by_location, location, link);
    struct place place = place_of(translation->unit, location);
    LIST_PUSH(arena, translation->sites,
              (struct site){kind, place.file, place.function, place.line, detail, parameter});
    return link->index;
}

void build_requirement(struct translation *translation, LLVMValueRef value, enum site_kind kind,
                       const char *detail) {
    if (!LLVMIsAConstantInt(value) || LLVMIsNull(value))
        build_check_nonzero(translation->unit, site_here(translation, kind, detail, NO_PARAMETER),
                            value);
}

void build_failure(struct translation *translation, enum site_kind kind, const char *detail) {
    build_requirement(translation, const_i64(translation->unit, 0), kind, detail);
    LLVMBuildUnreachable(translation->unit->builder);
}

struct root root_of_type(const struct unit *unit, enum root_kind kind, LLVMTypeRef type) {
    LLVMTypeRef element = type_size(unit, type) ? without_arrays(type) : unit->i8;
    uint64_t count = type_size(unit, type) / type_size(unit, element);
    return (struct root){.kind = kind,
                         .element = element,
                         .parameter = NO_PARAMETER,
                         .count = const_i64(unit, (int64_t)count)};
}

struct root *add_root(struct translation *translation, struct root root) {
    struct arena *arena = translation->unit->arena;
    root.id = translation->last_root_id + 1;
    translation->last_root_id = root.id + root.further_ids;
    struct root *added = arena_copy(arena, &root, sizeof root);
    LIST_PUSH(arena, translation->roots, added);
    return added;
}

LLVMValueRef add_handle(struct translation *translation, struct root root) {
    struct unit *unit = translation->unit;
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(translation->kernel);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef handle = LLVMBuildFreeze(builder, LLVMConstNull(unit->pointer), "");
    LLVMDisposeBuilder(builder);
    map_put(unit->arena, &translation->roots_by_handle, handle, add_root(translation, root));
    return handle;
}

LLVMValueRef build_is_root(struct unit *unit, const struct root *root, LLVMValueRef id) {
    LLVMValueRef first = const_i64(unit, root->id);
    if (!root->further_ids)
        return LLVMBuildICmp(unit->builder, LLVMIntEQ, id, first, "");
    return LLVMBuildICmp(unit->builder, LLVMIntULE, LLVMBuildSub(unit->builder, id, first, ""),
                         const_i64(unit, root->further_ids), "");
}

LLVMValueRef add_table(struct unit *unit, LLVMValueRef contents, unsigned alignment) {
    LLVMValueRef table = LLVMAddGlobal(unit->module, LLVMTypeOf(contents), "table");
    LLVMSetInitializer(table, contents);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetAlignment(table, alignment);
    return table;
}

struct root *root_of_handle(const struct translation *translation, LLVMValueRef value) {
    return LLVMIsAFreezeInst(value) ? map_get(&translation->roots_by_handle, value) : NULL;
}

static const char ADDRESS_CAST_NAME[] = "<address>";

LLVMValueRef build_address_cast(struct unit *unit, LLVMValueRef pointer, LLVMTypeRef type) {
    return LLVMBuildPtrToInt(unit->builder, pointer, type, ADDRESS_CAST_NAME);
}

bool is_address_cast(LLVMValueRef value) {
    return LLVMIsAPtrToIntInst(value) && starts_with(value_name(value), ADDRESS_CAST_NAME);
}

bool is_pointer_pun(LLVMValueRef value) {
    return opcode_of(value) == LLVMIntToPtr ||
           (opcode_of(value) == LLVMPtrToInt && !is_address_cast(value));
}

bool is_scalar_type(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type) <= 128;
    case LLVMPointerTypeKind: return LLVMGetPointerAddressSpace(type) == 0;
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind: return true;
    default: return false;
    }
}

bool is_wide_integer(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > 64;
}

LLVMTypeRef without_arrays(LLVMTypeRef type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return type;
}

bool holds_only_numbers(LLVMTypeRef type) {
    type = without_arrays(type);
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return is_scalar_type(type) && LLVMGetTypeKind(type) != LLVMPointerTypeKind;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (!holds_only_numbers(LLVMStructGetTypeAtIndex(type, i)))
            return false;
    return true;
}

LLVMTypeRef integer_of_size(const struct unit *unit, uint64_t bytes) {
    return LLVMIntTypeInContext(unit->context, (unsigned)bytes * 8);
}

LLVMValueRef advance_pointer(struct unit *unit, LLVMValueRef pointer, uint64_t offset) {
    return offset ? build_byte_offset(unit, pointer, const_i64(unit, (int64_t)offset)) : pointer;
}
