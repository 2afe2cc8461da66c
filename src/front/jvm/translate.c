/* Runs the rounds, and turns the last one into a kernel image. */
#include "front/jvm/translator.h"

#include "analysis/pointers.h"
#include "base/error.h"
#include "ir/limits.h"
#include "ir/lines.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 100 };
enum { GAVE_UP = 1, NEXT_ROUND };

static const char FAST_MATH[] = "Lcom/aparapi/Kernel$FastMath;";

struct job {
    struct translator translator;
    const char *entry;
};

void *remember(struct translator *t, struct map *memo, const void *first, const void *second,
               size_t size) {
    struct map *inner = map_get(memo, first);
    if (!inner)
        map_put(t->arena, memo, first, inner = ARENA_NEW(t->arena, struct map, 1));
    void *memory = map_get(inner, second);
    if (!memory)
        map_put(t->arena, inner, second, memory = arena_allocate(t->arena, 1, size));
    return memory;
}

const char *lasting_text(struct translator *t, const char *text) {
    if (!text)
        return NULL;
    const char **copy = FACT(t, const char *, t->lasting, text);
    if (!*copy)
        *copy = arena_copy(t->lasting, text, strlen(text));
    return *copy;
}

void spend(struct translator *t, size_t steps) {
    t->round.steps += steps;
    if (t->round.steps > 2 * (size_t)MAX_INSTRUCTIONS)
        refuse(t, "too much code, once every call is inlined");
}

void start_next_round(struct translator *t) {
    longjmp(*t->escape, NEXT_ROUND);
}

void abandon_translation(struct translator *t) {
    longjmp(*t->escape, GAVE_UP);
}

static struct method *find_entry(struct translator *t, const char *name) {
    struct method *entry = resolve_method(t, t->kernel->class, name, "()V");
    if (!entry || entry->member->access & ACCESS_STATIC)
        refuse(t, "no method void %s()", name);
    t->fast_math = has_name(entry->member->annotations, FAST_MATH);
    for (struct class *class = t->kernel->class; class; class = superclass_of(t, class))
        t->fast_math |= has_name(file_of(t, class)->annotations, FAST_MATH);
    return entry;
}

static void run_round(struct translator *t, const char *entry) {
    struct unit *unit = t->unit;
    if (t->round.function)
        LLVMDeleteFunction(t->round.function);
    t->round = (struct round){0};
    t->frame = NULL;
    t->halted = false;
    if (++t->round_number > MAX_ROUNDS)
        refuse(t, "references that are too tangled to follow");
    if (!t->kernel) {
        add_kernel_path(t);
        t->cloned_fields = find_cloned_fields(t);
    }

    LLVMTypeRef type = LLVMFunctionType(unit->void_type, NULL, 0, false);
    t->round.function = LLVMAddFunction(unit->module, "round", type);
    t->round.prologue = LLVMAppendBasicBlockInContext(unit->context, t->round.function, "");
    LLVMBasicBlockRef start = LLVMAppendBasicBlockInContext(unit->context, t->round.function, "");
    LLVMPositionBuilderAtEnd(t->builder, start);
    struct operand kernel = reference_to(t, t->kernel);
    interpret_method(t, find_entry(t, entry), &kernel, 1);
    LLVMBuildRetVoid(t->builder);
    LLVMPositionBuilderAtEnd(t->builder, t->round.prologue);
    LLVMBuildBr(t->builder, start);
}

static void allow_fast_math(LLVMValueRef kernel) {
    FOR_EACH_BLOCK (block, kernel)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (LLVMCanValueUseFastMathFlags(instruction))
                LLVMSetFastMathFlags(instruction,
                                     LLVMFastMathAllowContract | LLVMFastMathAllowReassoc |
                                         LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc |
                                         LLVMFastMathNoSignedZeros);
}

static void mark_rows(const struct translator *t, LLVMValueRef kernel) {
    LLVMAttributeRef rows = LLVMCreateStringAttribute(t->unit->context, ROWS_ATTRIBUTE,
                                                      (unsigned)strlen(ROWS_ATTRIBUTE), "", 0);
    unsigned slot = 0;
    for (size_t i = 0; i < t->round.inputs.count; i++) {
        const struct input *input = t->round.inputs.items[i];
        if (fills_need(t->program, &input->source, NEED_ROWS))
            LLVMAddAttributeAtIndex(kernel, slot + 1, rows);
        slot += parameter_slot_count(&input->parameter);
    }
}

