/* Each kernel is built in a module of its own, by the steps of translate_kernel. Nothing may
 * optimize it until its checks are in, since that would delete the faults that they must report. */
#include "front/c/translate.h"

#include "base/error.h"
#include "front/c/checks.h"
#include "front/c/debug_info.h"
#include "front/c/inline.h"
#include "front/c/printf.h"
#include "front/c/signature.h"
#include "front/c/variables.h"
#include "ir/builtins.h"
#include "ir/limits.h"
#include "ir/lines.h"
#include "ir/verify.h"

#include <llvm-c/DebugInfo.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
const char *const BITCODE_FLAGS[] = {
    "-DWEFT_KERNEL_PASS",
    /* Lifetimes and the bodies of inline functions, but no optimizing, not even by headers. */
    "-O1", "-Xclang", "-disable-llvm-passes", "-U__OPTIMIZE__", "-U_FORTIFY_SOURCE",
    /* Source types, and file names as they were spelled. */
    "-g", "-fdebug-compilation-dir=.", "-fno-discard-value-names",
    /* No arithmetic is undefined, and none calls a library. */
    "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno", "-fno-finite-math-only",
    "-fno-strict-float-cast-overflow", "-fcomplex-arithmetic=improved",
    "-fsanitize=integer-divide-by-zero", "-fsanitize-trap=integer-divide-by-zero",
    /* glibc defines these for gcc alone. */
    "-DCMPLX(x,y)=__builtin_complex((double)(x), (double)(y))",
    "-DCMPLXF(x,y)=__builtin_complex((float)(x), (float)(y))",
    /* So that a refusal names isdigit, and not what is inside its macro. */
    "-D__NO_CTYPE",
    NULL,
};
// clang-format on

/* What is still undefined is padding, or the result of an operation whose check always fails. */
static void define_operands(LLVMValueRef instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
        if (LLVMIsUndef(operand))
            LLVMSetOperand(instruction, (unsigned)i, LLVMConstNull(LLVMTypeOf(operand)));
    }
}

static void strip_debug_info(struct translation *translation) {
    struct unit *unit = translation->unit;
    value_list instructions = {0};
    if (translation->lines == WITH_LINES)
        instructions = list_instructions(unit, translation->kernel);
    LLVMMetadataRef *locations = ARENA_NEW(unit->arena, LLVMMetadataRef, instructions.count);
    for (size_t i = 0; i < instructions.count; i++)
        locations[i] = LLVMInstructionGetDebugLoc(instructions.items[i]);
    LLVMStripModuleDebugInfo(unit->module);

    struct line_table *table = instructions.count ? line_table_begin(unit) : NULL;
    for (size_t i = 0; i < instructions.count; i++) {
        if (!locations[i])
            continue;
        struct place place = place_of(unit, locations[i]);
        LLVMInstructionSetDebugLoc(instructions.items[i],
                                   line_location(table, place.file, place.line));
    }
}

static weft_status tidy(struct translation *translation) {
    struct unit *unit = translation->unit;
    strip_debug_info(translation);
    TRY(unit_check_well_formed(unit));
    TRY(unit_run_passes(unit, "function(early-cse,adce),globaldce", NULL));
    value_list instructions = list_instructions(unit, translation->kernel);
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef instruction = instructions.items[i];
        if (builtin_called(instruction) == BUILTIN_CHECK &&
            check_always_passes(LLVMGetOperand(instruction, CHECK_INDEX),
                                LLVMGetOperand(instruction, CHECK_LENGTH)))
            LLVMInstructionEraseFromParent(instruction);
        else
            define_operands(instruction);
    }
    return WEFT_OK;
}

static weft_status enforce_limits(struct translation *translation) {
    struct unit *unit = translation->unit;
    value_list instructions = list_instructions(unit, translation->kernel);
    if (instructions.count > MAX_INSTRUCTIONS)
        return refuse_size(translation);
    uint64_t total = 0, largest = 0;
    const char *name = "";
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef variable = LLVMIsAAllocaInst(instructions.items[i]);
        uint64_t size = variable ? type_size(unit, LLVMGetAllocatedType(variable)) : 0;
        total += size;
        if (size > largest) {
            largest = size;
            name = variable_name(unit, variable);
        }
    }
    if (total <= MAX_PRIVATE_BYTES)
        return WEFT_OK;
    set_location(translation, NULL);
    return refuse(translation, "give each item a part of a scratch buffer instead",
                  "an item has %" PRIu64 " bytes of private memory, %" PRIu64
                  " of them in '%s', and the limit is %d",
                  total, largest, name, MAX_PRIVATE_BYTES);
}

