/* One compilation: an arena and an LLVM context that are released together, so that kernels compile
 * in parallel with no shared state. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

#define KERNEL_FUNCTION_NAME "weft_kernel"

struct unit {
    struct arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;   /* starts empty, with the contract's data layout and no target */
    LLVMBuilderRef builder; /* for any step to position and use */
    LLVMTypeRef void_type, i1, i8, i16, i32, i64, f32, f64, pointer;
    const char *diagnostic;    /* LLVM's first error, if it has reported one */
    struct listener *listener; /* optional: see ir/remarks.h */
};

/* Calls `work` on a new unit, under the guard of its arena, and then releases the unit. */
weft_status unit_run(weft_status (*work)(struct unit *, void *context), void *context);

/* Replaces the unit's module. */
weft_status unit_read_bitcode(struct unit *unit, const void *bitcode, size_t size);
weft_status unit_write_bitcode(const struct unit *unit, struct bytes *bitcode);

/* The function named KERNEL_FUNCTION_NAME, or null. */
LLVMValueRef unit_kernel(const struct unit *unit);

/* Named without its option, instcombine aborts unless one round leaves nothing more to do. */
#define PASS_COMBINE "instcombine<no-verify-fixpoint>"

/* Runs a pipeline, written as for `opt -passes`, with LLVM's own vectorizers off. The machine may
 * be null, for passes that know no target. */
weft_status unit_run_passes(struct unit *unit, const char *pipeline, LLVMTargetMachineRef machine);

/* The same for a pipeline of function passes, which leaves all the other functions alone. */
weft_status unit_run_passes_on(struct unit *unit, LLVMValueRef function, const char *pipeline,
                               LLVMTargetMachineRef machine);

/* Makes a machine that lasts as long as the unit, and gives the module its triple and layout. The
 * back end has initialized the target. */
weft_status unit_set_target(struct unit *unit, const char *triple, const char *cpu,
                            const char *features, LLVMTargetMachineRef *machine);

/* Has LLVM verify the module, and then writes it as assembly or an object file. */
weft_status unit_emit(struct unit *unit, LLVMTargetMachineRef machine, LLVMCodeGenFileType form,
                      struct bytes *code);

/* LLVM's own verifier. */
weft_status unit_check_well_formed(const struct unit *unit);

/* Consumes an error of LLVM's, which may be null, and reports it as a failure of `action`. */
weft_status status_from_llvm(LLVMErrorRef error, const char *action);

/* Prints the module to stderr if WEFT_DUMP names this stage, or is "all". */
void unit_dump(const struct unit *unit, const char *stage);

/* LLVM ends the process when an allocation fails, so each long call to it follows this check. The
 * module that it will work on is optional. */
weft_status check_room_for_llvm(LLVMModuleRef module);
