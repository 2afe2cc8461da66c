/* Where pointers come from, and which instructions use them. */
#pragma once

#include "ir/values.h"

static inline bool is_load_or_store(LLVMValueRef value) {
    return LLVMIsALoadInst(value) || LLVMIsAStoreInst(value);
}

/* The address that a load, store, atomic or memset uses; null for any other value. */
LLVMValueRef accessed_pointer(LLVMValueRef instruction);
/* What a load, store or atomic moves. */
LLVMTypeRef accessed_type(LLVMValueRef instruction);
bool access_reads(LLVMValueRef instruction);
bool access_writes(LLVMValueRef instruction);

struct address_term {
    LLVMValueRef index; /* sign-extended if it is narrower than 64 bits */
    int64_t scale;
};

/* base + constant + the sum of index * scale, in bytes and modulo 2^64. */
struct address {
    LLVMValueRef base; /* anything but a getelementptr */
    int64_t constant;
    LIST(struct address_term) terms;
};

struct address decompose_address(struct unit *unit, LLVMValueRef pointer);
/* Whether the offset from the base is sure to be a multiple of `size`, a power of two. */
bool has_aligned_offset(struct unit *unit, LLVMValueRef pointer, uint64_t size);
/* The offset from the base as an i32, in steps of a size that divides it. */
LLVMValueRef build_narrow_offset(struct unit *unit, const struct address *address, int64_t step);

/* The buffers, tables, allocas and other constants that a pointer may be derived from. */
value_list pointer_roots(struct unit *unit, LLVMValueRef pointer);

/* The attribute of a parameter that is a buffer of rows, and the metadata of a row's start. */
#define ROWS_ATTRIBUTE "weft.rows"
#define ROW_START "weft.row"

bool is_row_start(const struct unit *unit, LLVMValueRef pointer);

/* Whether a pointer is always a root itself, with no offset, or the start of a row. */
bool points_to_start(struct unit *unit, LLVMValueRef pointer);
