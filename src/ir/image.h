/* A kernel as a front end hands it on: kernel IR (docs/kernel-ir.md), its signature, and the source
 * places that faults refer to. Programs embed the encoded form, so it is versioned. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

/* Images store the numbers of these enums, so new members go at the end. */
enum parameter_kind {
    PARAMETER_SCALAR, /* one slot */
    PARAMETER_BUFFER, /* two slots: an address and a count of elements */
    PARAMETER_LOCAL,  /* the same two, for local memory of a size that the kernel declares */
};

struct parameter {
    enum parameter_kind kind;
    const char *name;      /* as the source would spell it: "x", "state.velocity" */
    weft_type type;        /* of the scalar, or of a buffer's innermost elements */
    uint32_t element_size; /* bytes */
    uint32_t alignment;    /* that a buffer's address must have */
    uint32_t local_count;  /* elements of a PARAMETER_LOCAL */
    /* Where weft_launch finds the value: in which argument, and where inside it if it is a struct.
     * A buffer inside a struct is a WEFT_SPAN. */
    uint32_t argument, offset;
};

/* What a caller of weft_launch passes. */
struct argument {
    const char *name;
    uint32_t struct_size; /* 0 unless it is a struct passed by value */
};

enum site_kind {
    SITE_INDEX,     /* an access outside its array */
    SITE_NULL,      /* a use of a null array or object */
    SITE_DIVISION,  /* an integer division by zero */
    SITE_BARRIER,   /* a barrier that only part of a group reaches */
    SITE_ALIGNMENT, /* an atomic at a misaligned address */
    SITE_FAILURE,   /* the kernel gives up: `detail` says why */
};

enum { NO_PARAMETER = -1 };

struct site {
    enum site_kind kind;
    const char *file, *function;
    uint32_t line;
    const char *detail; /* the array's name or the failure's text; may be empty */
    int32_t parameter;  /* the buffer accessed, if that is always the same one */
};

struct kernel_image {
    const char *name;
    struct argument *arguments;
    struct parameter *parameters;
    struct site *sites;
    size_t argument_count, parameter_count, site_count;
    const uint8_t *bitcode;
    size_t bitcode_size;
    /* If it has formats, it prints, and one of its buffers is the log of ir/printing.h. */
    const char **formats;
    size_t format_count;
    uint32_t log_parameter;
};

static inline bool is_log_parameter(const struct kernel_image *image, size_t parameter) {
    return image->format_count && parameter == image->log_parameter;
}

static inline unsigned parameter_slot_count(const struct parameter *parameter) {
    return parameter->kind == PARAMETER_SCALAR ? 1 : 2;
}

/* With the number of parameters as `index`, the number of slots. */
static inline unsigned parameter_first_slot(const struct parameter *parameters, size_t index) {
    unsigned slot = 0;
    while (index)
        slot += parameter_slot_count(&parameters[--index]);
    return slot;
}

static inline size_t parameter_at_slot(const struct kernel_image *image, unsigned slot) {
    size_t index = 0;
    while (slot >= parameter_slot_count(&image->parameters[index]))
        slot -= parameter_slot_count(&image->parameters[index++]);
    return index;
}

static inline const char *site_array_name(const struct kernel_image *image,
                                          const struct site *site) {
    if (*site->detail)
        return site->detail;
    return site->parameter == NO_PARAMETER ? "its array" : image->parameters[site->parameter].name;
}

weft_status image_encode(const struct kernel_image *image, struct bytes *encoded);

/* Refuses a damaged image or one from a later Weft. The result is in the arena, which is guarded,
 * and does not point into `data`. */
weft_status image_decode(struct arena *arena, const void *data, size_t size,
                         struct kernel_image *image);
