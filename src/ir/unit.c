#include "ir/unit.h"

#include "base/error.h"
#include "base/os/machine.h"
#include "ir/remarks.h"
#include "ir/values.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char CONTRACT_LAYOUT[] = "e-i64:64-i128:128-n8:16:32:64";

/* Well above what LLVM has been seen to take in one step. */
enum { LEAST_ROOM_BYTES = 16 << 20, ROOM_FOR_AN_INSTRUCTION = 4096 };

weft_status check_room_for_llvm(LLVMModuleRef module) {
    uint64_t bytes = LEAST_ROOM_BYTES;
    for (LLVMValueRef function = module ? LLVMGetFirstFunction(module) : NULL; function;
         function = LLVMGetNextFunction(function))
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                bytes += ROOM_FOR_AN_INSTRUCTION;
    if (memory_has_room(bytes))
        return WEFT_OK;
    return fail(WEFT_ERROR_MEMORY, "out of host memory: compiling needs %d MiB to be free",
                (int)(bytes >> 20));
}

struct job {
    weft_status (*work)(struct unit *, void *);
    void *context;
    struct unit unit;
    char diagnostic[512];
};

/* Without a handler, LLVM prints each diagnostic and exits on an error. */
static void keep_first_error(LLVMDiagnosticInfoRef info, void *context) {
    struct job *job = context;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError || job->unit.diagnostic)
        return;
    char *text = LLVMGetDiagInfoDescription(info);
    snprintf(job->diagnostic, sizeof job->diagnostic, "%s", text);
    LLVMDisposeMessage(text);
    job->unit.diagnostic = job->diagnostic;
}

static weft_status run_job(struct arena *arena, void *context) {
    struct job *job = context;
    job->unit.arena = arena;
    return job->work(&job->unit, job->context);
}

weft_status unit_run(weft_status (*work)(struct unit *, void *context), void *context) {
    TRY(check_room_for_llvm(NULL));
    LLVMContextRef llvm = LLVMContextCreate();
    struct job job = {.work = work, .context = context};
    job.unit = (struct unit){
        .context = llvm,
        .module = LLVMModuleCreateWithNameInContext("weft", llvm),
        .builder = LLVMCreateBuilderInContext(llvm),
        .void_type = LLVMVoidTypeInContext(llvm),
        .i1 = LLVMInt1TypeInContext(llvm),
        .i8 = LLVMInt8TypeInContext(llvm),
        .i16 = LLVMInt16TypeInContext(llvm),
        .i32 = LLVMInt32TypeInContext(llvm),
        .i64 = LLVMInt64TypeInContext(llvm),
        .f32 = LLVMFloatTypeInContext(llvm),
        .f64 = LLVMDoubleTypeInContext(llvm),
        .pointer = LLVMPointerTypeInContext(llvm, 0),
    };
    LLVMContextSetDiagnosticHandler(llvm, keep_first_error, &job);
    LLVMSetDataLayout(job.unit.module, CONTRACT_LAYOUT);

    struct arena arena = {0};
    weft_status status = arena_guard(&arena, run_job, &job);
    arena_release(&arena);
    LLVMDisposeBuilder(job.unit.builder);
    LLVMContextDispose(llvm); /* with all its modules */
    return status;
}

weft_status unit_read_bitcode(struct unit *unit, const void *bitcode, size_t size) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode, size, "weft");
    LLVMModuleRef module;
    bool failed = LLVMParseBitcodeInContext2(unit->context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    if (failed)
        return fail(WEFT_ERROR_KERNEL, "cannot read the kernel's bitcode: %s",
                    unit->diagnostic ? unit->diagnostic : "it is damaged");
    LLVMDisposeModule(unit->module);
    unit->module = module;
    return WEFT_OK;
}

static weft_status take_buffer(LLVMMemoryBufferRef buffer, struct bytes *bytes) {
    weft_status status = bytes_copy(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer), bytes);
    LLVMDisposeMemoryBuffer(buffer);
    return status;
}

weft_status unit_write_bitcode(const struct unit *unit, struct bytes *bitcode) {
    return take_buffer(LLVMWriteBitcodeToMemoryBuffer(unit->module), bitcode);
}

