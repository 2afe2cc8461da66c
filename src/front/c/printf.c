/* The code is written before the checks are, so they guard it too: %s may be given any pointer. */
#include "front/c/printf.h"

#include "base/error.h"
#include "front/c/constants.h"
#include "front/c/signature.h"
#include "ir/builtins.h"
#include "ir/printing.h"

#include <string.h>

struct string {
    LLVMValueRef start, length;
};

/* One call, on its way into a record. */
struct printing {
    struct translation *translation;
    LLVMValueRef *arguments, *end; /* those that no conversion has taken yet */
    value_list words;
    LIST(struct string) strings;
};

/* ---- Loops over bytes ---- */

struct byte_loop {
    LLVMValueRef counter, index;
    LLVMBasicBlockRef head, exit;
};

static void leave_loop_if(struct unit *unit, const struct byte_loop *loop, LLVMValueRef condition) {
    LLVMBasicBlockRef rest = append_block(unit, "");
    LLVMBuildCondBr(unit->builder, condition, loop->exit, rest);
    LLVMPositionBuilderAtEnd(unit->builder, rest);
}

/* The index goes from 0 up to the limit, as unsigned. */
static struct byte_loop begin_loop(struct unit *unit, LLVMValueRef limit) {
    struct byte_loop loop = {.counter = build_variable(unit, unit->i64)};
    loop.head = append_block(unit, "");
    loop.exit = append_block(unit, "");
    LLVMBuildStore(unit->builder, const_i64(unit, 0), loop.counter);
    LLVMBuildBr(unit->builder, loop.head);
    LLVMPositionBuilderAtEnd(unit->builder, loop.head);
    loop.index = LLVMBuildLoad2(unit->builder, unit->i64, loop.counter, "");
    leave_loop_if(unit, &loop, LLVMBuildICmp(unit->builder, LLVMIntUGE, loop.index, limit, ""));
    return loop;
}

static void end_loop(struct unit *unit, const struct byte_loop *loop) {
    LLVMBuildStore(unit->builder, LLVMBuildAdd(unit->builder, loop->index, const_i64(unit, 1), ""),
                   loop->counter);
    LLVMBuildBr(unit->builder, loop->head);
    LLVMPositionBuilderAtEnd(unit->builder, loop->exit);
}

static LLVMValueRef load_byte(struct unit *unit, LLVMValueRef start, LLVMValueRef index) {
    return LLVMBuildLoad2(unit->builder, unit->i8, build_byte_offset(unit, start, index), "");
}

static struct string measure_string(struct unit *unit, LLVMValueRef start, LLVMValueRef limit) {
    struct byte_loop loop = begin_loop(unit, limit);
    leave_loop_if(unit, &loop,
                  LLVMBuildIsNull(unit->builder, load_byte(unit, start, loop.index), ""));
    end_loop(unit, &loop);
    return (struct string){start, loop.index};
}

/* ---- Arguments ---- */

static const struct {
    const char *name, *conversion;
} PRINTED[] = {
    [PRINTED_NOTHING] = {"of a type that printf cannot take", "a cast to long or double"},
    [PRINTED_INT] = {"an int", "%d or %u"},
    [PRINTED_LONG] = {"a 64-bit integer", "%ld, %lu or %zu"},
    [PRINTED_DOUBLE] = {"a floating-point number", "%f or %g"},
    [PRINTED_STRING] = {"a pointer", "%s"},
};

static enum printed_type printed_type(const struct unit *unit, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return type == unit->i32       ? PRINTED_INT
           : type == unit->i64     ? PRINTED_LONG
           : type == unit->f64     ? PRINTED_DOUBLE
           : type == unit->pointer ? PRINTED_STRING
                                   : PRINTED_NOTHING;
}

