#include "front/jvm/class_file.h"

#include "base/error.h"
#include "front/jvm/cursor.h"
#include "front/jvm/descriptor.h"

#include <string.h>

#define CLASS_FILE_MAGIC UINT32_C(0xCAFEBABE)
enum { MAX_CODE_BYTES = 65535, MAX_ANNOTATION_DEPTH = 32 };

/* After a problem the reader goes on with harmless values, and every loop stops. */
struct reader {
    struct arena *arena;
    struct class_file *file;
    const char *problem;
};

static void require(struct reader *reader, bool condition, const char *problem) {
    if (!condition && !reader->problem)
        reader->problem = problem;
}

static bool is_sound(struct reader *reader, const struct cursor *cursor) {
    require(reader, !cursor->overran, "it is cut short");
    return !reader->problem;
}

#define FOR_EACH_ENTRY(reader, cursor)                                                             \
    for (unsigned left = read_u2(cursor); is_sound(reader, cursor) && left; left--)

/* ---- Constants ---- */

const struct constant *constant_at(const struct class_file *file, uint32_t index) {
    return &file->constants[index < file->constant_count ? index : 0];
}

static const struct constant *expect(struct reader *reader, uint16_t index, enum constant_tag tag) {
    const struct constant *constant = constant_at(reader->file, index);
    require(reader, constant->tag == tag, "a constant is missing or of the wrong kind");
    return constant;
}

static const char *text_at(struct reader *reader, uint16_t index) {
    return expect(reader, index, CONSTANT_UTF8)->text;
}

static const char *optional_class(struct reader *reader, uint16_t index) {
    return index ? expect(reader, index, CONSTANT_CLASS)->text : NULL;
}

static bool is_modified_utf8(struct cursor text) {
    while (cursor_left(&text)) {
        uint32_t lead = read_unsigned(&text, 1);
        if (!lead || lead >= 0xF0 || (lead & 0xC0) == 0x80)
            return false;
        for (int trailing = (lead >= 0xC0) + (lead >= 0xE0); trailing; trailing--)
            if ((read_unsigned(&text, 1) & 0xC0) != 0x80)
                return false;
    }
    return true;
}

static void read_constant(struct reader *reader, struct cursor *in, struct constant *constant) {
    constant->tag = read_unsigned(in, 1);
    switch (constant->tag) {
    case CONSTANT_UTF8: {
        struct cursor text = cursor_take(in, read_u2(in));
        require(reader, is_modified_utf8(text), "a name is not valid text");
        constant->text = arena_copy(reader->arena, text.next, cursor_left(&text));
        break;
    }
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE: constant->bits = (uint64_t)read_unsigned(in, 4) << 32; /* fall through */
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT: constant->bits |= read_unsigned(in, 4); break;
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
    case CONSTANT_MODULE:
    case CONSTANT_PACKAGE: constant->first = read_u2(in); break;
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
    case CONSTANT_NAME_AND_TYPE:
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
    case CONSTANT_METHOD_HANDLE:
        constant->first =
            (uint16_t)read_unsigned(in, constant->tag == CONSTANT_METHOD_HANDLE ? 1 : 2);
        constant->second = read_u2(in);
        break;
    default: require(reader, in->overran, "a constant is of an unknown kind");
    }
}

static bool is_member(const struct constant *constant) {
    return constant->tag >= CONSTANT_FIELD && constant->tag <= CONSTANT_INTERFACE_METHOD;
}

static void require_descriptor(struct reader *reader, const char *text, bool of_field) {
    require(reader, of_field ? is_field_descriptor(text) : is_method_descriptor(text),
            "a descriptor is malformed");
}

static void link_member(struct reader *reader, const struct constant *member,
                        struct constant *into) {
    const struct constant *signature = expect(reader, member->second, CONSTANT_NAME_AND_TYPE);
    into->name = text_at(reader, signature->first);
    into->descriptor = text_at(reader, signature->second);
    require_descriptor(reader, into->descriptor,
                       member->tag == CONSTANT_FIELD || member->tag == CONSTANT_DYNAMIC);
    if (is_member(member))
        into->owner = text_at(reader, expect(reader, member->first, CONSTANT_CLASS)->first);
}

