/* Enforces docs/kernel-ir.md by a whitelist. LLVM aborts on much that it cannot compile, so this
 * is what keeps a strange kernel from ending the process. */
#pragma once

#include "ir/image.h"
#include "ir/unit.h"

enum ir_stage {
    STAGE_FRONT_END,   /* as a front end must leave it */
    STAGE_SPECIALIZED, /* as a back end gets it: optimized, with math inlined */
};

weft_status verify_kernel(struct unit *unit, const struct kernel_image *image, enum ir_stage stage);
