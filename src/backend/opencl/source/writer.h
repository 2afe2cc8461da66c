/* The steps of source_compile, and what they share.
 *
 * Each instruction becomes an assignment to a variable of its own, and each branch a goto. All
 * names are made up here, so none of the user's reaches the source. An integer lives zero-extended
 * in a uint, a ulong or, above 64 bits, a ulong2; a pointer is a ulong (see source.h). */
#pragma once

#include "backend/opencl/source/source.h"
#include "base/map.h"
#include "ir/builtins.h"
#include "ir/values.h"

typedef LIST(const char *) line_list;

struct writer {
    struct unit *unit;
    const struct prepared_kernel *kernel;
    const struct variant *variant;
    LLVMValueRef function;
    struct source_program program;

    bool votes; /* items may miss a barrier, so they all meet in one place */
    line_list declarations, body;
    struct map names;
    size_t name_count;
    bool uses_wide_integers;

    uint8_t *tables;
    uint64_t private_regions;
    bool shares_access[MAX_SLOTS]; /* some access may go to this buffer or to other memory */
};

#define TEXT(writer, ...) arena_format((writer)->unit->arena, __VA_ARGS__)
#define ADD_LINE(writer, list, ...)                                                                \
    LIST_PUSH((writer)->unit->arena, list, TEXT(writer, __VA_ARGS__))
#define STATEMENT(writer, ...) ADD_LINE(writer, (writer)->body, "    " __VA_ARGS__)

/* ---- expand.c ---- */

/* Rewrites, in simpler IR, the intrinsics and the accesses that OpenCL C has no form for. */
void expand_for_opencl(struct unit *unit);

/* ---- meeting.c ---- */

/* Replaces all the kernel's barriers with one meeting. */
weft_status merge_barriers(struct unit *unit);
bool is_meeting(const struct writer *writer, LLVMValueRef instruction);

/* ---- operands.c ---- */

/* 64 for a pointer, and 0 for what is neither that nor an integer. */
unsigned width_of(LLVMTypeRef type);
const char *variable_type(struct writer *writer, LLVMTypeRef type);
/* The type of a number in memory, or of a parameter. */
const char *stored_type(struct writer *writer, LLVMTypeRef type);
const char *operand_text(struct writer *writer, LLVMValueRef value);
const char *operand_at(struct writer *writer, LLVMValueRef user, unsigned index);
/* An integer, sign-extended through an int, a long or a ulong2. */
const char *signed_text(struct writer *writer, LLVMValueRef value);
const char *address_text(struct writer *writer, uint64_t address);
void set_name(struct writer *writer, LLVMValueRef value, const char *name);
/* The low or the high 64 bits of a constant number. */
uint64_t constant_word(struct unit *unit, LLVMValueRef constant, unsigned word);

/* ---- operations.c ---- */

/* For an instruction or a constant that computes from its operands alone. */
const char *operation_text(struct writer *writer, LLVMValueRef value);
extern const char WIDE_INTEGER_FUNCTIONS[];

/* ---- memory.c ---- */

void lay_out_tables(struct writer *writer);
void declare_private_memory(struct writer *writer, LLVMValueRef variable);
/* Declares what the body needs of a pointer parameter. */
void declare_buffer(struct writer *writer, unsigned slot);
bool slot_is_local_memory(const struct writer *writer, unsigned slot);
bool buffer_is_restricted(const struct writer *writer, unsigned slot);
/* For a load, a store, an atomic or a memset. */
void write_access(struct writer *writer, LLVMValueRef access);

/* ---- control.c ---- */

/* Fills in the writer's declarations and body. */
void write_body(struct writer *writer);

/* ---- entry.c ---- */

/* The whole source, around that body. */
line_list write_entry(struct writer *writer);
const char *geometry_text(struct writer *writer, enum builtin builtin, unsigned dimension);
