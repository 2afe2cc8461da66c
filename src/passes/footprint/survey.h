/* One walk over a kernel, which gathers facts on the way down the dominator tree and asks at each
 * check, access and piece of index arithmetic what range its operands have there. */
#pragma once

#include "passes/footprint/values.h"

enum claim_kind { CLAIM_CHECK_PASSES, CLAIM_NO_SIGNED_WRAP, CLAIM_NO_UNSIGNED_WRAP };

struct claim {
    LLVMValueRef instruction;
    enum claim_kind kind;
    const struct node *failure; /* empty in a launch where the claim is true */
};

/* Of one buffer. An instruction whose pointer is chosen between buffers has several. */
struct access {
    LLVMValueRef instruction;
    const struct node *offsets;
    uint16_t parameter, size;
    bool has_one_root;
};

struct survey {
    LIST(struct claim) claims;
    LIST(struct access) accesses;
};

struct survey survey_kernel(struct kernel_values *values, const struct kernel_image *image,
                            struct recording *recording);
