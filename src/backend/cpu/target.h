/* The processor that code is compiled for. */
#pragma once

#include "ir/unit.h"

enum instruction_set { ISA_SSE2, ISA_AVX2, ISA_AVX512, ISA_COUNT };

struct cpu_target {
    enum instruction_set set;
    const char *name; /* as WEFT_CPU_ISA spells it */
    const char *processor, *features;
    unsigned register_bytes, register_count;
    unsigned least_masked_bytes; /* the smallest element that has masked loads and stores */
};

/* Any processor with the instruction set. */
const struct cpu_target *generic_target(enum instruction_set set);

/* This processor, or a generic one if WEFT_CPU_ISA names a lesser instruction set. */
weft_status host_target(const struct cpu_target **target);

/* Readies the unit for the target, with a machine that lasts as long as the unit. */
weft_status use_cpu_target(struct unit *unit, const struct cpu_target *target,
                           LLVMTargetMachineRef *machine);

/* For some processors, LLVM would keep to half a register. */
void prefer_widest_vectors(LLVMValueRef function);
