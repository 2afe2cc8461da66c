/* Tells LLVM which accesses cannot meet. It uses type-based alias tags, not `noalias` parameters,
 * which would also let accesses move across barriers and atomics. */
#pragma once

#include "passes/pipeline.h"

/* Fills in the buffers that the unit's kernel reads, writes and uses atomics on. */
void find_buffer_accesses(struct unit *unit, const struct kernel_image *image,
                          struct kernel_traits *traits);

/* Tags each access with its buffer, and marks loads invariant where nothing writes the buffer. */
void describe_aliasing(struct unit *unit, const struct prepared_kernel *kernel,
                       const struct variant *variant);

/* Accesses whose regions have different names do not alias. */
void set_alias_region(struct unit *unit, LLVMValueRef access, const char *region);
void copy_alias_region(struct unit *unit, LLVMValueRef from, LLVMValueRef to);
bool regions_differ(const struct unit *unit, LLVMValueRef a, LLVMValueRef b);
/* Whether describe_aliasing found that nothing writes what the load reads. */
bool is_invariant_load(const struct unit *unit, LLVMValueRef load);

/* The parameters whose buffers a pointer may be in, and whether it may point anywhere else. */
struct buffer_set {
    uint64_t members[BITS_WORDS(MAX_PARAMETERS)];
    bool has_other;
};

/* The pointer is in a function whose first parameters are the image's slots. */
struct buffer_set buffers_of(struct unit *unit, const struct kernel_image *image,
                             LLVMValueRef pointer);
