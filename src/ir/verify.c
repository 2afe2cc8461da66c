/* The whitelist, from the outside in: the module, the signature, then each instruction by its type,
 * its operands and its opcode. Each `refuse_` function says why something is outside the contract,
 * or returns null. */
#include "ir/verify.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "ir/limits.h"
#include "ir/math.h"
#include "ir/values.h"

#include <llvm-c/DebugInfo.h>

#include <inttypes.h>
#include <string.h>

/* Wider integers would need a run-time library, as would dividing or converting any over 64. */
enum { MAX_INTEGER_BITS = 128 };

// clang-format off
static const char *const INTRINSICS[] = {
    "llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax", "llvm.abs", "llvm.scmp", "llvm.ucmp",
    "llvm.ctpop", "llvm.ctlz", "llvm.cttz", "llvm.bswap", "llvm.bitreverse",
    "llvm.sadd.sat", "llvm.ssub.sat", "llvm.uadd.sat", "llvm.usub.sat",
    "llvm.sadd.with.overflow", "llvm.ssub.with.overflow", "llvm.smul.with.overflow",
    "llvm.uadd.with.overflow", "llvm.usub.with.overflow", "llvm.umul.with.overflow",
    "llvm.fabs", "llvm.copysign", "llvm.sqrt", "llvm.fma", "llvm.is.fpclass",
    "llvm.floor", "llvm.ceil", "llvm.trunc", "llvm.rint", "llvm.nearbyint", "llvm.round",
    "llvm.roundeven",
};

static const char *const NARROW_INTRINSICS[] = {
    "llvm.fptosi.sat", "llvm.fptoui.sat", "llvm.fshl", "llvm.fshr",
};

static const char *const OPTIMIZER_HINTS[] = {
    "llvm.assume", "llvm.lifetime.start", "llvm.lifetime.end",
    "llvm.experimental.noalias.scope.decl",
};
// clang-format on

struct verifier {
    struct unit *unit;
    const struct kernel_image *image;
    bool strict; /* the optimizer has not run */
    uint64_t private_bytes;
};

static unsigned integer_bits(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

static bool is_number(const struct unit *unit, LLVMTypeRef type) {
    unsigned bits = integer_bits(type);
    return bits ? bits <= MAX_INTEGER_BITS : type == unit->f32 || type == unit->f64;
}

static bool is_overflow_pair(const struct unit *unit, LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type) == 2 &&
           is_number(unit, LLVMStructGetTypeAtIndex(type, 0)) &&
           LLVMStructGetTypeAtIndex(type, 1) == unit->i1;
}

static bool is_value_type(const struct unit *unit, LLVMTypeRef type) {
    return type == unit->pointer || is_number(unit, type) || is_overflow_pair(unit, type);
}

static bool holds_only_numbers(const struct unit *unit, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind: return holds_only_numbers(unit, LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (!holds_only_numbers(unit, LLVMStructGetTypeAtIndex(type, i)))
                return false;
        return true;
    default: return is_number(unit, type);
    }
}

/* An address can hide among numbers as an expression. */
static bool holds_expression(LLVMValueRef constant) {
    if (LLVMIsAConstantExpr(constant) || LLVMIsAGlobalValue(constant))
        return true;
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        if (holds_expression(LLVMGetOperand(constant, (unsigned)i)))
            return true;
    return false;
}

static const char *refuse_global(const struct unit *unit, LLVMValueRef global) {
    LLVMValueRef contents = LLVMGetInitializer(global);
    if (!contents || !LLVMIsGlobalConstant(global) || LLVMIsThreadLocal(global))
        return "is not a constant table";
    if (LLVMTypeOf(global) != unit->pointer)
        return "is outside address space 0";
    if (!holds_only_numbers(unit, LLVMTypeOf(contents)) || holds_expression(contents))
        return "holds something other than numbers";
    return NULL;
}

static bool has_attribute(LLVMValueRef function, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static const char *refuse_module(const struct verifier *verifier) {
    struct unit *unit = verifier->unit;
    LLVMModuleRef module = unit->module;
    LLVMValueRef kernel = unit_kernel(unit);
    if (!kernel || LLVMIsDeclaration(kernel))
        return "the module does not define " KERNEL_FUNCTION_NAME;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (f != kernel && !LLVMIsDeclaration(f))
            return arena_format(unit->arena, "the function %s is not inlined", value_name(f));
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g)) {
        const char *reason = refuse_global(unit, g);
        if (reason)
            return arena_format(unit->arena, "the global %s %s", value_name(g), reason);
    }
    size_t assembly_length;
    LLVMGetModuleInlineAsm(module, &assembly_length);
    if (assembly_length || LLVMGetFirstGlobalAlias(module) || LLVMGetFirstGlobalIFunc(module))
        return "the module has assembly or an alias";
    if (!has_attribute(kernel, "nounwind") || !has_attribute(kernel, "null_pointer_is_valid"))
        return "the function lacks nounwind or null_pointer_is_valid";
    if (!verifier->strict)
        return NULL;
    if (has_attribute(kernel, "mustprogress"))
        return "the function is mustprogress";
    if (LLVMGetSubprogram(kernel)) /* the lines of ir/lines.h need none */
        return "the module has debug information";
    return *LLVMGetTarget(module) ? "the module names a target" : NULL;
}

