/* Every built-in, access and branch becomes a call of one hook, which also watches arithmetic. */
#include "traced_kernel.h"

#include "../../random/random.h"
#include "analysis/pointers.h"
#include "ir/builtins.h"

#include <llvm-c/ExecutionEngine.h>

#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* A buffer's address is one more than its parameter's number, in bits that real ones leave clear.
 */
enum { BUFFER_SHIFT = 48, BRANCHES_FOR_AN_ITEM = 400 };

struct event {
    LLVMOpcode opcode;
    enum builtin builtin;
    unsigned dimension, bits; /* of an access or of arithmetic */
    bool reads, writes;
};

struct traced_kernel {
    struct unit *unit;
    struct event *events;
    size_t event_count;
    void (*run_item)(void);

    const struct footprint_query *query;
    int32_t item[3], pass, branches_left;
    jmp_buf stop;
    struct trace trace;
};

/* ---- The hook ---- */

static int64_t geometry_value(const struct traced_kernel *kernel, const struct event *event) {
    const struct geometry *geometry = kernel->query->geometry;
    unsigned d = event->dimension;
    switch (event->builtin) {
    case BUILTIN_GLOBAL_ID: return geometry->origin[d] + kernel->item[d];
    case BUILTIN_GLOBAL_SIZE: return geometry->size[d];
    case BUILTIN_LOCAL_ID: return kernel->item[d] % geometry->group[d];
    case BUILTIN_LOCAL_SIZE: return geometry->group[d];
    case BUILTIN_GROUP_ID: return kernel->item[d] / geometry->group[d];
    case BUILTIN_GROUP_COUNT: return geometry->size[d] / geometry->group[d];
    default: return kernel->pass;
    }
}

static int64_t note_access(struct traced_kernel *kernel, const struct event *event,
                           uint64_t address) {
    uint64_t buffer = address >> BUFFER_SHIFT, offset = address - (buffer << BUFFER_SHIFT);
    if (!buffer)
        return 1;
    for (int writes = !event->reads; writes <= event->writes; writes++)
        LIST_PUSH(kernel->unit->arena, kernel->trace.accesses,
                  (struct traced_access){
                      (unsigned)buffer - 1, writes, {offset, offset + event->bits / 8}});
    struct random random = {address};
    return random_chance(&random, 70) ? random_below(&random, 12) - 2
                                      : (int64_t)random_bits(&random);
}

static bool wraps(const struct event *event, int64_t left, int64_t right, bool is_signed) {
    __int128 modulus = (__int128)1 << event->bits, least = is_signed ? -modulus / 2 : 0;
    __int128 a = left < least ? left + modulus : left, b = right < least ? right + modulus : right;
    __int128 exact = event->opcode == LLVMAdd   ? a + b
                     : event->opcode == LLVMSub ? a - b
                     : event->opcode == LLVMMul ? a * b
                                                : a * ((__int128)1 << (b & 63));
    return exact < least || exact >= least + modulus;
}

static int64_t hook(struct traced_kernel *kernel, int64_t number, int64_t a, int64_t b) {
    if (number < 0)
        return (int64_t)kernel->query->slots[a];
    const struct event *event = &kernel->events[number];
    uint8_t *mishaps = &kernel->trace.mishaps[number];
    if (event->reads || event->writes)
        return note_access(kernel, event, a);
    if (event->builtin <= BUILTIN_PASS)
        return geometry_value(kernel, event);
    if (event->builtin == BUILTIN_CHECK && (uint64_t)a >= (uint64_t)b) {
        *mishaps = CHECK_FAILED;
        longjmp(kernel->stop, 1);
    }
    if (event->opcode == LLVMBr && !kernel->branches_left--)
        longjmp(kernel->stop, 1);
    if (event->bits)
        *mishaps |= wraps(event, a, b, true) * WRAPPED_SIGNED |
                    wraps(event, a, b, false) * WRAPPED_UNSIGNED;
    return 0;
}

/* ---- Instrumenting ---- */

static LLVMValueRef address_constant(const struct unit *unit, uintptr_t address) {
    return LLVMConstIntToPtr(const_i64(unit, (int64_t)address), unit->pointer);
}

/* Null operands stand for 0. */
static LLVMValueRef call_hook(struct traced_kernel *kernel, int64_t number, LLVMValueRef a,
                              LLVMValueRef b) {
    struct unit *unit = kernel->unit;
    LLVMValueRef arguments[] = {address_constant(unit, (uintptr_t)kernel), const_i64(unit, number),
                                a, b};
    for (size_t i = 2; i < 4; i++)
        arguments[i] = !arguments[i] ? const_i64(unit, 0)
                       : is_pointer(arguments[i])
                           ? LLVMBuildPtrToInt(unit->builder, arguments[i], unit->i64, "")
                           : LLVMBuildIntCast2(unit->builder, arguments[i], unit->i64, true, "");
    LLVMTypeRef types[] = {unit->pointer, unit->i64, unit->i64, unit->i64};
    return LLVMBuildCall2(unit->builder, LLVMFunctionType(unit->i64, types, 4, false),
                          address_constant(unit, (uintptr_t)hook), arguments, 4, "");
}

static void replace_with(struct unit *unit, LLVMValueRef instruction, LLVMValueRef result) {
    if (LLVMGetFirstUse(instruction))
        LLVMReplaceAllUsesWith(instruction, LLVMBuildTruncOrBitCast(unit->builder, result,
                                                                    LLVMTypeOf(instruction), ""));
    LLVMInstructionEraseFromParent(instruction);
}

