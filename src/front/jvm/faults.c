/* What goes wrong: refusals at compile time, and the sites of faults at run time. */
#include "front/jvm/translator.h"

#include "base/error.h"
#include "ir/lines.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char TAKES_STRING[] = "(Ljava/lang/String;)V";

static const char *const EXCEPTION_OF_SITE[] = {
    [SITE_INDEX] = "java/lang/ArrayIndexOutOfBoundsException",
    [SITE_NULL] = "java/lang/NullPointerException",
    [SITE_DIVISION] = "java/lang/ArithmeticException",
    [SITE_BARRIER] = "com/aparapi/exception/AparapiBrokenBarrierException",
};

static const char *source_of(struct translator *t, const struct class *class) {
    const char *source = class->file->source, *slash = strrchr(class->name, '/');
    if (source && slash && t->lines)
        return arena_format(t->arena, "%.*s/%s", (int)(slash - class->name), class->name, source);
    return source;
}

static const struct jvm_place *place_of(struct translator *t, const struct frame *frame) {
    if (!frame)
        return NULL;
    struct jvm_place **known = FACT(t, struct jvm_place *, frame->context, KEY(frame->at->offset));
    if (!*known) {
        const struct method *method = frame->method;
        *known = ARENA_NEW(t->lasting, struct jvm_place, 1);
        **known = (struct jvm_place){
            lasting_text(t, dotted(t, method->owner->name)), lasting_text(t, method->member->name),
            lasting_text(t, source_of(t, method->owner)),
            line_at(&method->member->code, frame->at->offset), place_of(t, frame->caller)};
    }
    return *known;
}

/* The innermost frame of the user's own code, and the call that it is making, if any. */
static const struct frame *user_frame(const struct translator *t, const struct frame **callee) {
    const struct frame *frame = t->frame;
    for (*callee = NULL; frame->caller && is_library(frame->method->owner); frame = frame->caller)
        *callee = frame;
    return frame;
}

void note_line(struct translator *t) {
    if (!t->lines)
        return;
    const struct frame *callee;
    const struct jvm_place *place = place_of(t, user_frame(t, &callee));
    LLVMSetCurrentDebugLocation2(
        t->builder,
        line_location(t->lines, place->file ? place->file : place->class_name, place->line));
}

static const char *describe_place(struct translator *t, const struct jvm_place *place) {
    const char *file = place->file ? place->file : "Unknown Source";
    if (place->line)
        file = arena_format(t->arena, "%s:%u", file, place->line);
    return arena_format(t->arena, "%s.%s(%s)", place->class_name, place->method, file);
}

