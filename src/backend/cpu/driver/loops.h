/* What the files that write the entry function share. */
#pragma once

#include "backend/cpu/driver/driver.h"
#include "ir/loops.h"
#include "ir/values.h"

struct driver {
    struct unit *unit;
    LLVMBuilderRef builder;
    const struct item *item;
    const struct gangs *gangs;
    LLVMValueRef task;
    LLVMValueRef begin[3], end[3];
    LLVMValueRef whole_begin[3], whole_end[3];
    LLVMValueRef *arguments; /* for the next call of a gang */
    LLVMValueRef *extra;     /* those after the slots */
};

/* ---- driver.c ---- */

LLVMValueRef load_field(const struct driver *driver, LLVMTypeRef type, size_t offset);
/* Where the condition holds, names the lane's item as the one at fault and returns. */
void fail_if(const struct driver *driver, LLVMValueRef condition, LLVMValueRef lane);
/* Runs the items from `x` on, short of `end`. Gives the gang's outcome, unless that is a fault. */
LLVMValueRef call_gang(const struct driver *driver, LLVMValueRef gang, LLVMValueRef x,
                       LLVMValueRef end);

/* ---- alignment.c ---- */

/* How many items from `x` on a masked gang should run, so that the main gangs after it start their
 * busiest access at a cache line. 0 also where that is unknown, or the row is too short to gain. */
LLVMValueRef items_before_line(const struct driver *driver, LLVMValueRef x, LLVMValueRef end);

/* ---- rows.c ---- */

void run_range(const struct driver *driver);

/* ---- groups.c ---- */

void run_groups(const struct driver *driver);
uint32_t gangs_in_group(const struct driver *driver);
/* Private memory, and what is saved across barriers. */
uint32_t gang_bytes(const struct driver *driver);