static void instrument(struct traced_kernel *kernel, LLVMValueRef instruction, int64_t number) {
    struct unit *unit = kernel->unit;
    struct event *event = &kernel->events[number];
    *event =
        (struct event){.opcode = opcode_of(instruction), .builtin = builtin_called(instruction)};
    LLVMPositionBuilderBefore(unit->builder, instruction);
    if (accessed_pointer(instruction) && !LLVMIsAMemSetInst(instruction)) {
        event->reads = access_reads(instruction);
        event->writes = access_writes(instruction);
        event->bits = LLVMGetIntTypeWidth(accessed_type(instruction));
        replace_with(unit, instruction,
                     call_hook(kernel, number, accessed_pointer(instruction), NULL));
    } else if (event->builtin == BUILTIN_CHECK) {
        call_hook(kernel, number, LLVMGetOperand(instruction, CHECK_INDEX),
                  LLVMGetOperand(instruction, CHECK_LENGTH));
        /* Within one block, code generation may move a division ahead of its check. */
        split_block_before(unit, instruction);
        LLVMBuildBr(unit->builder, LLVMGetInstructionParent(instruction));
        LLVMInstructionEraseFromParent(instruction);
    } else if (event->builtin != NOT_A_BUILTIN) {
        event->dimension =
            builtin_has_dimension(event->builtin) ? builtin_selector(instruction) : 0;
        replace_with(unit, instruction, call_hook(kernel, number, NULL, NULL));
    } else if (event->opcode == LLVMBr) {
        call_hook(kernel, number, NULL, NULL);
    } else if ((event->opcode == LLVMAdd || event->opcode == LLVMSub || event->opcode == LLVMMul ||
                event->opcode == LLVMShl) &&
               LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) < 64) {
        event->bits = LLVMGetIntTypeWidth(LLVMTypeOf(instruction));
        call_hook(kernel, number, LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1));
    }
}

/* Leaves the function with no use for its parameters, so that it can be called with none. */
static void supply_parameters(struct traced_kernel *kernel, LLVMValueRef function,
                              const struct kernel_image *image) {
    struct unit *unit = kernel->unit;
    LLVMPositionBuilderBefore(unit->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    for (unsigned i = 0, slot = 0; i < image->parameter_count; i++, slot++) {
        if (image->parameters[i].kind != PARAMETER_SCALAR)
            LLVMReplaceAllUsesWith(LLVMGetParam(function, slot++),
                                   address_constant(unit, (uintptr_t)(i + 1) << BUFFER_SHIFT));
        LLVMValueRef parameter = LLVMGetParam(function, slot);
        LLVMValueRef bits = call_hook(kernel, -1, const_i64(unit, slot), NULL);
        LLVMReplaceAllUsesWith(
            parameter, LLVMBuildTruncOrBitCast(unit->builder, bits, LLVMTypeOf(parameter), ""));
    }
}

static void dispose_engine(void *engine) {
    LLVMDisposeExecutionEngine(engine);
}

struct traced_kernel *trace_kernel(struct unit *unit, const struct kernel_image *image) {
    LLVMModuleRef copy = LLVMCloneModule(unit->module);
    LLVMValueRef function = LLVMGetNamedFunction(copy, KERNEL_FUNCTION_NAME);
    value_list instructions = list_instructions(unit, function);
    struct traced_kernel *kernel = ARENA_NEW(unit->arena, struct traced_kernel, 1);
    kernel->unit = unit;
    kernel->event_count = instructions.count;
    kernel->events = ARENA_NEW(unit->arena, struct event, instructions.count);
    kernel->trace.mishaps = ARENA_NEW(unit->arena, uint8_t, instructions.count);
    for (size_t i = 0; i < instructions.count; i++)
        instrument(kernel, instructions.items[i], (int64_t)i);
    supply_parameters(kernel, function, image);

    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMSetDataLayout(copy, "");
    struct LLVMMCJITCompilerOptions options;
    LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
    LLVMExecutionEngineRef engine;
    char *message;
    if (LLVMCreateMCJITCompilerForModule(&engine, copy, &options, sizeof options, &message))
        fail_msg("%s", message);
    arena_defer(unit->arena, dispose_engine, engine);
    kernel->run_item = (void (*)(void))LLVMGetFunctionAddress(engine, KERNEL_FUNCTION_NAME);
    return kernel;
}

/* ---- Running ---- */

static void run_item(struct traced_kernel *kernel) {
    kernel->branches_left = BRANCHES_FOR_AN_ITEM;
    if (setjmp(kernel->stop))
        kernel->trace.unfinished = true;
    else
        kernel->run_item();
}

struct trace *run_traced(struct traced_kernel *kernel, const struct footprint_query *query) {
    kernel->query = query;
    kernel->trace.accesses.count = 0;
    kernel->trace.unfinished = false;
    memset(kernel->trace.mishaps, 0, kernel->event_count);
    const struct box *box = &query->box;
    int32_t *item = kernel->item;
    for (kernel->pass = 0; kernel->pass < query->passes; kernel->pass++)
        for (item[2] = box->begin[2]; item[2] < box->end[2]; item[2]++)
            for (item[1] = box->begin[1]; item[1] < box->end[1]; item[1]++)
                for (item[0] = box->begin[0]; item[0] < box->end[0]; item[0]++)
                    run_item(kernel);
    return &kernel->trace;
}
