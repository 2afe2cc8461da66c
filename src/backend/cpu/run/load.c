#include "backend/cpu/run/load.h"

#include "base/error.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SYMBOL(name) {#name, (void (*)(void))name}

/* All that generated code calls. The exact math functions stand in for instructions that older
 * processors lack. */
static const struct {
    const char *name;
    void (*address)(void);
} IMPORTS[] = {
    SYMBOL(memset), SYMBOL(fma),       SYMBOL(fmaf),       SYMBOL(floor),     SYMBOL(floorf),
    SYMBOL(ceil),   SYMBOL(ceilf),     SYMBOL(trunc),      SYMBOL(truncf),    SYMBOL(rint),
    SYMBOL(rintf),  SYMBOL(nearbyint), SYMBOL(nearbyintf), SYMBOL(roundeven), SYMBOL(roundevenf),
};

/* Without a reporter, the linker prints. What matters comes back from the lookup too. */
static void ignore_report(void *context, LLVMErrorRef error) {
    (void)context;
    LLVMConsumeError(error);
}

static LLVMErrorRef define_imports(LLVMOrcLLJITRef jit) {
    LLVMOrcCSymbolMapPair symbols[COUNT_OF(IMPORTS)];
    for (size_t i = 0; i < COUNT_OF(IMPORTS); i++)
        symbols[i] = (LLVMOrcCSymbolMapPair){
            LLVMOrcLLJITMangleAndIntern(jit, IMPORTS[i].name),
            {(LLVMOrcExecutorAddress)IMPORTS[i].address,
             {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0}}};
    LLVMOrcMaterializationUnitRef imports = LLVMOrcAbsoluteSymbols(symbols, COUNT_OF(symbols));
    LLVMErrorRef error = LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit), imports);
    if (error)
        LLVMOrcDisposeMaterializationUnit(imports);
    return error;
}

static weft_status link_object(struct executable *executable, const uint8_t *object, size_t size) {
    static const char ACTION[] = "load the kernel's code";
    TRY(check_room_for_llvm(NULL));
    TRY(status_from_llvm(LLVMOrcCreateLLJIT(&executable->jit, NULL), ACTION));
    LLVMOrcLLJITRef jit = executable->jit;
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), ignore_report,
                                            NULL);
    TRY(status_from_llvm(define_imports(jit), ACTION));
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy((const char *)object, size, "kernel");
    TRY(status_from_llvm(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), buffer),
                         ACTION));
    LLVMOrcExecutorAddress entry;
    TRY(status_from_llvm(LLVMOrcLLJITLookup(jit, &entry, ENTRY_FUNCTION_NAME), ACTION));
    executable->entry = (task_entry *)entry;
    if (executable->header.is_folded) {
        TRY(status_from_llvm(LLVMOrcLLJITLookup(jit, &entry, ROW_LENGTH_FUNCTION_NAME), ACTION));
        executable->row_length = (row_length_function *)entry;
    }
    TRY(trial_begin(&executable->trial, executable->header.ways));
    if (executable->header.has_loops)
        few_items_begin(&executable->few_items, &executable->trial);
    return WEFT_OK;
}

weft_status load_executable(const struct bytes *code, struct executable **executable) {
    struct executable *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return fail_out_of_memory();
    memcpy(&loaded->header, code->data, sizeof loaded->header);
    weft_status status =
        link_object(loaded, code->data + sizeof loaded->header, code->size - sizeof loaded->header);
    if (status == WEFT_OK)
        *executable = loaded;
    else
        unload_executable(loaded);
    return status;
}

void unload_executable(struct executable *executable) {
    if (executable->jit)
        LLVMConsumeError(LLVMOrcDisposeLLJIT(executable->jit));
    free(executable);
}
