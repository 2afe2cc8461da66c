/* A copy moves its data in the types that the code around it uses, so that a struct's members stay
 * separate values, and a pointer among them can still be traced. */
#include "front/c/copies.h"

#include "base/numbers.h"
#include "ir/loops.h"

#include <llvm-c/DebugInfo.h>

enum { COPY_TARGET, COPY_SOURCE, COPY_SIZE };

enum {
    MOST_UNROLLED_PIECES = 64, /* of an array */
    LARGEST_TYPED_SIZE = 2048, /* of an element; any struct that a kernel can take is smaller */
};

struct piece {
    uint64_t offset;
    LLVMTypeRef type;
};

/* Covers every byte: what is padding in one member of a union may be data in another. */
struct layout {
    LIST(struct piece) pieces;
    uint64_t size;
};

static void fill_to(struct unit *unit, struct layout *layout, uint64_t end) {
    while (layout->size < end) {
        uint64_t size = lowest_bit(layout->size | sizeof(uint64_t));
        while (size > end - layout->size)
            size /= 2;
        LIST_PUSH(unit->arena, layout->pieces,
                  (struct piece){layout->size, integer_of_size(unit, size)});
        layout->size += size;
    }
}

static void append_pieces(struct unit *unit, struct layout *layout, LLVMTypeRef type) {
    LLVMTargetDataRef data = LLVMGetModuleDataLayout(unit->module);
    uint64_t begin = layout->size, end = begin + type_size(unit, type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
            fill_to(unit, layout, begin + LLVMOffsetOfElement(data, type, i));
            append_pieces(unit, layout, LLVMStructGetTypeAtIndex(type, i));
        }
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        while (layout->size < end)
            append_pieces(unit, layout, LLVMGetElementType(type));
    } else if (is_scalar_type(type) && LLVMSizeOfTypeInBits(data, type) == (end - begin) * 8) {
        LIST_PUSH(unit->arena, layout->pieces, (struct piece){begin, type});
        layout->size = end;
    }
    fill_to(unit, layout, end);
}

static LLVMTypeRef type_after_indexing(LLVMValueRef gep) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 2; i < (unsigned)LLVMGetNumOperands(gep); i++)
        type = LLVMGetTypeKind(type) == LLVMStructTypeKind
                   ? LLVMStructGetTypeAtIndex(
                         type, (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(gep, i)))
                   : LLVMGetElementType(type);
    return type;
}

/* Null where nothing shows it yet. */
static LLVMTypeRef pointee_type(const struct translation *translation, LLVMValueRef pointer) {
    const struct root *root = root_of_handle(translation, pointer);
    if (root)
        return without_arrays(root->element);
    if (LLVMIsAAllocaInst(pointer))
        return without_arrays(LLVMGetAllocatedType(pointer));
    return LLVMIsAGetElementPtrInst(pointer) ? without_arrays(type_after_indexing(pointer)) : NULL;
}

static LLVMTypeRef richer_type(const struct unit *unit, LLVMTypeRef a, LLVMTypeRef b) {
    if (!a || !b)
        return a ? a : b;
    if (is_scalar_type(a) != is_scalar_type(b))
        return is_scalar_type(a) ? b : a;
    return type_size(unit, a) >= type_size(unit, b) ? a : b;
}

/* The type, or else the largest thing at its start whose size divides `size`. */
static LLVMTypeRef fit_type(const struct unit *unit, LLVMTypeRef type, uint64_t size) {
    while (type) {
        uint64_t own = type_size(unit, type);
        if (own && own <= LARGEST_TYPED_SIZE && size % own == 0)
            return type;
        bool has_members = own && LLVMGetTypeKind(type) == LLVMStructTypeKind;
        type = has_members ? without_arrays(LLVMStructGetTypeAtIndex(type, 0)) : NULL;
        if (type == unit->pointer) /* says nothing about the members that follow */
            break;
    }
    return integer_of_size(unit, lowest_bit(size | sizeof(uint32_t)));
}

static LLVMValueRef repeat_byte(struct unit *unit, LLVMValueRef byte, LLVMTypeRef type) {
    if (LLVMIsNull(byte))
        return LLVMConstNull(type);
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef integer = integer_of_size(unit, type_size(unit, type));
    LLVMValueRef ones =
        LLVMBuildUDiv(builder, LLVMConstAllOnes(integer), LLVMConstInt(integer, 255, false), "");
    LLVMValueRef bits = LLVMBuildMul(builder, LLVMBuildZExt(builder, byte, integer, ""), ones, "");
    return type == unit->pointer ? bits : LLVMBuildBitCast(builder, bits, type, "");
}