static void link_constant(struct reader *reader, struct constant *constant) {
    if (constant->tag == CONSTANT_CLASS || constant->tag == CONSTANT_STRING ||
        constant->tag == CONSTANT_METHOD_TYPE) {
        const char *text = constant->text = text_at(reader, constant->first);
        if (constant->tag == CONSTANT_CLASS && (!*text || *text == '['))
            require_descriptor(reader, text, true);
    } else if (constant->tag == CONSTANT_METHOD_HANDLE) {
        const struct constant *member = constant_at(reader->file, constant->second);
        require(reader, is_member(member), "a method handle names no member");
        link_member(reader, member, constant);
    } else if (is_member(constant) || constant->tag == CONSTANT_DYNAMIC ||
               constant->tag == CONSTANT_INVOKE_DYNAMIC) {
        link_member(reader, constant, constant);
    }
}

static void read_constants(struct reader *reader, struct cursor *in) {
    struct class_file *file = reader->file;
    size_t count = file->constant_count = read_u2(in);
    file->constants = ARENA_NEW(reader->arena, struct constant, count + 1);
    for (size_t i = 0; i <= count; i++)
        file->constants[i].text = "";
    for (size_t i = 1; is_sound(reader, in) && i < count; i++) {
        read_constant(reader, in, &file->constants[i]);
        i += file->constants[i].tag == CONSTANT_LONG || file->constants[i].tag == CONSTANT_DOUBLE;
    }
    for (size_t i = 1; is_sound(reader, in) && i < count; i++)
        link_constant(reader, &file->constants[i]);
}

/* ---- Attributes ---- */

static const char *read_attribute(struct reader *reader, struct cursor *in, struct cursor *body) {
    const char *name = text_at(reader, read_u2(in));
    *body = cursor_take(in, read_unsigned(in, 4));
    return name;
}

static const char *read_annotation(struct reader *reader, struct cursor *in, unsigned depth);

static void skip_element(struct reader *reader, struct cursor *in, unsigned depth) {
    require(reader, depth < MAX_ANNOTATION_DEPTH, "annotations nest too deeply");
    uint32_t tag = read_unsigned(in, 1);
    if (tag == '@') {
        read_annotation(reader, in, depth + 1);
    } else if (tag == '[') {
        FOR_EACH_ENTRY (reader, in)
            skip_element(reader, in, depth + 1);
    } else {
        cursor_take(in, tag == 'e' ? 4 : 2);
    }
}

static const char *read_annotation(struct reader *reader, struct cursor *in, unsigned depth) {
    const char *type = text_at(reader, read_u2(in));
    FOR_EACH_ENTRY (reader, in) {
        read_u2(in);
        skip_element(reader, in, depth);
    }
    return type;
}

static void read_lines(struct reader *reader, struct cursor *in, struct code *code) {
    FOR_EACH_ENTRY (reader, in) {
        uint16_t offset = read_u2(in);
        LIST_PUSH(reader->arena, code->lines, (struct line_start){offset, read_u2(in)});
    }
}

static void read_code(struct reader *reader, struct cursor *in, struct code *code) {
    code->max_stack = read_u2(in);
    code->max_locals = read_u2(in);
    struct cursor bytes = cursor_take(in, read_unsigned(in, 4));
    code->size = (uint32_t)cursor_left(&bytes);
    code->bytes = arena_copy(reader->arena, bytes.next, code->size);
    require(reader, code->size && code->size <= MAX_CODE_BYTES, "a method's length is wrong");
    FOR_EACH_ENTRY (reader, in) {
        struct handler handler;
        handler.begin = read_u2(in);
        handler.end = read_u2(in);
        read_u2(in);
        handler.caught = optional_class(reader, read_u2(in));
        LIST_PUSH(reader->arena, code->handlers, handler);
    }
    FOR_EACH_ENTRY (reader, in) {
        struct cursor body;
        if (strcmp(read_attribute(reader, in, &body), "LineNumberTable") == 0)
            read_lines(reader, &body, code);
    }
}

