/* Accesses. An address is only a number, so each access goes through the real pointer of the memory
 * that the address came from. Where that may be one of several, its region says which. */
#include "analysis/pointers.h"
#include "backend/opencl/source/writer.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { LOCAL_REGION = 1, TABLE_REGION, FIRST_PRIVATE_REGION };

enum space { GLOBAL, LOCAL, PRIVATE };
static const char *const SPACE_NAMES[] = {"global", "local", "private"};

struct memory {
    enum space space;
    const char *pointer; /* to bytes */
    const char *address; /* of the same place */
};

typedef LIST(struct memory) memory_list;

/* ---- Declaring ---- */

static void store_constant(struct unit *unit, LLVMValueRef constant, uint8_t *bytes) {
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind) {
        uint64_t words[] = {constant_word(unit, constant, 0), constant_word(unit, constant, 1)};
        memcpy(bytes, words, LLVMStoreSizeOfType(layout, type));
        return;
    }
    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(constant, i)); i++) {
        uint64_t offset = kind == LLVMStructTypeKind ? LLVMOffsetOfElement(layout, type, i)
                                                     : i * type_size(unit, LLVMTypeOf(element));
        store_constant(unit, element, bytes + offset);
    }
}

/* Moves `end` past the table, and returns where that starts. */
static uint64_t place_table(const struct unit *unit, LLVMValueRef table, uint64_t *end) {
    uint64_t start = round_up(*end, MAX(LLVMGetAlignment(table), 16));
    *end = start + type_size(unit, LLVMGlobalGetValueType(table));
    return start;
}

/* They go in a buffer, since constant memory may be as small as 64 KiB. */
void lay_out_tables(struct writer *writer) {
    struct unit *unit = writer->unit;
    LLVMValueRef first = LLVMGetFirstGlobal(unit->module);
    for (LLVMValueRef table = first; table; table = LLVMGetNextGlobal(table))
        place_table(unit, table, &writer->program.table_bytes);
    writer->tables = ARENA_NEW(unit->arena, uint8_t, writer->program.table_bytes);
    uint64_t end = 0;
    for (LLVMValueRef table = first; table; table = LLVMGetNextGlobal(table)) {
        uint64_t start = place_table(unit, table, &end);
        store_constant(unit, LLVMGetInitializer(table), writer->tables + start);
        set_name(writer, table, address_text(writer, region_start(TABLE_REGION) + start));
    }
}

void declare_private_memory(struct writer *writer, LLVMValueRef variable) {
    uint64_t size = type_size(writer->unit, LLVMGetAllocatedType(variable)) *
                    LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0));
    const char *name = operand_text(writer, variable);
    uint64_t region = FIRST_PRIVATE_REGION + writer->private_regions++;
    ADD_LINE(writer, writer->declarations,
             "    uint %s_memory[%" PRIu64 "] __attribute__((aligned(%u)));", name,
             divide_rounding_up(MAX(size, 1), 4), MAX(LLVMGetAlignment(variable), 4));
    ADD_LINE(writer, writer->declarations, "    const ulong %s = %s;", name,
             address_text(writer, region_start(region)));
}

bool slot_is_local_memory(const struct writer *writer, unsigned slot) {
    return bits_has(writer->variant->local, parameter_at_slot(writer->kernel->image, slot));
}

/* `restrict` would also let accesses move across barriers and atomics. */
bool buffer_is_restricted(const struct writer *writer, unsigned slot) {
    const struct kernel_traits *traits = &writer->kernel->traits;
    size_t parameter = parameter_at_slot(writer->kernel->image, slot);
    return !traits->has_barriers && !traits->orders_atomics && !writer->shares_access[slot] &&
           !bits_has(writer->variant->aliased, parameter) && !bits_has(traits->atomic, parameter);
}