static void build_kernel(struct translator *t) {
    value_list placeholders = {0};
    for (size_t i = 0; i < t->round.inputs.count; i++) {
        const struct input *input = t->round.inputs.items[i];
        LIST_PUSH(t->arena, placeholders, input->value);
        if (input->count)
            LIST_PUSH(t->arena, placeholders, input->count);
    }
    LLVMTypeRef *types = ARENA_NEW(t->arena, LLVMTypeRef, placeholders.count);
    for (size_t i = 0; i < placeholders.count; i++)
        types[i] = LLVMTypeOf(placeholders.items[i]);
    LLVMValueRef kernel = LLVMAddFunction(
        t->unit->module, KERNEL_FUNCTION_NAME,
        LLVMFunctionType(t->unit->void_type, types, (unsigned)placeholders.count, false));
    add_function_attribute(kernel, "nounwind");
    add_function_attribute(kernel, "null_pointer_is_valid");
    mark_rows(t, kernel);
    move_body(t->round.function, kernel);
    LLVMDeleteFunction(t->round.function);
    for (unsigned i = 0; i < placeholders.count; i++)
        replace_instruction(placeholders.items[i], LLVMGetParam(kernel, i));
    if (t->fast_math)
        allow_fast_math(kernel);
}

static weft_status fill_program(struct translator *t, const char *entry) {
    struct jvm_program *program = t->program;
    struct kernel_image *image = &program->image;
    image->name = arena_format(t->lasting, "%s.%s", dotted(t, t->kernel->class->name), entry);
    image->parameter_count = t->round.inputs.count;
    image->parameters = ARENA_NEW(t->lasting, struct parameter, image->parameter_count);
    program->sources = ARENA_NEW(t->lasting, struct jvm_source, image->parameter_count);
    for (size_t i = 0; i < image->parameter_count; i++) {
        image->parameters[i] = t->round.inputs.items[i]->parameter;
        program->sources[i] = t->round.inputs.items[i]->source;
    }
    image->site_count = t->round.sites.count;
    image->sites = ARENA_NEW(t->lasting, struct site, image->site_count);
    program->sites = ARENA_NEW(t->lasting, struct jvm_site, image->site_count);
    for (size_t i = 0; i < image->site_count; i++) {
        image->sites[i] = t->round.sites.items[i].common;
        program->sites[i] = t->round.sites.items[i].java;
    }
    program->differs_from_bytecode |= t->fast_math;
    program->private_bytes = t->round.private_bytes;

    struct bytes bitcode;
    TRY(unit_check_well_formed(t->unit));
    TRY(unit_write_bitcode(t->unit, &bitcode));
    arena_defer(t->lasting, free, bitcode.data);
    image->bitcode = bitcode.data;
    image->bitcode_size = bitcode.size;
    return WEFT_OK;
}

static weft_status run_rounds(struct arena *lasting, void *context) {
    struct job *job = context;
    struct translator *t = &job->translator;
    jmp_buf escape;
    t->lasting = lasting;
    t->escape = &escape;
    if (setjmp(escape) == GAVE_UP)
        return WEFT_ERROR_KERNEL;
    do
        run_round(t, job->entry);
    while (t->round.learned);
    refuse_waits(t);
    keep_buffers_apart(t);
    build_kernel(t);
    return fill_program(t, job->entry);
}

static weft_status translate_in_unit(struct unit *unit, void *context) {
    struct job *job = context;
    job->translator.unit = unit;
    job->translator.arena = unit->arena;
    job->translator.builder = unit->builder;
    job->translator.lines = job->translator.host->keeps_lines ? line_table_begin(unit) : NULL;
    return arena_guard(job->translator.lasting, run_rounds, job);
}

weft_status jvm_translate(struct jvm_host *host, const char *entry, struct arena *arena,
                          struct jvm_program *program) {
    *program = (struct jvm_program){0};
    struct job job = {{.host = host, .lasting = arena, .program = program}, entry};
    return unit_run(translate_in_unit, &job);
}