LLVMValueRef unit_kernel(const struct unit *unit) {
    return LLVMGetNamedFunction(unit->module, KERNEL_FUNCTION_NAME);
}

weft_status status_from_llvm(LLVMErrorRef error, const char *action) {
    if (!error)
        return WEFT_OK;
    char *text = LLVMGetErrorMessage(error);
    weft_status status = fail(WEFT_ERROR_KERNEL, "cannot %s: %s", action, text);
    LLVMDisposeErrorMessage(text);
    return status;
}

static weft_status fail_with_message(const char *action, char *message) {
    weft_status status = fail(WEFT_ERROR_KERNEL, "cannot %s: %s", action, message);
    LLVMDisposeMessage(message);
    return status;
}

weft_status unit_run_passes(struct unit *unit, const char *pipeline, LLVMTargetMachineRef machine) {
    TRY(check_room_for_llvm(unit->module));
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMErrorRef error = LLVMRunPasses(unit->module, pipeline, machine, options);
    LLVMDisposePassBuilderOptions(options);
    return status_from_llvm(error, "optimize the kernel");
}

/* LLVM 19's C API runs passes only on a whole module, but they skip what is marked optnone. */
weft_status unit_run_passes_on(struct unit *unit, LLVMValueRef function, const char *pipeline,
                               LLVMTargetMachineRef machine) {
    const LLVMAttributeIndex own = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
    unsigned kind = LLVMGetEnumAttributeKindForName("optnone", strlen("optnone"));
    LLVMValueRef first = LLVMGetFirstFunction(unit->module);
    for (LLVMValueRef other = first; other; other = LLVMGetNextFunction(other))
        if (other != function && !LLVMIsDeclaration(other))
            LLVMAddAttributeAtIndex(other, own, LLVMCreateEnumAttribute(unit->context, kind, 0));
    weft_status status = unit_run_passes(unit, pipeline, machine);
    for (LLVMValueRef other = first; other; other = LLVMGetNextFunction(other))
        LLVMRemoveEnumAttributeAtIndex(other, own, kind);
    return status;
}

static void dispose_machine(void *machine) {
    LLVMDisposeTargetMachine(machine);
}

weft_status unit_set_target(struct unit *unit, const char *triple, const char *cpu,
                            const char *features, LLVMTargetMachineRef *machine) {
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        return fail_with_message("find the target", message);
    *machine = LLVMCreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelAggressive,
                                       LLVMRelocPIC, LLVMCodeModelSmall);
    arena_defer(unit->arena, dispose_machine, *machine);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(*machine);
    LLVMSetTarget(unit->module, triple);
    LLVMSetModuleDataLayout(unit->module, layout);
    LLVMDisposeTargetData(layout);
    return WEFT_OK;
}

weft_status unit_check_well_formed(const struct unit *unit) {
    char *message;
    if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        return fail_with_message("compile malformed IR", message);
    LLVMDisposeMessage(message);
    return WEFT_OK;
}

weft_status unit_emit(struct unit *unit, LLVMTargetMachineRef machine, LLVMCodeGenFileType form,
                      struct bytes *code) {
    TRY(check_room_for_llvm(unit->module));
    TRY(unit_check_well_formed(unit));
    if (unit->listener)
        TRY(unit->listener->code(unit, machine));
    char *message;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, unit->module, form, &message, &buffer)) {
        LLVMDisposeMemoryBuffer(buffer); /* there is one even so */
        return fail_with_message("generate code", message);
    }
    if (unit->diagnostic) {
        LLVMDisposeMemoryBuffer(buffer);
        return fail(WEFT_ERROR_KERNEL, "cannot generate code: %s", unit->diagnostic);
    }
    return take_buffer(buffer, code);
}

void unit_dump(const struct unit *unit, const char *stage) {
    const char *wanted = getenv("WEFT_DUMP");
    if (!wanted || (strcmp(wanted, stage) != 0 && strcmp(wanted, "all") != 0))
        return;
    char *text = LLVMPrintModuleToString(unit->module);
    fprintf(stderr, "; ---- %s ----\n%s", stage, text);
    LLVMDisposeMessage(text);
}