void declare_buffer(struct writer *writer, unsigned slot) {
    const char *name = operand_text(writer, LLVMGetParam(writer->function, slot));
    if (slot_is_local_memory(writer, slot))
        ADD_LINE(writer, writer->declarations, "    %s += %s;", name,
                 address_text(writer, region_start(LOCAL_REGION)));
    else
        ADD_LINE(writer, writer->declarations, "    %s_memory += %s %% %s;", name, name,
                 address_text(writer, region_start(1)));
}

/* ---- Where an access goes ---- */

static struct memory memory_of(struct writer *writer, LLVMValueRef root) {
    if (LLVMIsAGlobalVariable(root))
        return (struct memory){GLOBAL, "tables", address_text(writer, region_start(TABLE_REGION))};
    if (LLVMIsAArgument(root) && slot_is_local_memory(writer, argument_number(root)))
        return (struct memory){LOCAL, "(local uchar *)shared",
                               address_text(writer, region_start(LOCAL_REGION))};
    const char *name = operand_text(writer, root);
    if (LLVMIsAArgument(root))
        return (struct memory){GLOBAL, TEXT(writer, "%s_memory", name), name};
    return (struct memory){PRIVATE, TEXT(writer, "(private uchar *)%s_memory", name), name};
}

/* Null is none of them, since a check comes first. */
static memory_list find_memories(struct writer *writer, LLVMValueRef pointer) {
    value_list roots = pointer_roots(writer->unit, pointer);
    memory_list memories = {0};
    for (size_t i = 0; i < roots.count; i++) {
        LLVMValueRef root = roots.items[i];
        if (LLVMIsAConstant(root) && !LLVMIsAGlobalVariable(root))
            continue;
        if (LLVMIsAArgument(root) && roots.count > 1)
            writer->shares_access[argument_number(root)] = true;
        struct memory memory = memory_of(writer, root);
        bool is_new = true;
        for (size_t k = 0; k < memories.count; k++)
            is_new &= strcmp(memories.items[k].pointer, memory.pointer) != 0;
        if (is_new)
            LIST_PUSH(writer->unit->arena, memories, memory);
    }
    return memories;
}

/* ---- Atomics ---- */

static const struct {
    const char *function;
    const char *result; /* from `old`, `value` and `expected` */
    bool is_signed;
} ATOMICS[ATOMIC_OPERATION_COUNT] = {
    [ATOMIC_LOAD] = {"or", "old", false}, /* with 0 */
    [ATOMIC_STORE] = {"xchg", "value", false},
    [ATOMIC_EXCHANGE] = {"xchg", "value", false},
    [ATOMIC_COMPARE_EXCHANGE] = {"cmpxchg", "old == expected ? value : old", false},
    [ATOMIC_ADD] = {"add", "old + value", false},
    [ATOMIC_MIN] = {"min", "min(old, value)", true},
    [ATOMIC_MAX] = {"max", "max(old, value)", true},
    [ATOMIC_UNSIGNED_MIN] = {"min", "min(old, value)", false},
    [ATOMIC_UNSIGNED_MAX] = {"max", "max(old, value)", false},
    [ATOMIC_AND] = {"and", "old & value", false},
    [ATOMIC_OR] = {"or", "old | value", false},
    [ATOMIC_XOR] = {"xor", "old ^ value", false},
};

