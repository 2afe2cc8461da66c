/* The body: blocks, branches, and the ways in which an item leaves early. */
#include "analysis/pointers.h"
#include "backend/backend.h"
#include "backend/opencl/source/writer.h"

static const char *label_of(struct writer *writer, LLVMBasicBlockRef block) {
    return operand_text(writer, LLVMBasicBlockAsValue(block));
}

/* A phi has a second variable, which each predecessor sets, so that phis may swap values. */
static void set_phis(struct writer *writer, LLVMValueRef terminator) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(terminator);
    struct map seen = {0};
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
        LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
        if (map_get(&seen, successor))
            continue;
        map_put(writer->unit->arena, &seen, successor, successor);
        FOR_EACH_PHI (phi, successor)
            STATEMENT(writer, "%s_next = %s;", operand_text(writer, phi),
                      operand_text(writer, phi_value_from(phi, block)));
    }
}

static void write_terminator(struct writer *writer, LLVMValueRef terminator) {
    unsigned count = LLVMGetNumSuccessors(terminator);
    set_phis(writer, terminator);
    if (count == 2)
        STATEMENT(writer, "IF (%s) goto %s;", operand_text(writer, LLVMGetCondition(terminator)),
                  label_of(writer, LLVMGetSuccessor(terminator, 0)));
    STATEMENT(writer, "goto %s;",
              count ? label_of(writer, LLVMGetSuccessor(terminator, count - 1)) : "leave");
}

static void write_record(struct writer *writer, const char *index, const char *length) {
    STATEMENT(writer, "record(fault, site, %s, %s, %s, %s, %s);",
              geometry_text(writer, BUILTIN_GLOBAL_ID, 0),
              geometry_text(writer, BUILTIN_GLOBAL_ID, 1),
              geometry_text(writer, BUILTIN_GLOBAL_ID, 2), index, length);
}

/* Whichever ticket ends up in `shown`, anyone with another one objects. Then the items leave
 * together, and those that were waiting at a barrier report it, unless a fault came first. */
static void write_meeting(struct writer *writer, LLVMValueRef call) {
    STATEMENT(writer, "ticket = %s;", operand_at(writer, call, 0));
    STATEMENT(writer, "site = %s;", operand_at(writer, call, 1));
    ADD_LINE(writer, writer->body, "meet:");
    STATEMENT(writer, "shown = ticket;");
    STATEMENT(writer, "BARRIER;");
    STATEMENT(writer, "if (shown != ticket) objection = 1;");
    STATEMENT(writer, "BARRIER;");
    STATEMENT(writer, "if (objection | !ticket) goto part;");
}

static void write_check(struct writer *writer, LLVMValueRef call) {
    const char *index = operand_at(writer, call, CHECK_INDEX);
    const char *length = operand_at(writer, call, CHECK_LENGTH);
    STATEMENT(writer, "if (%s >= %s) { site = %u; index = %s; limit = %s; goto failed; }", index,
              length, builtin_selector(call), index, length);
}

static void write_poll(struct writer *writer) {
    if (writer->program.can_fault)
        STATEMENT(writer, "if (fault->raised) goto leave;");
}

static const char *value_text(struct writer *writer, LLVMValueRef instruction) {
    enum builtin builtin = builtin_called(instruction);
    if (builtin_has_dimension(builtin))
        return geometry_text(writer, builtin, builtin_selector(instruction));
    if (builtin == BUILTIN_PASS)
        return "pass";
    if (!LLVMIsAPHINode(instruction))
        return operation_text(writer, instruction);
    const char *next = TEXT(writer, "%s_next", operand_text(writer, instruction));
    LLVMTypeRef type = LLVMTypeOf(instruction);
    bool has_range = type == writer->unit->i32 || type == writer->unit->i64;
    return has_range ? TEXT(writer, "MERGED(%s)", next) : next;
}

static void declare_variable(struct writer *writer, LLVMValueRef instruction) {
    const char *name = operand_text(writer, instruction);
    ADD_LINE(writer, writer->declarations, "    %s %s%s;",
             variable_type(writer, LLVMTypeOf(instruction)), name,
             LLVMIsAPHINode(instruction) ? TEXT(writer, ", %s_next", name) : "");
}

static void write_instruction(struct writer *writer, LLVMValueRef instruction) {
    if (LLVMIsAAllocaInst(instruction)) {
        declare_private_memory(writer, instruction);
        return;
    }
    bool has_value = LLVMTypeOf(instruction) != writer->unit->void_type;
    if (has_value)
        declare_variable(writer, instruction);
    enum builtin builtin = builtin_called(instruction);
    if (LLVMIsATerminatorInst(instruction))
        write_terminator(writer, instruction);
    else if (accessed_pointer(instruction))
        write_access(writer, instruction);
    else if (builtin == BUILTIN_BARRIER)
        STATEMENT(writer, "BARRIER;");
    else if (is_meeting(writer, instruction))
        write_meeting(writer, instruction);
    else if (builtin == BUILTIN_CHECK)
        write_check(writer, instruction);
    else if (builtin == BUILTIN_POLL)
        write_poll(writer);
    else if (has_value) /* the rest are hints to an optimizer */
        STATEMENT(writer, "%s = %s;", operand_text(writer, instruction),
                  value_text(writer, instruction));
}

static void write_blocks(struct writer *writer) {
    FOR_EACH_BLOCK (block, writer->function) {
        ADD_LINE(writer, writer->body, "%s:", label_of(writer, block));
        FOR_EACH_INSTRUCTION (instruction, block)
            write_instruction(writer, instruction);
    }
}

static void write_group_start(struct writer *writer) {
    _Static_assert(LOCAL_ALIGNMENT == 16, "an item stores this much at a time");
    bool has_local_memory = variant_has_local_memory(writer->variant);
    if (has_local_memory)
        STATEMENT(writer,
                  "for (uint i = get_local_id(0); i < shared_bytes / 16; i += %u) shared[i] = 0;",
                  writer->program.group_items);
    if (writer->votes) {
        ADD_LINE(writer, writer->declarations, "    local volatile uint shown, objection;");
        ADD_LINE(writer, writer->declarations, "    uint ticket;");
        STATEMENT(writer, "objection = 0;");
    }
    if (has_local_memory || writer->votes)
        STATEMENT(writer, "BARRIER;");
}

void write_body(struct writer *writer) {
    if (writer->program.group_items)
        write_group_start(writer);
    else
        STATEMENT(writer, "if (x >= end.x | y >= end.y | z >= end.z) return;");
    write_blocks(writer);
    if (writer->program.can_fault) {
        ADD_LINE(writer, writer->declarations, "    int site = 0;\n    ulong index, limit;");
        ADD_LINE(writer, writer->body, "failed:");
        write_record(writer, "index", "limit");
    }
    ADD_LINE(writer, writer->body, "leave:;");
    if (writer->votes) {
        ADD_LINE(writer, writer->body, "    ticket = 0;\n    goto meet;\npart:\n    if (ticket)");
        write_record(writer, "0", "0");
    }
}