void refuse(struct translator *t, const char *format, ...) {
    try_to_fix_switches(t); /* as in `if (verbose) System.out.println(...)` */
    char construct[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(construct, sizeof construct, format, arguments);
    va_end(arguments);

    const char *where = t->kernel ? dotted(t, t->kernel->class->name) : "the kernel";
    const struct frame *callee = NULL;
    if (t->frame)
        where = describe_place(t, place_of(t, user_frame(t, &callee)));
    if (callee)
        set_reason("%s has a call to %s.%s, which leads to %s", where,
                   dotted(t, callee->method->owner->name), callee->method->member->name, construct);
    else
        set_reason("%s has %s", where, construct);
    abandon_translation(t);
}

void require_ok(struct translator *t, weft_status status) {
    if (status != WEFT_OK)
        refuse(t, "%s", weft_last_error());
}

/* A fault ends the launch, so no handler may be waiting for it. */
static void require_uncaught(struct translator *t, const struct class *from, const char *thrown) {
    for (struct frame *frame = t->frame; frame; frame = frame->caller) {
        const struct code *code = &frame->method->member->code;
        spend(t, code->handlers.count);
        for (size_t i = 0; i < code->handlers.count; i++) {
            struct handler handler = code->handlers.items[i];
            if (frame->at->offset < handler.begin || frame->at->offset >= handler.end)
                continue;
            /* Only a record pattern starts a try at a call, and it has tested the receiver. */
            if (frame == t->frame && frame->at->opcode == OP_INVOKEVIRTUAL &&
                frame->at->offset == handler.begin)
                continue;
            if (handler.caught && !is_subtype(t, find_class(t, from, thrown),
                                              find_class(t, frame->method->owner, handler.caught)))
                continue;
            t->frame = frame;
            refuse(t, "a try block that could catch a %s", dotted(t, thrown));
        }
    }
}

static unsigned push_site(struct translator *t, enum site_kind kind, const char *detail,
                          int32_t parameter, struct jvm_site java) {
    const struct frame *callee;
    const struct jvm_place *place = place_of(t, user_frame(t, &callee));
    struct site common = {kind,
                          place->file ? place->file : place->class_name,
                          place->method,
                          place->line,
                          lasting_text(t, detail),
                          parameter};
    java.place = place_of(t, t->frame);
    LIST_PUSH(t->arena, t->round.sites, (struct site_pair){common, java});
    return (unsigned)t->round.sites.count - 1;
}

unsigned add_site(struct translator *t, enum site_kind kind, const char *detail,
                  int32_t parameter) {
    require_uncaught(t, t->kernel->class, EXCEPTION_OF_SITE[kind]);
    if (parameter != NO_PARAMETER)
        require_uncaught(t, t->kernel->class, EXCEPTION_OF_SITE[SITE_NULL]);
    return push_site(t, kind, detail, parameter, (struct jvm_site){0});
}

static unsigned add_failure(struct translator *t, const struct class *class,
                            const char *constructor, struct jvm_message message) {
    if (constructor)
        require_uncaught(t, class, class->name);
    for (size_t i = 0; i <= MAX_MESSAGE_VALUES; i++)
        message.pieces[i] = lasting_text(t, message.pieces[i]);
    struct jvm_site java = {NULL, class->handle, lasting_text(t, constructor), message};
    return push_site(t, SITE_FAILURE, dotted(t, class->name), NO_PARAMETER, java);
}

void check_index(struct translator *t, LLVMValueRef index, LLVMValueRef length, const char *name,
                 int32_t parameter) {
    index = LLVMBuildIntCast2(t->builder, index, t->unit->i64, true, "");
    length = LLVMBuildIntCast2(t->builder, length, t->unit->i64, true, "");
    if (!check_always_passes(index, length))
        build_check(t->unit, add_site(t, SITE_INDEX, name, parameter), index, length);
}

static void fault_if(struct translator *t, LLVMValueRef condition, unsigned site) {
    build_check_nonzero(t->unit, site, LLVMBuildNot(t->builder, condition, ""));
    t->halted |= condition == truth(t, true);
}

void fault_if_null(struct translator *t, LLVMValueRef is_null, const char *name) {
    if (!LLVMIsNull(is_null))
        fault_if(t, is_null, add_site(t, SITE_NULL, name, NO_PARAMETER));
}

void throw_if(struct translator *t, LLVMValueRef condition, const char *class, const char *text) {
    if (!LLVMIsNull(condition))
        fault_if(t, condition,
                 add_failure(t, class_named(t, class), TAKES_STRING,
                             (struct jvm_message){.pieces = {text}}));
}

/* Two i32 as a fault's index. */
static LLVMValueRef join_words(struct translator *t, LLVMValueRef low, LLVMValueRef high) {
    low = LLVMBuildZExt(t->builder, low, t->unit->i64, "");
    high = LLVMBuildZExt(t->builder, high, t->unit->i64, "");
    return LLVMBuildOr(t->builder, LLVMBuildShl(t->builder, high, const_i64(t->unit, 32), ""), low,
                       "");
}

void check_list_index(struct translator *t, LLVMValueRef index, LLVMValueRef length) {
    static const struct jvm_message MESSAGE = {{"Index ", " out of bounds for length "},
                                               .types = "II"};
    LLVMValueRef fits = both(t, compare(t, LLVMIntSGE, index, const_i32(t->unit, 0)),
                             compare(t, LLVMIntSLT, index, length));
    unsigned site = add_failure(t, class_named(t, "java/lang/IndexOutOfBoundsException"),
                                TAKES_STRING, MESSAGE);
    build_check(t->unit, site, join_words(t, index, length),
                fits); /* true is the greatest length */
}

void check_new_length(struct translator *t, LLVMValueRef length, int64_t room) {
    static const struct jvm_message MESSAGE = {{""}, .types = "I"};
    LLVMValueRef is_negative = compare(t, LLVMIntSLT, length, const_i32(t->unit, 0));
    if (LLVMIsNull(is_negative))
        return;
    unsigned site = add_failure(t, class_named(t, "java/lang/NegativeArraySizeException"),
                                TAKES_STRING, MESSAGE);
    build_check(t->unit, site, length, const_i64(t->unit, room + 1));
    t->halted |= is_negative == truth(t, true);
}

static struct operand throw_one(struct translator *t, struct operand exception, void *unused) {
    (void)unused;
    const struct origin *origin = only_origin(exception);
    if (origin->kind != ORIGIN_TEXT || !origin->constructor)
        refuse(t, "a throw of an exception that the work item did not create");
    if (origin->is_partial)
        refuse(t, "an exception whose message is not fixed text with up to 64 bits of numbers");
    build_check(t->unit, add_failure(t, origin->class, origin->constructor, origin->message),
                join_words(t, exception.index, exception.length), const_i64(t->unit, 0));
    t->halted = true;
    return zero_of(t, 'V');
}

void throw_exception(struct translator *t, struct operand exception) {
    for_each_origin(t, require_object(t, exception, "the exception"), throw_one, NULL);
}

void initialize_class(struct translator *t, struct class *class) {
    class->is_initialized = class->is_initialized || t->host->initialize(t->host, class->handle);
    if (class->is_initialized)
        return;
    require_uncaught(t, class, "java/lang/ExceptionInInitializerError");
    require_uncaught(t, class, "java/lang/NoClassDefFoundError");
    fault_if(t, truth(t, true), add_failure(t, class, NULL, (struct jvm_message){0}));
}
