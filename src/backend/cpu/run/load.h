/* Links compiled code into the process. */
#pragma once

#include "backend/cpu/run/few_items.h"
#include "backend/cpu/run/solo.h"
#include "backend/cpu/run/trial.h"
#include "backend/cpu/task.h"

#include <llvm-c/LLJIT.h>

struct executable {
    task_entry *entry;
    row_length_function *row_length; /* null unless the range is folded */
    struct code_header header;
    _Atomic float cell_nanoseconds; /* in the latest launch; 0 before the first */
    struct trial trial;
    struct few_items few_items;
    struct solo_record solos;
    LLVMOrcLLJITRef jit;
};

weft_status load_executable(const struct bytes *code, struct executable **executable);
void unload_executable(struct executable *executable);
