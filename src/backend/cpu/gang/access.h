/* What the files that write loads and stores share. */
#pragma once

#include "backend/cpu/gang/addresses.h"
#include "backend/cpu/gang/gang.h"

/* One part of a load or store. */
struct access {
    LLVMValueRef original;
    const struct access_plan *plan;
    LLVMTypeRef type;
    int64_t size;
    unsigned part;
    LLVMValueRef mask;
    LLVMValueRef stored; /* null for a load */
};

/* Every lane's address, as base + index * scale. */
struct indexed_address {
    LLVMValueRef base, index;
    int64_t scale;
};

/* ---- memory.c ---- */

struct access access_for_part(const struct gang *gang, LLVMValueRef load_or_store,
                              const struct access_plan *plan, unsigned part);
/* Says that an instruction may alias what the access does, and returns it. */
LLVMValueRef tagged(const struct gang *gang, const struct access *access, LLVMValueRef instruction);
/* Calls one of LLVM's llvm.masked intrinsics. */
LLVMValueRef masked_access(const struct gang *gang, const struct access *access,
                           const char *intrinsic, LLVMTypeRef type, LLVMValueRef address,
                           LLVMValueRef mask, LLVMValueRef stored);
/* As many elements as the mask has. */
LLVMValueRef contiguous_access(const struct gang *gang, const struct access *access,
                               LLVMValueRef start, LLVMValueRef mask, LLVMValueRef stored);
/* Where the first lane of the access's part would go, even if it is off. */
LLVMValueRef first_lane_address(const struct gang *gang, const struct access *access);
/* For one of the item's buffer parameters, or a constant table. */
LLVMValueRef buffer_bytes(const struct gang *gang, LLVMValueRef buffer);

/* ---- streaming.c ---- */

/* Whether a regular access stores whole cache lines to a buffer that the kernel never reads. */
bool may_stream(const struct gang *gang, LLVMValueRef store, const struct access_plan *plan);
void store_or_stream(const struct gang *gang, LLVMValueRef store, const struct access_plan *plan);

/* ---- strided.c ---- */

LLVMValueRef regular_access(const struct gang *gang, const struct access *access,
                            LLVMValueRef first_lane);
/* Loads all the fields, or stores those that are not null. */
void move_strided_fields(const struct gang *gang, const struct access *access,
                         LLVMValueRef first_lane, LLVMValueRef *fields, unsigned count);

/* ---- records.c ---- */

/* Two fields or more, which start `first` bytes from the access. */
void load_scattered_fields(const struct gang *gang, const struct access *access, int64_t first,
                           LLVMValueRef *fields, unsigned count);

/* ---- bundles.c ---- */

/* Takes a strided access, or a scattered load with neighbours, and may do those with it. */
bool emit_in_bundle(struct gang *gang, LLVMValueRef load_or_store, const struct access_plan *plan);

/* ---- gathers.c ---- */

/* The lanes' offsets from the base, in units of `scale` bytes, which divides them all. */
LLVMValueRef sum_offsets(const struct gang *gang, const struct address *address, unsigned part,
                         LLVMTypeRef type, int64_t scale);
/* For a narrow access: each lane's offset in bytes, plus `shift`. */
LLVMValueRef byte_offsets(const struct gang *gang, const struct access *access, int64_t shift);
struct indexed_address index_lanes(const struct gang *gang, const struct access *access);
/* For one index or a vector of them. */
LLVMValueRef address_at(const struct gang *gang, struct indexed_address address,
                        LLVMValueRef index);
LLVMValueRef scattered_access(const struct gang *gang, const struct access *access,
                              struct indexed_address address);
/* The access's element, from the word in which each lane's byte offset lies. */
LLVMValueRef element_in_word(const struct gang *gang, const struct access *access,
                             LLVMValueRef words, LLVMValueRef offsets);

/* Between these two goes one block that does the access in a faster way. Where that is barred, a
 * gather or scatter does it. */
struct shortcut {
    LLVMBasicBlockRef taken, gather;
};
struct shortcut begin_shortcut(const struct gang *gang, LLVMValueRef is_barred, bool is_usual);
LLVMValueRef end_shortcut(const struct gang *gang, const struct access *access,
                          const struct shortcut *shortcut, LLVMValueRef loaded);

/* For ACCESS_LIKELY and ACCESS_EXCHANGED. */
LLVMValueRef tested_access(const struct gang *gang, const struct access *access);

/* ---- windows.c ---- */

bool fits_windows(const struct gang *gang);
/* An i1, under which the element `shift` bytes from the access may be looked up. */
LLVMValueRef table_is_small(struct gang *gang, const struct access *access);
LLVMValueRef look_up_in_small_table(struct gang *gang, const struct access *access, int64_t shift);
LLVMValueRef table_load(struct gang *gang, const struct access *access);
LLVMValueRef window_load(const struct gang *gang, const struct access *access);

/* ---- tiles.c ---- */

LLVMValueRef tiled_load(const struct gang *gang, const struct access *access);
LLVMValueRef tiled_store(struct gang *gang, const struct access *access);
