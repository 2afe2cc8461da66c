/* The JVM front end: turns an entry point of a kernel object into a program. */
#pragma once

#include "front/jvm/program.h"

enum { MAX_LINK_TARGETS = 32 };

/* What a link has been seen to hold. */
struct jvm_link {
    int32_t id;
    bool nullable;
    /* Its n-th reference is to the n-th object of its only pool, and arrays have one length. */
    bool regular;
    size_t target_count;
    struct {
        int32_t pool;
        jvm_class class;
    } targets[MAX_LINK_TARGETS];
};

struct jvm_root {
    int32_t id, pool;
    bool alone; /* the pool holds nothing else */
};

/* An object that stands for a method: its interface's method calls the target, with the captured
 * values, which are in the fields arg$1, arg$2 and so on, before its own arguments. */
struct jvm_lambda {
    const char *interface, *name, *descriptor;
    const char *captures; /* a method's descriptor, with an argument for each */
    const char *target_owner, *target_name, *target_descriptor;
};

/* What translation asks of the JVM. A call that fails has recorded its reason, as a construct that
 * cannot be compiled. Class names are spelled "java/lang/Math" and "[F". */
struct jvm_host {
    /* As code in the class `from` would find it. */
    weft_status (*find_class)(struct jvm_host *, jvm_class from, const char *name, jvm_class *);
    const char *(*class_name)(struct jvm_host *, jvm_class);
    weft_status (*read_class)(struct jvm_host *, jvm_class, struct bytes *file);
    /* For the class of a lambda or a method reference, which has no file. */
    weft_status (*describe_lambda)(struct jvm_host *, jvm_class, struct jvm_lambda *);
    bool (*is_subtype)(struct jvm_host *, jvm_class, jvm_class supertype);
    /* False if the class's initializer throws, or has thrown. */
    bool (*initialize)(struct jvm_host *, jvm_class);
    weft_status (*read_space)(struct jvm_host *, const struct jvm_field *, struct jvm_space *);

    /* The class and value that are at the path now. */
    weft_status (*observe)(struct jvm_host *, const struct jvm_path *, jvm_class *,
                           uint64_t *value);
    bool (*are_same)(struct jvm_host *, const struct jvm_path *, const struct jvm_path *);

    /* Whether every object of the class has to be in a pool. */
    bool (*is_always_pooled)(struct jvm_host *, jvm_class);
    /* A null class asks for a pool to hold the static number at the path. */
    weft_status (*find_root)(struct jvm_host *, const struct jvm_path *, jvm_class,
                             struct jvm_root *);
    /* A null field stands for the elements of arrays. */
    weft_status (*find_column)(struct jvm_host *, int32_t pool, const struct jvm_field *,
                               int32_t *id);
    weft_status (*find_link)(struct jvm_host *, int32_t pool, const struct jvm_field *,
                             struct jvm_link *);
    /* A length that no array in the pool exceeds, whenever the program runs. */
    weft_status (*limit_length)(struct jvm_host *, int32_t pool, int32_t *limit);

    bool has_rows_in_place;
    bool keeps_lines; /* see ir/lines.h; files are then named with their package's folders */
};

/* Translates `void entry()` for the host's kernel object. The program is in the arena, which need
 * not be guarded. WEFT_ERROR_KERNEL is a refusal that names the method, line and construct; the
 * program then holds the assumptions that led to it. */
weft_status jvm_translate(struct jvm_host *host, const char *entry, struct arena *arena,
                          struct jvm_program *program);