/* `limit` is a string's precision. */
static weft_status take_argument(struct printing *printing, const char *spelling,
                                 enum printed_type wanted, LLVMValueRef limit) {
    struct unit *unit = printing->translation->unit;
    if (printing->arguments == printing->end)
        return refuse(printing->translation, "add the argument, or write %% for a percent sign",
                      "printf has no argument for '%s'", spelling);
    LLVMValueRef word = *printing->arguments++;
    enum printed_type type = printed_type(unit, word);
    if (type != wanted)
        return refuse(
            printing->translation,
            arena_format(unit->arena, "print that argument with %s", PRINTED[type].conversion),
            "printf's '%s' takes %s, but its argument is %s", spelling, PRINTED[wanted].name,
            PRINTED[type].name);
    if (type == PRINTED_STRING) {
        struct string string = measure_string(unit, word, limit);
        LIST_PUSH(unit->arena, printing->strings, string);
        word = string.length;
    }
    LIST_PUSH(unit->arena, printing->words,
              LLVMBuildSExtOrBitCast(unit->builder, word, unit->i64, ""));
    return WEFT_OK;
}

static weft_status take_conversion(struct printing *printing, const char *text, int *length) {
    struct unit *unit = printing->translation->unit;
    struct conversion conversion;
    bool is_printable = parse_conversion(text, &conversion);
    const char *spelling = arena_copy(unit->arena, text, (size_t)conversion.length);
    *length = conversion.length;
    if (!is_printable)
        return refuse(printing->translation,
                      "a kernel can print %d %i %u %o %x %c %s %f %e %g %a and %%; for a pointer, "
                      "print an index",
                      "a kernel's printf cannot use '%s'", spelling);
    if (conversion.width == FROM_ARGUMENT)
        TRY(take_argument(printing, spelling, PRINTED_INT, NULL));
    LLVMValueRef limit = const_i64(unit, conversion.precision); /* negative is none */
    if (conversion.precision == FROM_ARGUMENT) {
        TRY(take_argument(printing, spelling, PRINTED_INT, NULL));
        limit = LLVMBuildSExt(unit->builder, printing->arguments[-1], unit->i64, "");
    }
    return conversion.type == PRINTED_NOTHING
               ? WEFT_OK
               : take_argument(printing, spelling, conversion.type, limit);
}

/* ---- The record ---- */

static weft_status open_log(struct translation *translation) {
    struct unit *unit = translation->unit;
    if (translation->log)
        return WEFT_OK;
    translation->log_parameter = (uint32_t)translation->parameters.count;
    translation->phase = build_variable(unit, unit->i32);
    return add_hidden_buffer(translation, "printf's output", &translation->log);
}

static LLVMValueRef add_to_header(const struct translation *translation, size_t member,
                                  LLVMValueRef amount) {
    struct unit *unit = translation->unit;
    return build_atomic(unit, ATOMIC_ADD, advance_pointer(unit, translation->log, member), amount,
                        NULL);
}

static LLVMValueRef count_words(const struct printing *printing) {
    struct unit *unit = printing->translation->unit;
    size_t fixed = LOG_RECORD_WORDS + printing->words.count;
    LLVMValueRef bytes = const_i64(unit, (int64_t)((fixed + 1) * sizeof(uint64_t) - 1));
    for (size_t i = 0; i < printing->strings.count; i++)
        bytes = LLVMBuildAdd(unit->builder, bytes, printing->strings.items[i].length, "");
    return LLVMBuildUDiv(unit->builder, bytes, const_i64(unit, sizeof(uint64_t)), "");
}

/* `offset` counts bytes from the start of the log. What does not fit goes to its last word, with no
 * branch: one that an atomic decides would make a loop around it look like a spin. */
static void store_in_log(const struct translation *translation, LLVMValueRef offset,
                         LLVMValueRef value) {
    struct unit *unit = translation->unit;
    LLVMTypeRef type = LLVMTypeOf(value);
    offset = build_simple_intrinsic(
        unit, "llvm.umin", (LLVMValueRef[]){offset, const_i64(unit, LOG_BYTES - sizeof(uint64_t))});
    LLVMValueRef index =
        LLVMBuildUDiv(unit->builder, offset, const_i64(unit, (int64_t)type_size(unit, type)), "");
    LLVMBuildStore(unit->builder, value,
                   LLVMBuildGEP2(unit->builder, type, translation->log, &index, 1, ""));
}

