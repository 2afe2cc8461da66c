/* What the steps of one kernel's translation share. translate.c gives their order. */
#pragma once

#include "base/map.h"
#include "front/c/translate.h"
#include "ir/image.h"
#include "ir/values.h"

enum { LARGEST_ALIGNMENT = 16 };

enum root_kind { ROOT_BUFFER, ROOT_LOCAL, ROOT_TABLE, ROOT_PRIVATE };

/* An array that pointers lead into. Until the checks are in, code reaches it through a handle: its
 * alloca, or else an instruction that stands for it and that LLVM cannot fold into a constant. */
struct root {
    enum root_kind kind;
    const char *name;
    LLVMTypeRef element;
    uint64_t alignment;
    int32_t parameter;
    LLVMValueRef address, count;
    unsigned id; /* from 1 */

    /* See texts.h. A table of strings has `texts`, a root that has the other two. */
    struct root *texts;
    unsigned further_ids;
    LLVMValueRef starts;
};

struct translation {
    struct unit *unit; /* its module is the kernel's own */
    LLVMValueRef source, kernel;
    LIST(struct argument) arguments;
    LIST(struct parameter) parameters;
    LIST(struct site) sites;
    LIST(struct root *) roots;
    unsigned last_root_id;
    struct map roots_by_handle;
    struct map handles_by_global;
    struct map sites_by_location;
    /* See printf.h. These are null until the kernel prints. */
    LIST(const char *) formats;
    LLVMValueRef log, phase; /* a handle, and a variable */
    uint32_t log_parameter;
    enum line_keeping lines;
    struct refusal *refusal;
};

/* The builder's debug location says which source construct is being translated. */
LLVMMetadataRef current_location(const struct translation *translation);
void set_location(struct translation *translation, LLVMMetadataRef location);

/* Refuses the current construct, unless an earlier one was. Returns a failure. */
weft_status refuse(struct translation *translation, const char *way_out, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
weft_status refuse_function_pointer(struct translation *translation);
weft_status refuse_address_as_number(struct translation *translation);
weft_status refuse_assembly(struct translation *translation);
weft_status refuse_wide_integer(struct translation *translation);
weft_status refuse_size(struct translation *translation);
/* A failure if anything was refused. It lets code that yields values refuse and carry on. */
weft_status refusal_status(const struct translation *translation);

/* The site of the current construct. */
unsigned site_here(struct translation *translation, enum site_kind kind, const char *detail,
                   int32_t parameter);
/* Faults unless the integer is other than 0. */
void build_requirement(struct translation *translation, LLVMValueRef value, enum site_kind kind,
                       const char *detail);
/* Faults, and ends the block. */
void build_failure(struct translation *translation, enum site_kind kind, const char *detail);

/* The start of a root for a variable of this type. */
struct root root_of_type(const struct unit *unit, enum root_kind kind, LLVMTypeRef type);
/* Gives the root its id. */
struct root *add_root(struct translation *translation, struct root root);
/* Adds a root that is no alloca, and returns its handle. */
LLVMValueRef add_handle(struct translation *translation, struct root root);
/* Inserts a test of whether the i64 is an id of the root. */
LLVMValueRef build_is_root(struct unit *unit, const struct root *root, LLVMValueRef id);
/* A constant global of the kernel's module. */
LLVMValueRef add_table(struct unit *unit, LLVMValueRef contents, unsigned alignment);
/* Null unless the value came from add_handle. */
struct root *root_of_handle(const struct translation *translation, LLVMValueRef value);

/* The source's own conversion of a pointer to an integer, which only a subtraction may use. */
LLVMValueRef build_address_cast(struct unit *unit, LLVMValueRef pointer, LLVMTypeRef type);
bool is_address_cast(LLVMValueRef value);
/* Any other conversion, either way, moves the bits of a union that has a pointer among its members.
 */
bool is_pointer_pun(LLVMValueRef value);

/* An integer of at most 128 bits, a float, a double or a pointer. */
bool is_scalar_type(LLVMTypeRef type);
/* Of more than 64 bits. */
bool is_wide_integer(LLVMValueRef value);
LLVMTypeRef without_arrays(LLVMTypeRef type);
bool holds_only_numbers(LLVMTypeRef type);
LLVMTypeRef integer_of_size(const struct unit *unit, uint64_t bytes);
LLVMValueRef advance_pointer(struct unit *unit, LLVMValueRef pointer, uint64_t offset);

static inline uint64_t lowest_bit(uint64_t value) {
    return value & -value;
}
