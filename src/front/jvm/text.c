/* Strings and exceptions, as far as `throw new E("bad index " + i)` and `assert` need them.
 *
 * The text is known at compile time. Up to 64 bits of the numbers and enum constants in it travel
 * in the reference's index and length, and from there in the fault. Other text may be passed
 * around, as to a method that only the host runs, but not thrown. A StringBuilder, and an exception
 * that is not yet constructed, would change under their other references, so they stay on the
 * stack. */
#include "front/jvm/translator.h"

#include <string.h>

static const char STRING[] = "java/lang/String", BUILDER[] = "java/lang/StringBuilder";

enum { RECIPE_ARGUMENT = 1, RECIPE_CONSTANT = 2, MAX_TEXT_BYTES = 4096 };

struct text {
    struct jvm_message message;
    LLVMValueRef words[MAX_MESSAGE_VALUES];
    size_t word_count;
    bool is_partial;
};

static bool is_named(const struct class *class, const char *name) {
    return class && strcmp(class->name, name) == 0;
}

static void append_piece(struct translator *t, struct text *text, const char *piece,
                         size_t length) {
    const char **last = &text->message.pieces[strlen(text->message.types)];
    *last = arena_format(t->arena, "%s%.*s", *last ? *last : "", (int)length, piece);
    spend(t, strlen(*last) / 64);
    if (strlen(*last) > MAX_TEXT_BYTES)
        refuse(t, "a string of more than %d bytes", MAX_TEXT_BYTES);
}

static size_t words_in(char type) {
    return primitive_size(type) == 8 ? 2 : 1;
}

static bool has_room(const struct text *text, char type) {
    return text->word_count + words_in(type) <= MAX_MESSAGE_VALUES;
}

static void append_words(struct text *text, char type, const LLVMValueRef *words) {
    text->is_partial |= !has_room(text, type);
    if (text->is_partial)
        return;
    for (size_t i = 0; i < words_in(type); i++)
        text->words[text->word_count++] = words[i];
    text->message.types[strlen(text->message.types)] = type;
}

static void append_bits(struct translator *t, struct text *text, char type, LLVMValueRef value) {
    struct unit *unit = t->unit;
    value =
        LLVMBuildBitCast(t->builder, value, primitive_size(type) == 8 ? unit->i64 : unit->i32, "");
    LLVMValueRef words[MAX_MESSAGE_VALUES] = {LLVMBuildTrunc(t->builder, value, unit->i32, "")};
    if (primitive_size(type) == 8)
        words[1] = LLVMBuildTrunc(
            t->builder, LLVMBuildLShr(t->builder, value, const_i64(unit, 32), ""), unit->i32, "");
    append_words(text, type, words);
}

static struct operand ordinal_in_message(struct translator *t, struct operand constant,
                                         void *unused) {
    (void)unused;
    return only_origin(constant) == t->null ? number('I', const_i32(t->unit, -1))
                                            : read_ordinal(t, constant);
}

/* A message has room for the constants of one enum. */
static void use_enumeration(struct text *text, jvm_class enumeration) {
    text->is_partial |= text->message.enumeration && text->message.enumeration != enumeration;
    text->message.enumeration = enumeration;
}

/* Returns whether the reference is always a constant of an enum, or null. */
static bool append_constant(struct translator *t, struct text *text, struct operand reference) {
    const struct class *class = NULL;
    if (t->halted)
        return true;
    for (size_t i = set_has(reference.origins, t->null); i < reference.origins.count; i++) {
        const struct origin *origin = reference.origins.items[i];
        const struct class *own = origin->kind == ORIGIN_TEXT ? NULL : enum_of(t, origin->class);
        if (!own || (class && own != class))
            return false;
        class = own;
    }
    if (class)
        use_enumeration(text, class->handle);
    LLVMValueRef ordinal = for_each_origin(t, reference, ordinal_in_message, NULL).value;
    if (!t->halted)
        append_words(text, 'E', &ordinal);
    return true;
}

static void append(struct translator *t, struct text *text, char type, struct operand operand) {
    int64_t constant;
    if (strchr("BSIJ", type) && is_constant_int(operand.value, &constant)) {
        const char *digits = arena_format(t->arena, "%lld", (long long)constant);
        append_piece(t, text, digits, strlen(digits));
        return;
    }
    /* The JDK's messages are not the program's, so a helper such as Math.clamp still compiles. */
    if (operand.type != 'L' && is_library(t->frame->method->owner) && !has_room(text, type)) {
        append_piece(t, text, "?", 1);
        return;
    }
    if (operand.type != 'L') {
        append_bits(t, text, type, operand.value);
        return;
    }
    if (append_constant(t, text, operand))
        return;
    /* Any other object's toString() could do anything. */
    for (size_t i = 0; i < operand.origins.count; i++) {
        const struct class *class = operand.origins.items[i]->class;
        if (class && !is_named(class, STRING) && !is_named(class, BUILDER))
            refuse(t, "work on strings");
    }
    const struct origin *origin = only_origin(operand);
    bool is_known = origin && origin->kind == ORIGIN_TEXT && !origin->is_partial;
    if (!is_known && is_library(t->frame->method->owner))
        append_piece(t, text, "?", 1);
    else
        text->is_partial |= !is_known;
    if (!is_known || text->is_partial)
        return;
    if (origin->message.enumeration)
        use_enumeration(text, origin->message.enumeration);
    const LLVMValueRef *words = &operand.parts[1];
    for (size_t i = 0; i <= MAX_MESSAGE_VALUES; i++) {
        const char *piece = origin->message.pieces[i];
        if (piece)
            append_piece(t, text, piece, strlen(piece));
        if (origin->message.types[i])
            append_words(text, origin->message.types[i], words++);
    }
}