static weft_status encode(const struct translation *translation, struct bytes *encoded) {
    struct unit *unit = translation->unit;
    struct kernel_image image = {
        .name = value_name(translation->source),
        .arguments = translation->arguments.items,
        .argument_count = translation->arguments.count,
        .parameters = translation->parameters.items,
        .parameter_count = translation->parameters.count,
        .sites = translation->sites.items,
        .site_count = translation->sites.count,
        .formats = translation->formats.items,
        .format_count = translation->formats.count,
        .log_parameter = translation->log_parameter,
    };
    unit_dump(unit, "front");
    TRY(verify_kernel(unit, &image, STAGE_FRONT_END));
    struct bytes bitcode;
    TRY(unit_write_bitcode(unit, &bitcode));
    arena_defer(unit->arena, free, bitcode.data);
    image.bitcode = bitcode.data;
    image.bitcode_size = bitcode.size;
    TRY(image_encode(&image, encoded));
    arena_defer(unit->arena, free, encoded->data);
    return WEFT_OK;
}

static weft_status translate_kernel(struct translation *translation, struct bytes *image) {
    value_list arguments = {0};
    set_location(translation, NULL);
    if (LLVMGetLinkage(translation->source) == LLVMAvailableExternallyLinkage)
        return refuse(translation, "make it static", "an inline kernel has no address");
    TRY(begin_kernel(translation, &arguments));
    TRY(inline_source(translation, arguments.items));
    count_phases(translation);
    TRY(finish_signature(translation));
    TRY(promote_variables(translation));
    TRY(check_accesses(translation));
    retype_pointer_variables(translation);
    TRY(tidy(translation));
    TRY(enforce_limits(translation));
    return encode(translation, image);
}

/* An annotation starts with what it marks and its text. Each declaration may repeat it. */
static value_list find_kernels(struct unit *unit) {
    static const char MARK[] = "weft.kernel";
    LLVMValueRef global = LLVMGetNamedGlobal(unit->module, "llvm.global.annotations");
    LLVMValueRef annotations = global ? LLVMGetInitializer(global) : NULL;
    value_list kernels = {0};
    struct map found = {0};
    for (int i = 0; annotations && i < LLVMGetNumOperands(annotations); i++) {
        LLVMValueRef annotation = LLVMGetOperand(annotations, (unsigned)i);
        LLVMValueRef function = LLVMIsAFunction(LLVMGetOperand(annotation, 0));
        LLVMValueRef text = LLVMGetInitializer(LLVMGetOperand(annotation, 1));
        if (function && !LLVMIsDeclaration(function) && !map_get(&found, function) &&
            text == LLVMConstStringInContext2(unit->context, MARK, strlen(MARK), false)) {
            map_put(unit->arena, &found, function, function);
            LIST_PUSH(unit->arena, kernels, function);
        }
    }
    return kernels;
}

weft_status translate_kernels(struct unit *unit, struct bytes bitcode, enum line_keeping lines,
                              kernel_list *kernels, struct refusal *refusal) {
    const char *layout = arena_format(unit->arena, "%s", LLVMGetDataLayoutStr(unit->module));
    TRY(unit_read_bitcode(unit, bitcode.data, bitcode.size));
    LLVMModuleRef source = unit->module;
    LLVMSetIsNewDbgInfoFormat(source, false); /* the C API cannot read debug records */
    value_list functions = find_kernels(unit);
    for (size_t i = 0; i < functions.count; i++) {
        if (!LLVMGetSubprogram(functions.items[i]))
            return fail(WEFT_ERROR_KERNEL, "the kernel %s cannot have the nodebug attribute",
                        value_name(functions.items[i]));
        unit->module = LLVMModuleCreateWithNameInContext("weft", unit->context);
        LLVMSetDataLayout(unit->module, layout);
        struct translation translation = {
            .unit = unit, .source = functions.items[i], .lines = lines, .refusal = refusal};
        struct translated_kernel kernel = {.symbol = value_name(translation.source)};
        TRY(translate_kernel(&translation, &kernel.image));
        LIST_PUSH(unit->arena, *kernels, kernel);
        LLVMDisposeModule(unit->module);
        unit->module = source;
    }
    return WEFT_OK;
}

const char *const OVERFLOW_FLAGS[] = {"-fsanitize=signed-integer-overflow",
                                      "-fsanitize-trap=signed-integer-overflow", NULL};

weft_status find_folded_divisions(struct unit *unit, struct bytes bitcode, place_list *places) {
    TRY(unit_read_bitcode(unit, bitcode.data, bitcode.size));
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function)) {
        FOR_EACH_BLOCK (block, function) {
            LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
            if (LLVMIsABranchInst(branch) && fails_test_of_divisor(branch) &&
                LLVMInstructionGetDebugLoc(branch))
                LIST_PUSH(unit->arena, *places, place_of(unit, LLVMInstructionGetDebugLoc(branch)));
        }
    }
    return WEFT_OK;
}
