/* Appends the lanes that are on to a queue, packed. It needs AVX2. */
#include "backend/cpu/gang/queues.h"

#include "backend/cpu/gang/gang.h"
#include "base/numbers.h"

#include <string.h>

#define ENQUEUE_NAME "queue.append"
#define PACKINGS_NAME "queue.packings"

enum { AVX2_WORDS = 8 };

void build_enqueue(struct unit *unit, LLVMValueRef count, value_list entry) {
    LLVMTypeRef type = LLVMFunctionType(unit->void_type, NULL, 0, true);
    LIST_PUSH(unit->arena, entry, count);
    LLVMBuildCall2(unit->builder, type, declare_function(unit, ENQUEUE_NAME, type, EFFECTS_ANY),
                   entry.items, (unsigned)entry.count, "");
}

bool is_enqueue(LLVMValueRef instruction) {
    LLVMValueRef function = called_function(instruction);
    return function && strcmp(value_name(function), ENQUEUE_NAME) == 0;
}

/* For each mask of eight bits, the numbers of those that are set, a byte each. */
static LLVMValueRef packings(struct unit *unit) {
    LLVMValueRef table = LLVMGetNamedGlobal(unit->module, PACKINGS_NAME);
    if (table)
        return table;
    char rows[1 << AVX2_WORDS][AVX2_WORDS] = {0};
    for (size_t mask = 0; mask < COUNT_OF(rows); mask++)
        for (int word = 0, count = 0; word < AVX2_WORDS; word++)
            if (mask >> word & 1)
                rows[mask][count++] = (char)word;
    LLVMValueRef bytes = LLVMConstStringInContext2(unit->context, (char *)rows, sizeof rows, true);
    table = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), PACKINGS_NAME);
    LLVMSetInitializer(table, bytes);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetAlignment(table, AVX2_WORDS);
    return table;
}

/* `length` elements, of which the nth is the vector's (first + n) / repeats, or 0 past its end. */
static LLVMValueRef slice(const struct gang *gang, LLVMValueRef vector, unsigned first,
                          unsigned length, unsigned repeats) {
    int sources[MAX_PART_LANES];
    for (unsigned n = 0; n < length; n++)
        sources[n] = (int)MIN((first + n) / repeats, LLVMGetVectorSize(LLVMTypeOf(vector)));
    return build_shuffle(gang->unit, vector, LLVMConstNull(LLVMTypeOf(vector)), sources, length);
}

static LLVMValueRef bits_of(const struct gang *gang, LLVMValueRef mask) {
    LLVMTypeRef type =
        LLVMIntTypeInContext(gang->unit->context, LLVMGetVectorSize(LLVMTypeOf(mask)));
    return LLVMBuildZExt(gang->builder, LLVMBuildBitCast(gang->builder, mask, type, ""),
                         gang->unit->i64, "");
}

static LLVMValueRef count_of(const struct gang *gang, LLVMValueRef mask) {
    return build_simple_intrinsic(gang->unit, "llvm.ctpop", (LLVMValueRef[]){bits_of(gang, mask)});
}

/* For a whole register of i32. Compressing straight to memory is very slow on some processors. */
static LLVMValueRef pack(const struct gang *gang, LLVMValueRef words, LLVMValueRef mask) {
    struct unit *unit = gang->unit;
    if (gang->target->set == ISA_AVX512)
        return build_simple_intrinsic(unit, "llvm.x86.avx512.mask.compress",
                                      (LLVMValueRef[]){words, words, mask});
    LLVMTypeRef row_type = LLVMVectorType(unit->i8, AVX2_WORDS);
    LLVMValueRef row = LLVMBuildGEP2(gang->builder, row_type, packings(unit),
                                     (LLVMValueRef[]){bits_of(gang, mask)}, 1, "");
    LLVMValueRef order = LLVMBuildZExt(
        gang->builder, LLVMBuildLoad2(gang->builder, row_type, row, ""), LLVMTypeOf(words), "");
    return build_intrinsic(unit, "llvm.x86.avx2.permd", NULL, 0, (LLVMValueRef[]){words, order});
}

static void store_packed(const struct gang *gang, LLVMValueRef vector, LLVMValueRef mask,
                         LLVMValueRef column, LLVMValueRef count) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(vector));
    unsigned lane_words = (unsigned)type_size(unit, type) / 4, total = gang->lanes * lane_words;
    unsigned register_words = gang->target->register_bytes / 4;
    LLVMValueRef words = LLVMBuildBitCast(builder, vector, LLVMVectorType(unit->i32, total), "");
    LLVMValueRef address = LLVMBuildGEP2(builder, type, column, &count, 1, "");
    for (unsigned first = 0; first < total; first += register_words) {
        LLVMValueRef on = slice(gang, mask, first, register_words, lane_words);
        LLVMValueRef packed = pack(gang, slice(gang, words, first, register_words, 1), on);
        packed = slice(gang, packed, 0, MIN(total, register_words), 1);
        LLVMSetAlignment(LLVMBuildStore(builder, packed, address), 1);
        address =
            LLVMBuildGEP2(builder, unit->i32, address, (LLVMValueRef[]){count_of(gang, on)}, 1, "");
    }
}

void emit_enqueue(struct gang *gang, LLVMValueRef call) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = gang->builder;
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    LLVMValueRef counter = scalar_of(gang, LLVMGetOperand(call, last));
    LLVMValueRef count =
        LLVMBuildZExt(builder, LLVMBuildLoad2(builder, unit->i32, counter, ""), unit->i64, "");
    FOR_EACH_PART (part, gang) {
        LLVMValueRef mask = gang->mask.part[part];
        for (unsigned i = 0; i < last; i += 2) {
            /* A lane that is off may hold poison, which must not spread to the rest. */
            LLVMValueRef vector =
                LLVMBuildFreeze(builder, vector_of(gang, LLVMGetOperand(call, i + 1), part), "");
            store_packed(gang, vector, mask, scalar_of(gang, LLVMGetOperand(call, i)), count);
        }
        count = LLVMBuildAdd(builder, count, count_of(gang, mask), "");
    }
    LLVMBuildStore(builder, LLVMBuildTrunc(builder, count, unit->i32, ""), counter);
}
