/* A translated entry point: a kernel image, with where its parameters come from and what it assumes
 * about the objects that it is run on.
 *
 * The kernel reaches the Java heap in two ways. A *path* is a chain of fields from the kernel
 * object or from a static. It names one value for a whole launch, so a number becomes a scalar
 * parameter and an array of numbers a buffer.
 *
 * What an index chooses (a row, an element of an array of objects, and all that those hold) is in a
 * *pool*: objects of one class, numbered from 0. A field of a pool's objects is a *column*, which
 * is a buffer; so are the elements of a pool of arrays, laid end to end. A column of references is
 * a *link* to further pools. An object at a path that joins a pool is a *root*. The host numbers
 * these four, fills them, and keeps an object that is written or compared out of all but one pool.
 *
 * The members of a pool of arrays of numbers are *rows*. A program for the CPU can use them *in
 * place*: all of memory is then one buffer, and a table says where in it each row starts. */
#pragma once

#include "ir/builtins.h"
#include "ir/image.h"

/* The host's name for a class. Equal classes have equal names. */
typedef struct jvm_host_class *jvm_class;

struct jvm_field {
    jvm_class owner;
    const char *name, *descriptor;
    bool is_static;
};

/* In the order of Java's MemorySpace.Kind. */
enum jvm_space_kind { SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_PRIVATE, SPACE_SCRATCH };

struct jvm_space {
    enum jvm_space_kind kind;
    int32_t private_length;
    int32_t group_multiplier, group_divisor; /* 0 unless the length follows the group size */
};

enum { MAX_PATHS = 1024, MAX_NEST_DIMENSIONS = 4 /* of a local or scratch array */ };

struct jvm_path {
    size_t number;                 /* 0 is the kernel object; a parent comes before its children */
    const struct jvm_path *parent; /* null for the kernel object and for a static */
    const struct jvm_field *field; /* null for the kernel object */
    const char *name;              /* "this$0.grid" */
    struct jvm_space space;

    bool assumes_class, assumes_value;
    jvm_class class; /* null for a null reference */
    uint64_t value;  /* a number's bits, or an array's length */
};

/* An assumption that two paths do, or do not, lead to one object. */
struct jvm_alias {
    const struct jvm_path *first, *second;
    bool same;
};

/* How a kernel changes some memory: a bit for each atomic operation. A plain store counts as an
 * atomic one. */
typedef uint32_t change_set;

static inline change_set change_by(enum atomic_operation operation) {
    return operation == ATOMIC_LOAD ? 0 : (change_set)1 << operation;
}

/* In the order of the constants in Java's Pools. */
enum jvm_need_kind {
    NEED_ROOT,     /* a number: the index of the object at `path` in its pool */
    NEED_COLUMN,   /* a buffer */
    NEED_ROWS,     /* a buffer: the memory in which the rows of a pool lie */
    NEED_OFFSETS,  /* a buffer: the byte in that memory at which each of them starts */
    NEED_INDEXES,  /* a buffer for a link: the number, or first element, of each target */
    NEED_NUMBERS,  /* the same where rows are in place, and so go by number */
    NEED_LENGTHS,  /* a buffer for a link: the length of each target */
    NEED_CHOICES,  /* a buffer for a link: 0 for null, or else 1 + which of its pools */
    NEED_STRIDE,   /* a number: the length of every target of a regular link */
    NEED_IDENTITY, /* nothing, but the pool's objects are compared */
    NEED_APART,    /* nothing, but the array at `path` is used in place, outside every pool */
};

/* Something that the host's pools must provide. */
struct jvm_need {
    enum jvm_need_kind kind;
    int32_t id; /* of the root, column, link or pool */
    const struct jvm_path *path;
    change_set changes; /* for NEED_APART, not empty if it is written or compared */
};

enum jvm_source_kind {
    SOURCE_PATH,   /* the number or array there; all its innermost elements if local or scratch */
    SOURCE_LENGTH, /* the length of the array there, or of its rows `number` levels down */
    SOURCE_NEED,   /* need `number` */
};

struct jvm_source {
    enum jvm_source_kind kind;
    const struct jvm_path *path;
    size_t number;
    change_set changes; /* to a buffer */
};

/* A line of a stack trace. */
struct jvm_place {
    const char *class_name, *method, *file; /* the file may be null */
    uint32_t line;
    const struct jvm_place *caller;
};

enum { MAX_MESSAGE_VALUES = 2 };

/* Text with numbers between its pieces. A fault's index carries them, the first in its low bits. */
struct jvm_message {
    const char *pieces[MAX_MESSAGE_VALUES + 1];
    char types[MAX_MESSAGE_VALUES + 1]; /* a string of descriptors, with E for an ordinal */
    jvm_class enumeration;              /* of the ordinals, in which -1 is null */
};

struct jvm_site {
    const struct jvm_place *place;
    /* For SITE_FAILURE: what to throw, and the descriptor of its constructor, which gets the
     * message if there is one, and otherwise nulls. With no constructor, it is a class whose
     * initializer has failed. */
    jvm_class class;
    const char *constructor;
    struct jvm_message message;
};

struct jvm_program {
    struct kernel_image image;
    struct jvm_source *sources; /* one for each of the image's parameters */
    struct jvm_site *sites;     /* and sites */
    LIST(struct jvm_path *) paths;
    LIST(struct jvm_alias) aliases;
    LIST(struct jvm_need) needs;
    uint64_t private_bytes;
    /* Calling the method once for each global id could give other bits, or do other things. */
    bool differs_from_bytecode;
    /* Objects of other classes in its pools, or nulls, could lead to code that is not in it. */
    bool depends_on_members;
    bool has_rows; /* without them, it is the same whether or not they are in place */
};

static inline bool fills_need(const struct jvm_program *program, const struct jvm_source *source,
                              enum jvm_need_kind kind) {
    return source->kind == SOURCE_NEED && program->needs.items[source->number].kind == kind;
}