static const char *atomic_text(struct writer *writer, LLVMValueRef call, enum space space,
                               const char *place) {
    enum atomic_operation operation = builtin_selector(call);
    bool is_long = type_size(writer->unit, LLVMTypeOf(call)) == sizeof(int64_t);
    const char *type = variable_type(writer, LLVMTypeOf(call));
    const char *result = operand_text(writer, call);
    const char *value = operation == ATOMIC_LOAD ? "0" : operand_at(writer, call, ATOMIC_VALUE);
    const char *expected = operand_at(writer, call, ATOMIC_EXPECTED);
    if (ATOMICS[operation].is_signed)
        type = is_long ? "long" : "int";
    if (LLVMTypeOf(call) == writer->unit->f32)
        writer->program.needs |= FEATURE_SUBNORMALS;
    if (space == PRIVATE)
        return TEXT(writer,
                    "{ ANY(%s) *p = (void *)(%s); %s old = *p, value = %s, expected = %s; "
                    "*p = %s; %s = old; }",
                    type, place, type, value, expected, ATOMICS[operation].result, result);

    if (is_long)
        writer->program.needs |= FEATURE_LONG_ATOMICS;
    const char *family = is_long ? "atom" : "atomic";
    if (!width_of(LLVMTypeOf(call)))
        return TEXT(writer, "ADD_ATOMICALLY(%s, %s, %s, %s_cmpxchg, %s, %s, %s)",
                    SPACE_NAMES[space], type, is_long ? "ulong" : "uint", family, place, value,
                    result);
    return TEXT(writer, "%s = %s_%s((volatile %s %s *)(%s), %s(%s)%s);", result, family,
                ATOMICS[operation].function, SPACE_NAMES[space], type, place,
                operation == ATOMIC_COMPARE_EXCHANGE ? TEXT(writer, "%s, ", expected) : "", type,
                value);
}

/* ---- Accesses ---- */

static const char *zeroing_text(struct writer *writer, LLVMValueRef call, enum space space,
                                const char *place) {
    struct address address = decompose_address(writer->unit, accessed_pointer(call));
    uint64_t size = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
    bool by_words = LLVMIsAAllocaInst(address.base) && !address.terms.count &&
                    ((uint64_t)address.constant | size) % 4 == 0;
    return TEXT(writer, "for (uint i = 0; i < %" PRIu64 "u; i++) ((%s ANY(%s) *)(%s))[i] = 0;",
                by_words ? size / 4 : size, SPACE_NAMES[space], by_words ? "uint" : "uchar", place);
}

static const char *access_text(struct writer *writer, LLVMValueRef access, struct memory memory) {
    const char *place = TEXT(writer, "%s + (%s - %s)", memory.pointer,
                             operand_text(writer, accessed_pointer(access)), memory.address);
    if (LLVMIsAMemSetInst(access))
        return zeroing_text(writer, access, memory.space, place);
    if (LLVMIsACallInst(access))
        return atomic_text(writer, access, memory.space, place);
    /* A fence promises nothing between groups. Volatile keeps what a lock guards out of the caches
     * that only one compute unit sees. */
    bool is_volatile = memory.space == GLOBAL && writer->kernel->traits.orders_atomics;
    const char *cell =
        TEXT(writer, "*(%s%s ANY(%s) *)(%s)", is_volatile ? "volatile " : "",
             SPACE_NAMES[memory.space], stored_type(writer, accessed_type(access)), place);
    return LLVMIsALoadInst(access) ? TEXT(writer, "%s = %s;", operand_text(writer, access), cell)
                                   : TEXT(writer, "%s = %s;", cell, operand_at(writer, access, 0));
}

void write_access(struct writer *writer, LLVMValueRef access) {
    LLVMValueRef pointer = accessed_pointer(access);
    memory_list memories = find_memories(writer, pointer);
    bool is_ordered =
        builtin_called(access) == BUILTIN_ATOMIC && writer->kernel->traits.orders_atomics;
    if (is_ordered && access_writes(access))
        STATEMENT(writer, "FENCE;");
    for (size_t i = 0; i < memories.count; i++) {
        const char *condition =
            i + 1 == memories.count
                ? ""
                : TEXT(writer, "if ((%s ^ %s) >> %d == 0) ", operand_text(writer, pointer),
                       memories.items[i].address, REGION_SHIFT);
        STATEMENT(writer, "%s%s%s", i ? "else " : "", condition,
                  access_text(writer, access, memories.items[i]));
    }
    if (is_ordered && access_reads(access))
        STATEMENT(writer, "FENCE;");
}