static void append_record(const struct printing *printing) {
    const struct translation *translation = printing->translation;
    struct unit *unit = translation->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef words = count_words(printing);
    add_to_header(translation, offsetof(struct log_header, calls), const_i64(unit, 1));
    LLVMValueRef record = LLVMBuildMul(
        builder, add_to_header(translation, offsetof(struct log_header, claimed), words),
        const_i64(unit, sizeof(uint64_t)), "");
#define AT(offset)                                                                                 \
    LLVMBuildAdd(builder, record,                                                                  \
                 const_i64(unit, (int64_t)(sizeof(struct log_header) + (offset))), "")
#define STORE(member, value)                                                                       \
    store_in_log(translation, AT(offsetof(struct log_record, member)), value)
    STORE(words, words);
    STORE(format, const_i32(unit, (int64_t)translation->formats.count));
    STORE(pass, build_pass(unit));
    STORE(phase, LLVMBuildLoad2(builder, unit->i32, translation->phase, ""));
    for (unsigned d = 0; d < 3; d++)
        STORE(item[d], build_geometry(unit, BUILTIN_GLOBAL_ID, d));
    size_t offset = sizeof(struct log_record);
    for (size_t i = 0; i < printing->words.count; i++, offset += sizeof(uint64_t))
        store_in_log(translation, AT(offset), printing->words.items[i]);
    LLVMValueRef text = AT(offset);
#undef STORE
#undef AT
    for (size_t i = 0; i < printing->strings.count; i++) {
        struct string string = printing->strings.items[i];
        struct byte_loop loop = begin_loop(unit, string.length);
        LLVMValueRef byte = load_byte(unit, string.start, loop.index);
        store_in_log(translation, LLVMBuildAdd(builder, text, loop.index, ""), byte);
        end_loop(unit, &loop);
        text = LLVMBuildAdd(builder, text, string.length, "");
    }
}

/* ---- Calls ---- */

static bool calls(LLVMValueRef call, const char *name) {
    return strcmp(value_name(called_function(call)), name) == 0;
}

bool is_printing_call(const struct unit *unit, LLVMValueRef call) {
    return (calls(call, "printf") || calls(call, "puts") || calls(call, "putchar")) &&
           LLVMTypeOf(call) == unit->i32 && LLVMGetNumArgOperands(call);
}

weft_status translate_printing_call(struct translation *translation, LLVMValueRef call,
                                    LLVMValueRef *arguments, LLVMValueRef *result) {
    struct unit *unit = translation->unit;
    struct printing printing = {.translation = translation,
                                .arguments = arguments + calls(call, "printf"),
                                .end = arguments + LLVMGetNumArgOperands(call)};
    const char *format = calls(call, "puts")      ? "%s\n"
                         : calls(call, "putchar") ? "%c"
                                                  : constant_string(unit, LLVMGetOperand(call, 0));
    if (!format)
        return refuse(translation, "write the format in the call, and print other text with %s",
                      "printf's format must be a string literal in a kernel");
    int length;
    for (const char *text = format; (text = strchr(text, '%')); text += length)
        TRY(take_conversion(&printing, text, &length));
    if (printing.arguments != printing.end)
        return refuse(translation, "give each argument a conversion, such as %d",
                      "printf has more arguments than its format uses");

    TRY(open_log(translation));
    append_record(&printing);
    LIST_PUSH(unit->arena, translation->formats, format);
    *result = calls(call, "putchar")
                  ? LLVMBuildAnd(unit->builder, arguments[0], const_i32(unit, UINT8_MAX), "")
                  : const_i32(unit, 0);
    return WEFT_OK;
}

void count_phases(struct translation *translation) {
    struct unit *unit = translation->unit;
    LLVMValueRef phase = translation->phase;
    if (!phase)
        return;
    value_list instructions = list_instructions(unit, translation->kernel);
    LLVMPositionBuilderBefore(
        unit->builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(translation->kernel)));
    LLVMBuildStore(unit->builder, const_i32(unit, 0), phase);
    for (size_t i = 0; i < instructions.count; i++) {
        if (builtin_called(instructions.items[i]) != BUILTIN_BARRIER)
            continue;
        LLVMPositionBuilderBefore(unit->builder, instructions.items[i]);
        LLVMValueRef passed = LLVMBuildLoad2(unit->builder, unit->i32, phase, "");
        LLVMBuildStore(unit->builder, LLVMBuildAdd(unit->builder, passed, const_i32(unit, 1), ""),
                       phase);
    }
}