static LLVMTypeRef scalar_type(const struct unit *unit, weft_type type) {
    switch (type) {
    case WEFT_TYPE_BOOL:
    case WEFT_TYPE_I8:
    case WEFT_TYPE_U8: return unit->i8;
    case WEFT_TYPE_I16:
    case WEFT_TYPE_U16: return unit->i16;
    case WEFT_TYPE_I32:
    case WEFT_TYPE_U32: return unit->i32;
    case WEFT_TYPE_I64:
    case WEFT_TYPE_U64: return unit->i64;
    case WEFT_TYPE_F32: return unit->f32;
    case WEFT_TYPE_F64: return unit->f64;
    default: return NULL;
    }
}

static const char *refuse_signature(const struct verifier *verifier) {
    const struct unit *unit = verifier->unit;
    LLVMTypeRef slots[MAX_SLOTS];
    unsigned count = 0;
    for (size_t i = 0; i < verifier->image->parameter_count; i++) {
        const struct parameter *parameter = &verifier->image->parameters[i];
        if (parameter->kind != PARAMETER_SCALAR) {
            slots[count++] = unit->pointer;
            slots[count++] = unit->i64;
            continue;
        }
        slots[count] = scalar_type(unit, parameter->type);
        if (!slots[count++])
            return arena_format(unit->arena, "the scalar %s is not a number", parameter->name);
    }
    bool matches = LLVMGlobalGetValueType(unit_kernel(unit)) ==
                   LLVMFunctionType(unit->void_type, slots, count, false);
    return matches ? NULL : "the function's signature does not match the image's parameters";
}

static const char *refuse_constant(const struct verifier *verifier, LLVMValueRef constant) {
    if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant) || LLVMIsNull(constant) ||
        LLVMIsAGlobalVariable(constant))
        return NULL;
    if (LLVMIsUndef(constant))
        return verifier->strict ? "an undef or poison operand" : NULL;
    LLVMOpcode opcode = opcode_of(constant);
    bool is_arithmetic = LLVMIsAConstantStruct(constant) || (opcode && !is_pointer(constant));
    if (opcode != LLVMGetElementPtr && (verifier->strict || !is_arithmetic))
        return "a constant that is neither a number nor a table's address";
    const char *reason = NULL;
    for (int i = 0; !reason && i < LLVMGetNumOperands(constant); i++)
        reason = refuse_constant(verifier, LLVMGetOperand(constant, (unsigned)i));
    return reason;
}

static const char *refuse_operands(const struct verifier *verifier, LLVMValueRef instruction) {
    int count = LLVMGetNumOperands(instruction) - (LLVMIsACallInst(instruction) ? 1 : 0);
    for (int i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        if (!LLVMIsAConstant(operand))
            continue; /* it is judged where it is defined */
        if (!is_value_type(verifier->unit, LLVMTypeOf(operand)))
            return "an operand that is neither a number nor a pointer";
        const char *reason = refuse_constant(verifier, operand);
        if (reason)
            return reason;
    }
    return NULL;
}

static const char *refuse_access(const struct verifier *verifier, LLVMValueRef access,
                                 LLVMTypeRef type) {
    if (LLVMGetVolatile(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic)
        return "a volatile or atomic load or store";
    unsigned bits = integer_bits(type);
    bool is_odd = bits % 8 || bits > 64 || bits & (bits - 1);
    if (!is_number(verifier->unit, type) || is_odd)
        return "a load or store of something other than one number of 8, 16, 32 or 64 bits";
    return NULL;
}

static const char *refuse_alloca(struct verifier *verifier, LLVMValueRef variable) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(variable);
    int64_t count;
    if (LLVMGetPreviousBasicBlock(block) || !is_constant_int(LLVMGetOperand(variable, 0), &count) ||
        count < 0)
        return "an alloca that is not of a fixed size in the entry block";
    uint64_t size = type_size(verifier->unit, LLVMGetAllocatedType(variable));
    verifier->private_bytes += MIN(size, INT32_MAX) * (uint64_t)MIN(count, 1 << 20);
    return NULL;
}

static bool selector_is_below(LLVMValueRef call, size_t limit) {
    return LLVMIsAConstantInt(LLVMGetOperand(call, 0)) && builtin_selector(call) < limit;
}