/* `source` is an address or a byte. Every load comes first, so that the two may overlap. */
static void copy_pieces(struct unit *unit, const struct layout *layout, LLVMValueRef target,
                        LLVMValueRef source) {
    const struct piece *pieces = layout->pieces.items;
    LLVMValueRef *values = ARENA_NEW(unit->arena, LLVMValueRef, layout->pieces.count);
    for (size_t i = 0; i < layout->pieces.count; i++)
        values[i] = is_pointer(source)
                        ? LLVMBuildLoad2(unit->builder, pieces[i].type,
                                         advance_pointer(unit, source, pieces[i].offset), "")
                        : repeat_byte(unit, source, pieces[i].type);
    for (size_t i = 0; i < layout->pieces.count; i++)
        LLVMBuildStore(unit->builder, values[i], advance_pointer(unit, target, pieces[i].offset));
}

static void copy_in_loop(struct translation *translation, LLVMValueRef call, LLVMTypeRef element,
                         const struct layout *layout, LLVMValueRef count) {
    struct unit *unit = translation->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef target = LLVMGetOperand(call, COPY_TARGET);
    LLVMValueRef source = LLVMGetOperand(call, COPY_SOURCE);
    set_location(translation, NULL); /* or the instructions that move would take it on */
    split_block_before(unit, call);
    set_location(translation, LLVMInstructionGetDebugLoc(call));

    struct counted_loop loop = begin_counted_loop(unit, const_i64(unit, 0), count, 1);
    LLVMValueRef index = loop.counter;
    if (calls_intrinsic(call, "llvm.memmove")) {
        LLVMValueRef last = LLVMBuildSub(builder, count, const_i64(unit, 1), "");
        index = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntUGT, target, source, ""),
                                LLVMBuildSub(builder, last, index, ""), index, "");
    }
    if (is_pointer(source))
        source = LLVMBuildGEP2(builder, element, source, &index, 1, "");
    copy_pieces(unit, layout, LLVMBuildGEP2(builder, element, target, &index, 1, ""), source);
    end_counted_loop(unit, &loop);
    LLVMBuildBr(builder, LLVMGetInstructionParent(call));
}

/* Splits a size into a constant, which it returns, and a factor. */
static uint64_t factor_size(struct unit *unit, LLVMValueRef size, LLVMValueRef *factor) {
    int64_t constant;
    *factor = const_i64(unit, 1);
    if (is_constant_int(size, &constant))
        return (uint64_t)constant;
    for (unsigned i = 0; opcode_of(size) == LLVMMul && i < 2; i++) {
        *factor = LLVMGetOperand(size, 1 - i);
        if (is_constant_int(LLVMGetOperand(size, i), &constant))
            return (uint64_t)constant;
    }
    *factor = size;
    return 1;
}

static void expand_copy(struct translation *translation, LLVMValueRef call, LLVMTypeRef type) {
    struct unit *unit = translation->unit;
    LLVMPositionBuilderBefore(unit->builder, call);
    LLVMValueRef factor;
    uint64_t size = factor_size(unit, LLVMGetOperand(call, COPY_SIZE), &factor);
    LLVMTypeRef element = fit_type(unit, type, size);
    uint64_t count = size / type_size(unit, element);
    struct layout layout = {0};
    append_pieces(unit, &layout, element);

    if (!LLVMIsAConstantInt(LLVMGetOperand(call, COPY_SIZE)) ||
        (count > 1 && MIN(count, INT32_MAX) * layout.pieces.count > MOST_UNROLLED_PIECES)) {
        copy_in_loop(translation, call, element, &layout,
                     LLVMBuildMul(unit->builder, factor, const_i64(unit, (int64_t)count), ""));
    } else if (count) {
        while (layout.size < size)
            append_pieces(unit, &layout, element);
        copy_pieces(unit, &layout, LLVMGetOperand(call, COPY_TARGET),
                    LLVMGetOperand(call, COPY_SOURCE));
    }
    LLVMInstructionEraseFromParent(call);
}

bool zeroes_variable(const struct unit *unit, LLVMValueRef instruction) {
    if (!LLVMIsAMemSetInst(instruction))
        return false;
    LLVMValueRef variable = LLVMIsAAllocaInst(LLVMGetOperand(instruction, COPY_TARGET));
    int64_t size;
    return variable && LLVMIsNull(LLVMGetOperand(instruction, COPY_SOURCE)) &&
           is_constant_int(LLVMGetOperand(instruction, COPY_SIZE), &size) &&
           (uint64_t)size == type_size(unit, LLVMGetAllocatedType(variable));
}

bool expand_copies(struct translation *translation, enum copy_selection selection) {
    struct unit *unit = translation->unit;
    value_list instructions = list_instructions(unit, translation->kernel);
    bool expanded = false;
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef call = instructions.items[i];
        if (!LLVMIsAMemIntrinsic(call) || zeroes_variable(unit, call))
            continue;
        LLVMTypeRef type =
            richer_type(unit, pointee_type(translation, LLVMGetOperand(call, COPY_TARGET)),
                        pointee_type(translation, LLVMGetOperand(call, COPY_SOURCE)));
        if (selection == ALL_COPIES ||
            (type && LLVMIsAConstantInt(LLVMGetOperand(call, COPY_SIZE)))) {
            expand_copy(translation, call, type);
            expanded = true;
        }
    }
    return expanded;
}
