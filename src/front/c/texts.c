#include "front/c/texts.h"

#include "front/c/pointers.h"

/* A shorter table is rebuilt by each item, where it may well dissolve into a few selects. The most
 * leaves ids for every other root. */
enum { FEWEST_TEXTS = 16, MOST_IDS = 3 << (ID_BITS - 2) };

struct pool {
    struct unit *unit;
    unsigned first_id;
    LIST(char) bytes;
    value_list starts;
};

static bool add_text(struct pool *pool, LLVMValueRef pointer) {
    bool is_literal = LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer) &&
                      LLVMGetLinkage(pointer) == LLVMPrivateLinkage &&
                      LLVMGetUnnamedAddress(pointer) == LLVMGlobalUnnamedAddr;
    if (!is_literal || without_arrays(LLVMGlobalGetValueType(pointer)) != pool->unit->i8)
        return false;
    LLVMValueRef contents = LLVMGetInitializer(pointer);
    size_t size = type_size(pool->unit, LLVMTypeOf(contents));
    const char *text = LLVMIsAConstantDataArray(contents) ? LLVMGetAsString(contents, &size) : NULL;
    if (!text && !LLVMIsNull(contents))
        return false;
    LIST_PUSH(pool->unit->arena, pool->starts, const_i64(pool->unit, (int64_t)pool->bytes.count));
    for (size_t i = 0; i < size; i++)
        LIST_PUSH(pool->unit->arena, pool->bytes, text ? text[i] : '\0');
    return true;
}

/* The type with each pointer as an i64. */
static LLVMTypeRef encoded_type(struct unit *unit, LLVMTypeRef type) {
    if (type == unit->pointer)
        return unit->i64;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(encoded_type(unit, LLVMGetElementType(type)),
                              LLVMGetArrayLength2(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind || holds_only_numbers(type))
        return type;
    unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *members = ARENA_NEW(unit->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = encoded_type(unit, LLVMStructGetTypeAtIndex(type, i));
    return LLVMStructTypeInContext(unit->context, members, count, LLVMIsPackedStruct(type));
}

/* Null if it holds anything but numbers and literals. */
static LLVMValueRef encode_constant(struct pool *pool, LLVMValueRef constant) {
    struct unit *unit = pool->unit;
    if (holds_only_numbers(LLVMTypeOf(constant)))
        return constant;
    LLVMTypeRef type = encoded_type(unit, LLVMTypeOf(constant));
    if (!holds_only_numbers(type))
        return NULL;
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return LLVMConstNull(type);
    if (is_pointer(constant)) {
        uint64_t id = pool->first_id + pool->starts.count;
        return add_text(pool, constant) ? LLVMConstInt(type, id << OFFSET_BITS, false) : NULL;
    }
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    LLVMValueRef *members = ARENA_NEW(unit->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        members[i] = encode_constant(pool, LLVMGetOperand(constant, i));
        if (!members[i])
            return NULL;
    }
    return LLVMIsAConstantStruct(constant)
               ? LLVMConstNamedStruct(type, members, count)
               : LLVMConstArray2(LLVMGetElementType(type), members, count);
}

LLVMValueRef encode_texts(struct translation *translation, LLVMValueRef contents,
                          struct root **texts) {
    struct unit *unit = translation->unit;
    struct pool pool = {.unit = unit, .first_id = translation->last_root_id + 1};
    contents = encode_constant(&pool, contents);
    size_t count = pool.starts.count;
    if (!contents || count < FEWEST_TEXTS || pool.first_id + count > MOST_IDS)
        return NULL;
    LIST_PUSH(unit->arena, pool.starts, const_i64(unit, (int64_t)pool.bytes.count));
    LLVMValueRef bytes =
        LLVMConstStringInContext2(unit->context, pool.bytes.items, pool.bytes.count, true);
    struct root root = root_of_type(unit, ROOT_TABLE, LLVMTypeOf(bytes));
    root.name = "";
    root.alignment = 1;
    root.address = add_table(unit, bytes, 1);
    root.further_ids = (unsigned)count - 1;
    root.starts =
        add_table(unit, LLVMConstArray2(unit->i64, pool.starts.items, count + 1), sizeof(int64_t));
    *texts = add_root(translation, root);
    return contents;
}

void build_text_lookup(struct unit *unit, const struct root *texts, LLVMValueRef id,
                       LLVMValueRef *address, LLVMValueRef *count) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef index = LLVMBuildSub(builder, id, const_i64(unit, texts->id), "");
    index = LLVMBuildSelect(builder, build_is_root(unit, texts, id), index, const_i64(unit, 0), "");
    LLVMValueRef entry = LLVMBuildGEP2(builder, unit->i64, texts->starts, &index, 1, "");
    LLVMValueRef start = LLVMBuildLoad2(builder, unit->i64, entry, "");
    LLVMValueRef end =
        LLVMBuildLoad2(builder, unit->i64, advance_pointer(unit, entry, sizeof(int64_t)), "");
    *address = build_byte_offset(unit, texts->address, start);
    *count = LLVMBuildSub(builder, end, start, "");
}
