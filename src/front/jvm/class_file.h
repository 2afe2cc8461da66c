/* The parts of a class file that translation needs (JVMS chapter 4). The reader accepts any version
 * and skips attributes that it does not know. It checks the file's structure, not its bytecode. */
#pragma once

#include "base/arena.h"

enum constant_tag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
};

/* References between constants are followed as the file is read. Text is in modified UTF-8. */
struct constant {
    enum constant_tag tag;  /* 0 where an index names no constant */
    uint16_t first, second; /* as in the file: a dynamic call's first is its bootstrap method */
    uint64_t bits;          /* of a number */
    const char *text;       /* of a string or a method type, or the name of a class */
    const char *owner, *name, *descriptor; /* of a member, or of the one that a handle names */
};

enum {
    ACCESS_PUBLIC = 0x1,
    ACCESS_PRIVATE = 0x2,
    ACCESS_PROTECTED = 0x4,
    ACCESS_STATIC = 0x8,
    ACCESS_FINAL = 0x10,
    ACCESS_SYNCHRONIZED = 0x20,
    ACCESS_VOLATILE = 0x40,
};

typedef LIST(const char *) name_list;

struct handler {
    uint16_t begin, end;
    const char *caught; /* null for a `finally` */
};

struct line_start {
    uint16_t offset, line;
};

struct code {
    uint16_t max_stack, max_locals;
    const uint8_t *bytes; /* null in a method without a body */
    uint32_t size;
    LIST(struct handler) handlers;
    LIST(struct line_start) lines;
};

struct member {
    uint16_t access;
    const char *name, *descriptor;
    name_list annotations; /* the descriptors of those that are visible at run time */
    struct code code;
};

struct bootstrap {
    const struct constant *handle;
    LIST(const struct constant *) arguments;
};

typedef LIST(struct member) member_list;

struct class_file {
    uint16_t access;
    const char *name, *superclass; /* "java/lang/Object", whose superclass is null */
    const char *source;            /* null without debug information */
    name_list interfaces, annotations;
    member_list fields, methods;
    LIST(struct bootstrap) bootstraps;
    struct constant *constants;
    uint16_t constant_count;
};

/* The result is in the arena, which is guarded, and does not point into `data`. */
weft_status class_file_read(struct arena *arena, const void *data, size_t size,
                            struct class_file *file);

/* Has the tag 0 if the index names no constant. */
const struct constant *constant_at(const struct class_file *file, uint32_t index);

/* Null if there is none. A null descriptor matches any. */
const struct member *find_member(member_list members, const char *name, const char *descriptor);

bool has_name(name_list names, const char *name);

/* 0 without debug information. */
uint32_t line_at(const struct code *code, uint32_t offset);