static const char *refuse_atomic(const struct unit *unit, LLVMValueRef call) {
    LLVMTypeRef type = LLVMTypeOf(call);
    if (!selector_is_below(call, ATOMIC_OPERATION_COUNT))
        return "an atomic whose operation is not a known constant";
    if (builtin_selector(call) == ATOMIC_STORE && LLVMGetFirstUse(call))
        return "a use of an atomic store's result";
    if (type == unit->f32 || type == unit->f64)
        return builtin_selector(call) == ATOMIC_ADD ? NULL
                                                    : "a floating-point atomic other than add";
    return type == unit->i32 || type == unit->i64 ? NULL : "an atomic of neither 32 nor 64 bits";
}

static const char *refuse_builtin(const struct verifier *verifier, LLVMValueRef call,
                                  enum builtin builtin) {
    struct unit *unit = verifier->unit;
    if (builtin == BUILTIN_MATH) {
        if (!verifier->strict)
            return "a math function that is not inlined";
        const char *name = value_name(called_function(call)) + strlen(MATH_PREFIX);
        bool is_known = math_type(unit, name) == LLVMGetCalledFunctionType(call);
        return is_known ? NULL : "a math function of an unknown name or signature";
    }
    LLVMTypeRef result = LLVMTypeOf(call);
    if ((builtin == BUILTIN_ATOMIC && !is_number(unit, result)) ||
        LLVMGetCalledFunctionType(call) != builtin_type(unit, builtin, result))
        return "a built-in with the wrong signature";
    if (builtin_has_dimension(builtin) && !selector_is_below(call, 3))
        return "a dimension that is not a constant from 0 to 2";
    if ((builtin == BUILTIN_CHECK || builtin == BUILTIN_BARRIER) &&
        !selector_is_below(call, verifier->image->site_count))
        return "a site that is not a constant index into the image's sites";
    return builtin == BUILTIN_ATOMIC ? refuse_atomic(unit, call) : NULL;
}

static const char *refuse_memset(const struct verifier *verifier, LLVMValueRef call) {
    LLVMValueRef root = LLVMGetOperand(call, 0);
    while (opcode_of(root) == LLVMGetElementPtr)
        root = LLVMGetOperand(root, 0);
    /* The optimizer may merge the calls of two branches, and so choose between allocas. */
    bool is_private = LLVMIsAAllocaInst(root) || !verifier->strict;
    if (!is_private || !LLVMIsNull(LLVMGetOperand(call, 1)) ||
        !LLVMIsAConstantInt(LLVMGetOperand(call, 2)) || !LLVMIsNull(LLVMGetOperand(call, 3)))
        return "a memset that does not zero a constant part of an alloca";
    return NULL;
}

static const char *refuse_wide(LLVMValueRef instruction) {
    bool is_wide = integer_bits(LLVMTypeOf(instruction)) > 64 ||
                   integer_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0))) > 64;
    return is_wide ? "a division, conversion or rotation of more than 64 bits" : NULL;
}

static bool calls_one_of(LLVMValueRef call, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (calls_intrinsic(call, names[i]))
            return true;
    return false;
}

static const char *refuse_call(const struct verifier *verifier, LLVMValueRef call) {
    LLVMValueRef function = called_function(call);
    if (!function || LLVMGlobalGetValueType(function) != LLVMGetCalledFunctionType(call))
        return "an indirect call or assembly";
    enum builtin builtin = builtin_declared(function);
    if (builtin != NOT_A_BUILTIN)
        return refuse_builtin(verifier, call, builtin);
    if (calls_one_of(call, NARROW_INTRINSICS, COUNT_OF(NARROW_INTRINSICS)))
        return refuse_wide(call);
    if (calls_one_of(call, INTRINSICS, COUNT_OF(INTRINSICS)))
        return NULL;
    if (calls_intrinsic(call, "llvm.memset"))
        return refuse_memset(verifier, call);
    if (!verifier->strict && calls_one_of(call, OPTIMIZER_HINTS, COUNT_OF(OPTIMIZER_HINTS)))
        return NULL;
    if (calls_intrinsic(call, "llvm.minnum") || calls_intrinsic(call, "llvm.maxnum") ||
        calls_intrinsic(call, "llvm.fmuladd"))
        return LLVMGetFastMathFlags(call) ? NULL
                                          : "an operation whose result depends on the target";
    return "a call of an unlisted function";
}

static bool is_failing_check(LLVMValueRef call) {
    if (!call || builtin_called(call) != BUILTIN_CHECK)
        return false;
    int64_t index = 0, length;
    is_constant_int(LLVMGetOperand(call, CHECK_INDEX), &index);
    return is_constant_int(LLVMGetOperand(call, CHECK_LENGTH), &length) &&
           (uint64_t)index >= (uint64_t)length;
}

