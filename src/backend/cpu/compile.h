#pragma once

#include "backend/cpu/target.h"
#include "backend/cpu/task.h"

/* Turns a unit from specialize_kernel into optimized vector code with an entry function. */
weft_status lower_for_cpu(struct unit *unit, const struct prepared_kernel *kernel,
                          const struct variant *variant, const struct cpu_target *target,
                          LLVMTargetMachineRef machine, struct code_header *header);

/* Goes on to machine code: a code_header, and then an object file. */
weft_status compile_for_cpu(struct unit *unit, const struct prepared_kernel *kernel,
                            const struct variant *variant, const struct cpu_target *target,
                            struct bytes *code);
