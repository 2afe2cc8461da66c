/* The library is read lazily, so a kernel pays only for the functions that it calls. */
#include "passes/link_math.h"

#include "base/error.h"
#include "ir/builtins.h"
#include "ir/math.h"
#include "ir/values.h"
#include "math/bitcode.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

#include <string.h>

static bool is_square_root(LLVMValueRef call) {
    const char *name = value_name(called_function(call));
    return strcmp(name, MATH_PREFIX "sqrt") == 0 || strcmp(name, MATH_PREFIX "sqrtf") == 0;
}

/* Inlining drops a call's fast-math flags, which keeps the library accurate. But a square root is
 * one instruction, whose flags let a back end approximate 1 / sqrt(x). */
static void lower_square_root(struct unit *unit, LLVMValueRef call) {
    LLVMValueRef argument = LLVMGetOperand(call, 0);
    LLVMPositionBuilderBefore(unit->builder, call);
    LLVMValueRef root = build_simple_intrinsic(unit, "llvm.sqrt", &argument);
    LLVMSetFastMathFlags(root, LLVMGetFastMathFlags(call));
    replace_instruction(call, root);
}

static weft_status link_library(struct unit *unit) {
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
        math_bitcode, (size_t)(math_bitcode_end - math_bitcode), "math", false);
    LLVMModuleRef library; /* it takes the buffer, and the linker takes it */
    if (LLVMGetBitcodeModuleInContext2(unit->context, bitcode, &library)) {
        LLVMDisposeMemoryBuffer(bitcode);
        return fail(WEFT_ERROR_KERNEL, "cannot read the math library: %s", unit->diagnostic);
    }

    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(unit->module));
    /* Functions of this linkage are linked only if called, and dropped once inlined. */
    for (LLVMValueRef function = LLVMGetFirstFunction(library); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    if (LLVMLinkModules2(unit->module, library))
        return fail(WEFT_ERROR_KERNEL, "cannot link the math library: %s", unit->diagnostic);
    return WEFT_OK;
}

weft_status link_math(struct unit *unit) {
    value_list instructions = list_instructions(unit, unit_kernel(unit));
    bool needs_library = false;
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        if (builtin_called(instruction) != BUILTIN_MATH)
            continue;
        if (is_square_root(instruction))
            lower_square_root(unit, instruction);
        else
            needs_library = true;
    }
    if (!needs_library)
        return unit_run_passes(unit, "strip-dead-prototypes", NULL);
    TRY(link_library(unit));
    return unit_run_passes(unit, "always-inline,globaldce", NULL);
}