static const char *refuse_opcode(struct verifier *verifier, LLVMValueRef instruction) {
    bool strict = verifier->strict;
    // clang-format off
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMRet: case LLVMBr: case LLVMSwitch: case LLVMPHI: case LLVMSelect: case LLVMFreeze:
    case LLVMAdd: case LLVMSub: case LLVMMul: case LLVMShl: case LLVMLShr: case LLVMAShr:
    case LLVMAnd: case LLVMOr: case LLVMXor: case LLVMICmp: case LLVMFCmp:
    case LLVMFNeg: case LLVMFAdd: case LLVMFSub: case LLVMFMul: case LLVMFDiv:
    case LLVMTrunc: case LLVMZExt: case LLVMSExt: case LLVMFPTrunc: case LLVMFPExt:
    case LLVMBitCast: case LLVMGetElementPtr: case LLVMExtractValue:
        return NULL;
    case LLVMUDiv: case LLVMSDiv: case LLVMURem: case LLVMSRem: case LLVMUIToFP: case LLVMSIToFP:
        return refuse_wide(instruction);
    case LLVMFPToUI: case LLVMFPToSI:
        return strict ? "a conversion that does not saturate" : refuse_wide(instruction);
    // clang-format on
    case LLVMPtrToInt: return strict ? "a pointer converted to an integer" : NULL;
    case LLVMInsertValue: return strict ? "an aggregate value" : NULL;
    case LLVMUnreachable:
        return strict && !is_failing_check(LLVMGetPreviousInstruction(instruction))
                   ? "an unreachable that does not follow a failing check"
                   : NULL;
    case LLVMAlloca: return refuse_alloca(verifier, instruction);
    case LLVMLoad: return refuse_access(verifier, instruction, LLVMTypeOf(instruction));
    case LLVMStore:
        return refuse_access(verifier, instruction, LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    case LLVMCall: return refuse_call(verifier, instruction);
    default: return "an unlisted instruction";
    }
}

static weft_status verify_instruction(struct verifier *verifier, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    const char *reason = refuse_opcode(verifier, instruction);
    if (!reason && type != verifier->unit->void_type && !is_value_type(verifier->unit, type))
        reason = "a value that is neither a number nor a pointer";
    if (!reason)
        reason = refuse_operands(verifier, instruction);
    if (!reason)
        return WEFT_OK;
    char *text = LLVMPrintValueToString(instruction);
    weft_status status = fail(WEFT_ERROR_KERNEL, "the IR of kernel %s has %s: %s",
                              verifier->image->name, reason, text + strspn(text, " "));
    LLVMDisposeMessage(text);
    return status;
}

static weft_status verify_limit(const struct kernel_image *image, uint64_t amount, int limit,
                                const char *what) {
    if (amount <= (uint64_t)limit)
        return WEFT_OK;
    return fail(WEFT_ERROR_LIMIT, "kernel %s has %" PRIu64 " %s, and the limit is %d", image->name,
                amount, what, limit);
}

static weft_status verify_parameter_limits(const struct kernel_image *image) {
    TRY(verify_limit(image, image->parameter_count, MAX_PARAMETERS, "parameters"));
    uint64_t local_bytes = 0;
    for (size_t i = 0; i < image->parameter_count; i++) {
        const struct parameter *parameter = &image->parameters[i];
        if (parameter->kind == PARAMETER_LOCAL)
            local_bytes += MIN((uint64_t)parameter->local_count * parameter->element_size,
                               UINT64_MAX / MAX_PARAMETERS);
    }
    return verify_limit(image, local_bytes, MAX_LOCAL_BYTES, "bytes of local memory");
}

weft_status verify_kernel(struct unit *unit, const struct kernel_image *image,
                          enum ir_stage stage) {
    TRY(unit_check_well_formed(unit));
    TRY(verify_parameter_limits(image));
    struct verifier verifier = {.unit = unit, .image = image, .strict = stage == STAGE_FRONT_END};
    const char *reason = refuse_module(&verifier);
    if (!reason)
        reason = refuse_signature(&verifier);
    if (reason)
        return fail(WEFT_ERROR_KERNEL, "in the IR of kernel %s, %s", image->name, reason);

    uint64_t instructions = 0;
    FOR_EACH_BLOCK (block, unit_kernel(unit)) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            TRY(verify_instruction(&verifier, instruction));
            instructions++;
        }
    }
    /* What the math library and unrolling add does not count against the user. */
    if (!verifier.strict)
        return WEFT_OK;
    TRY(verify_limit(image, instructions, MAX_INSTRUCTIONS, "instructions after inlining"));
    return verify_limit(image, verifier.private_bytes, MAX_PRIVATE_BYTES,
                        "bytes of private memory");
}
