/* What surrounds the body: definitions, the entry's parameters, and the item's position. */
#include "backend/backend.h"
#include "backend/opencl/source/writer.h"
#include "base/numbers.h"

/* The host chooses among these by what it knows of the driver:
 *
 *   WEFT_PTX            NVIDIA's mem_fence orders only within a group.
 *   WEFT_GATHER_WARPS   Left to gather a warp by itself, NVIDIA's compiler may do so ahead of the
 *                       store that frees a lock for which the rest of the warp is spinning.
 *   WEFT_HIDE_BRANCHES  PoCL overflows its stack on barriers beside a loop with two entries, which
 *                       its own optimizer makes when it can foresee a branch. The zero that hides
 *                       one is volatile.
 *   WEFT_HIDE_RANGES    PoCL may follow the ranges of integers around a loop for minutes. */
static const char DEFINITIONS[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#ifdef WEFT_PTX\n"
    "#define FENCE __asm__ volatile(\"membar.gl;\" ::: \"memory\")\n"
    "#else\n"
    "#define FENCE mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)\n"
    "#endif\n"
    "#ifdef WEFT_GATHER_WARPS\n"
    "#define GATHER __asm__ volatile(\"bar.warp.sync -1;\" ::: \"memory\")\n"
    "#else\n"
    "#define GATHER\n"
    "#endif\n"
    "#ifdef WEFT_HIDE_BRANCHES\n"
    "#define IF(condition) if ((condition) != fault->unused)\n"
    "#else\n"
    "#define IF if\n"
    "#endif\n"
    "#ifdef WEFT_HIDE_RANGES\n"
    "#define MERGED(integer) integer + as_ulong((uint2)(size.w, origin.w))\n"
    "#else\n"
    "#define MERGED(integer) integer\n"
    "#endif\n"
    "#define BARRIER GATHER; barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)\n"
    "#define ANY(T) any_##T\n"
    "#define MAY_ALIAS(T) typedef T __attribute__((may_alias)) any_##T;\n"
    "MAY_ALIAS(uchar) MAY_ALIAS(ushort) MAY_ALIAS(uint) MAY_ALIAS(ulong) MAY_ALIAS(uint4)\n"
    "MAY_ALIAS(int) MAY_ALIAS(long) MAY_ALIAS(float)\n"
    "#define PAIR(T) typedef struct { T value; uint flag; } T##_pair;\n"
    "PAIR(uint) PAIR(ulong) PAIR(ulong2)\n"
    "#define ADD_ATOMICALLY(space, T, U, exchange, place, value, old) { \\\n"
    "    volatile space U *p = (volatile space U *)(place); \\\n"
    "    U seen = *p, expected; \\\n"
    "    do { \\\n"
    "        expected = seen; \\\n"
    "        seen = exchange(p, expected, as_##U(as_##T(expected) + value)); \\\n"
    "    } while (seen != expected); \\\n"
    "    old = as_##T(seen); \\\n"
    "}\n"
    "typedef struct { int raised, site, x, y, z, unused; ulong index, limit; } fault_record;";

static const char RECORD[] =
    "void record(volatile global fault_record *fault, int site, int x, int y, int z, ulong index,\n"
    "            ulong limit) {\n"
    "    if (atomic_xchg(&fault->raised, 1))\n"
    "        return;\n"
    "    fault->site = site; fault->x = x; fault->y = y; fault->z = z;\n"
    "    fault->index = index; fault->limit = limit;\n"
    "}";

_Static_assert(offsetof(struct fault, index) == 24 && sizeof(struct fault) == 40,
               "fault_record has the layout of struct fault");

static const char DOUBLES[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nMAY_ALIAS(double)";
static const char LONG_ATOMICS[] =
    "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable";

/* In the order of enum source_parameter. */
static const char FIXED_PARAMETERS[] =
    "volatile global fault_record *fault, global uchar *restrict tables,\n"
    "    local any_uint4 *shared, uint shared_bytes, uint pass,\n"
    "    uint4 size, uint4 origin, uint4 begin, uint4 end";

const char *geometry_text(struct writer *writer, enum builtin builtin, unsigned dimension) {
    char axis = "xyz"[dimension];
    unsigned extent = group_extent(writer->variant, dimension);
    bool is_group = writer->program.group_items;
    switch (builtin) {
    case BUILTIN_GLOBAL_ID: return TEXT(writer, "origin.%c + %c", axis, axis);
    case BUILTIN_GLOBAL_SIZE: return TEXT(writer, "size.%c", axis);
    case BUILTIN_LOCAL_ID:
        return is_group ? TEXT(writer, "local_%c", axis) : TEXT(writer, "%c %% %uu", axis, extent);
    case BUILTIN_LOCAL_SIZE: return TEXT(writer, "%uu", extent);
    case BUILTIN_GROUP_ID:
        return is_group ? TEXT(writer, "group_%c", axis) : TEXT(writer, "%c / %uu", axis, extent);
    default: return TEXT(writer, "size.%c / %uu", axis, extent);
    }
}

/* x, y and z are the item's distance from the origin. As unsigned they cannot wrap, even beyond
 * the box. */
static void declare_position(struct writer *writer) {
    for (unsigned d = 0, stride = 1; d < 3; stride *= group_extent(writer->variant, d++)) {
        char axis = "xyz"[d];
        unsigned extent = group_extent(writer->variant, d);
        if (!writer->program.group_items) {
            ADD_LINE(writer, writer->declarations, "    uint %c = begin.%c + get_global_id(%u);",
                     axis, axis, d);
            continue;
        }
        ADD_LINE(writer, writer->declarations,
                 "    uint local_%c = (uint)get_local_id(0) / %uu %% %uu;", axis, stride, extent);
        ADD_LINE(writer, writer->declarations,
                 "    uint group_%c = begin.%c / %uu + get_group_id(%u);", axis, axis, extent, d);
        ADD_LINE(writer, writer->declarations, "    uint %c = group_%c * %uu + local_%c;", axis,
                 axis, extent, axis);
    }
}

/* Returns the parameters that pass the slot, each after a comma. */
static const char *declare_slot(struct writer *writer, unsigned slot) {
    LLVMValueRef argument = LLVMGetParam(writer->function, slot);
    if (!LLVMGetFirstUse(argument))
        return "";
    const char *name = operand_text(writer, argument);
    LLVMTypeRef type = LLVMTypeOf(argument);
    writer->program.slots[slot] = (uint8_t)type_size(writer->unit, type);
    if (is_pointer(argument))
        declare_buffer(writer, slot);
    if (is_pointer(argument) && !slot_is_local_memory(writer, slot)) {
        writer->program.slots[slot] = SLOT_BUFFER;
        return TEXT(writer, ",\n    global uchar *%s%s_memory, ulong %s",
                    buffer_is_restricted(writer, slot) ? "restrict " : "", name, name);
    }
    if (is_pointer(argument))
        return TEXT(writer, ",\n    ulong %s", name);
    ADD_LINE(writer, writer->declarations, "    %s %s = %s_given;", variable_type(writer, type),
             name, name);
    return TEXT(writer, ",\n    %s %s_given", stored_type(writer, type), name);
}

static void add_lines(struct writer *writer, line_list *lines, line_list more) {
    for (size_t i = 0; i < more.count; i++)
        LIST_PUSH(writer->unit->arena, *lines, more.items[i]);
}

line_list write_entry(struct writer *writer) {
    const struct source_program *program = &writer->program;
    const char *parameters = FIXED_PARAMETERS;
    for (unsigned slot = 0; slot < LLVMCountParams(writer->function); slot++)
        parameters = TEXT(writer, "%s%s", parameters, declare_slot(writer, slot));
    declare_position(writer);

    const char *definitions[] = {
        DEFINITIONS,
        program->needs & FEATURE_DOUBLES ? DOUBLES : NULL,
        program->needs & FEATURE_LONG_ATOMICS ? LONG_ATOMICS : NULL,
        program->can_fault ? RECORD : NULL,
        writer->uses_wide_integers ? WIDE_INTEGER_FUNCTIONS : NULL,
    };
    line_list lines = {0};
    for (size_t i = 0; i < COUNT_OF(definitions); i++)
        if (definitions[i])
            LIST_PUSH(writer->unit->arena, lines, definitions[i]);
    if (program->group_items)
        ADD_LINE(writer, lines, "__attribute__((reqd_work_group_size(%u, 1, 1)))",
                 program->group_items);
    ADD_LINE(writer, lines, "kernel void " SOURCE_ENTRY_NAME "(%s) {", parameters);
    add_lines(writer, &lines, writer->declarations);
    add_lines(writer, &lines, writer->body);
    ADD_LINE(writer, lines, "}");
    return lines;
}
