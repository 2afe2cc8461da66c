/* The entry function (task.h): loops that take gangs through a box of items. */
#pragma once

#include "backend/cpu/barriers.h"
#include "backend/cpu/refill/refill.h"
#include "backend/cpu/task.h"
#include "backend/cpu/width.h"

struct gangs {
    struct gang_plan plan;
    LLVMValueRef main, tail, scalar;
    struct cuts cuts;
    bool uses_local_memory;
    struct batch batch;
    LLVMValueRef stream; /* the item's busiest contiguous access, or null */
};

struct code_header build_driver(struct unit *unit, const struct item *item,
                                const struct gangs *gangs);