static bool is_same_message(const struct jvm_message *a, const struct jvm_message *b) {
    for (size_t i = 0; i <= MAX_MESSAGE_VALUES; i++)
        if (strcmp(a->pieces[i] ? a->pieces[i] : "", b->pieces[i] ? b->pieces[i] : "") != 0)
            return false;
    return strcmp(a->types, b->types) == 0 && a->enumeration == b->enumeration;
}

/* An instruction gives the same origin in every round, unless its text has changed. */
static struct operand finish_text(struct translator *t, struct class *class,
                                  const struct text *text) {
    const void *place = FACT(t, char, t->frame->context, t->frame->at);
    struct origin **origin = FACT(t, struct origin *, place, "text");
    if (!*origin || (*origin)->is_partial != text->is_partial ||
        !is_same_message(&(*origin)->message, &text->message)) {
        *origin = add_origin(t, ORIGIN_TEXT, class, "a string");
        (*origin)->message = text->message;
        (*origin)->is_partial = text->is_partial;
    }
    struct operand reference = reference_to(t, *origin);
    for (size_t i = 0; i < text->word_count; i++)
        reference.parts[1 + i] = text->words[i];
    return reference;
}

struct operand text_constant(struct translator *t, const char *characters) {
    struct text text = {.message.pieces = {characters}};
    return finish_text(t, class_named(t, STRING), &text);
}

struct operand text_of(struct translator *t, struct operand object) {
    struct text text = {0};
    append(t, &text, 'L', object);
    return finish_text(t, class_named(t, STRING), &text);
}

bool is_text_class(struct translator *t, const struct class *class) {
    return is_named(class, STRING) || is_named(class, BUILDER) ||
           is_subtype(t, class, class_named(t, "java/lang/Throwable"));
}

struct operand allocate_text(struct translator *t, struct class *class) {
    if (is_named(class, STRING))
        refuse(t, "work on strings");
    return finish_text(t, class, &(struct text){0});
}

void require_finished_text(struct translator *t, struct operand operand) {
    for (size_t i = 0; i < operand.origins.count; i++) {
        const struct origin *origin = operand.origins.items[i];
        if (origin->kind == ORIGIN_TEXT && !origin->constructor && !is_named(origin->class, STRING))
            refuse(t, "work on strings");
    }
}

static bool is_on_stack(const struct frame *frame, const struct origin *origin) {
    for (size_t slot = frame->local_count; slot < frame->slot_count; slot++)
        if (set_has(frame->slots[slot].origins, origin))
            return true;
    return false;
}

static void construct(struct translator *t, const struct constant *name,
                      const struct origin *unfinished, const struct text *text) {
    bool is_builder = is_named(unfinished->class, BUILDER);
    if (is_builder && strcmp(name->descriptor, "(I)V") == 0)
        refuse(t, "work on strings");
    struct operand finished = finish_text(t, unfinished->class, text);
    if (!is_builder)
        only_origin(finished)->constructor = name->descriptor;
    for (size_t slot = t->frame->local_count; slot < t->frame->slot_count; slot++)
        if (only_origin(t->frame->slots[slot]) == unfinished)
            t->frame->slots[slot] = finished;
}

void call_text_method(struct translator *t, const struct constant *name,
                      const struct operand *arguments, size_t count) {
    const struct origin *receiver = count ? only_origin(arguments[0]) : NULL;
    bool constructs = strcmp(name->name, "<init>") == 0;
    bool appends = strcmp(name->name, "append") == 0;
    bool builds = receiver && is_named(receiver->class, BUILDER) &&
                  !is_on_stack(t->frame, receiver) &&
                  (appends || strcmp(name->name, "toString") == 0);
    /* An exception's constructor gets null for all but its message, as a MatchException's does. */
    while (constructs && receiver && !is_named(receiver->class, BUILDER) && count > 1 &&
           only_origin(arguments[count - 1]) == t->null)
        count--;
    if (!receiver || receiver->kind != ORIGIN_TEXT || count > 2 || !(constructs || builds))
        refuse(t, "a call to %s.%s", dotted(t, name->owner), name->name);

    struct text text = {.message.pieces = {count == 2 ? "" : NULL}};
    if (builds)
        append(t, &text, 'L', arguments[0]);
    if (count == 2 && constructs && arguments[1].type != 'L')
        append_bits(t, &text, name->descriptor[1], arguments[1].value);
    else if (count == 2)
        append(t, &text, name->descriptor[1], arguments[1]);
    if (constructs)
        construct(t, name, receiver, &text);
    else
        push(t, finish_text(t, appends ? receiver->class : class_named(t, STRING), &text));
}

struct operand concatenate(struct translator *t, const struct call *call,
                           const struct bootstrap *bootstrap) {
    struct text text = {0};
    const char *type = call->descriptor + 1;
    size_t next_argument = 0, next_constant = 1;
    for (const char *recipe = bootstrap->arguments.items[0]->text; *recipe;) {
        size_t plain = strcspn(recipe, (const char[]){RECIPE_ARGUMENT, RECIPE_CONSTANT, 0});
        if (plain) {
            append_piece(t, &text, recipe, plain);
        } else if (*recipe == RECIPE_ARGUMENT) {
            require_well_formed(t, next_argument < call->count);
            append(t, &text, *type, call->arguments[next_argument++]);
            type = skip_type(type);
        } else {
            require_well_formed(t, next_constant < bootstrap->arguments.count);
            const char *piece = bootstrap->arguments.items[next_constant++]->text;
            append_piece(t, &text, piece, strlen(piece));
        }
        recipe += plain ? plain : 1;
    }
    return finish_text(t, class_named(t, STRING), &text);
}