static void read_bootstraps(struct reader *reader, struct cursor *in) {
    struct class_file *file = reader->file;
    FOR_EACH_ENTRY (reader, in) {
        struct bootstrap bootstrap = {expect(reader, read_u2(in), CONSTANT_METHOD_HANDLE), {0}};
        for (unsigned count = read_u2(in); is_sound(reader, in) && count; count--)
            LIST_PUSH(reader->arena, bootstrap.arguments, constant_at(file, read_u2(in)));
        LIST_PUSH(reader->arena, file->bootstraps, bootstrap);
    }
}

static void read_annotations(struct reader *reader, struct cursor *in, name_list *annotations) {
    FOR_EACH_ENTRY (reader, in)
        LIST_PUSH(reader->arena, *annotations, read_annotation(reader, in, 0));
}

/* Those of a member, or of the class if `member` is null. */
static void read_attributes(struct reader *reader, struct cursor *in, struct member *member) {
    struct class_file *file = reader->file;
    FOR_EACH_ENTRY (reader, in) {
        struct cursor body;
        const char *name = read_attribute(reader, in, &body);
        if (strcmp(name, "RuntimeVisibleAnnotations") == 0)
            read_annotations(reader, &body, member ? &member->annotations : &file->annotations);
        else if (member && strcmp(name, "Code") == 0)
            read_code(reader, &body, &member->code);
        else if (!member && strcmp(name, "SourceFile") == 0)
            file->source = text_at(reader, read_u2(&body));
        else if (!member && strcmp(name, "BootstrapMethods") == 0)
            read_bootstraps(reader, &body);
    }
}

/* ---- The class ---- */

static void read_members(struct reader *reader, struct cursor *in, member_list *members) {
    FOR_EACH_ENTRY (reader, in) {
        struct member member = {.access = read_u2(in)};
        member.name = text_at(reader, read_u2(in));
        member.descriptor = text_at(reader, read_u2(in));
        require_descriptor(reader, member.descriptor, members == &reader->file->fields);
        read_attributes(reader, in, &member);
        LIST_PUSH(reader->arena, *members, member);
    }
}

weft_status class_file_read(struct arena *arena, const void *data, size_t size,
                            struct class_file *file) {
    *file = (struct class_file){0};
    struct reader reader = {arena, file, NULL};
    struct cursor in = {data, (const uint8_t *)data + size, false};
    require(&reader, read_unsigned(&in, 4) == CLASS_FILE_MAGIC, "it does not start as one does");
    cursor_take(&in, 4); /* the version */
    read_constants(&reader, &in);
    file->access = read_u2(&in);
    file->name = expect(&reader, read_u2(&in), CONSTANT_CLASS)->text;
    file->superclass = optional_class(&reader, read_u2(&in));
    FOR_EACH_ENTRY (&reader, &in)
        LIST_PUSH(arena, file->interfaces, expect(&reader, read_u2(&in), CONSTANT_CLASS)->text);
    read_members(&reader, &in, &file->fields);
    read_members(&reader, &in, &file->methods);
    read_attributes(&reader, &in, NULL);
    require(&reader, !cursor_left(&in), "it goes on past its end");
    if (!is_sound(&reader, &in))
        return fail(WEFT_ERROR_KERNEL, "a malformed class file: %s", reader.problem);
    return WEFT_OK;
}

const struct member *find_member(member_list members, const char *name, const char *descriptor) {
    for (size_t i = 0; i < members.count; i++) {
        const struct member *member = &members.items[i];
        if (strcmp(member->name, name) == 0 &&
            (!descriptor || strcmp(member->descriptor, descriptor) == 0))
            return member;
    }
    return NULL;
}

bool has_name(name_list names, const char *name) {
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

uint32_t line_at(const struct code *code, uint32_t offset) {
    struct line_start best = {0, 0};
    for (size_t i = 0; i < code->lines.count; i++) {
        struct line_start start = code->lines.items[i];
        if (start.offset <= offset && start.offset >= best.offset)
            best = start;
    }
    return best.line;
}
