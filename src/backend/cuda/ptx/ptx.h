/* Kernel IR to PTX, and what the host must know to launch the result. It needs no driver. */
#pragma once

#include "passes/pipeline.h"

/* Volta, the first whose threads make progress on their own, as a spin lock needs. The driver
 * compiles this PTX for any later GPU. */
#define PTX_PROCESSOR "sm_70"
enum { PTX_MAJOR_CAPABILITY = 7, WARP_SIZE = 32 };

#define PTX_ENTRY_NAME "weft_entry"

/* The entry's parameters: these, then the kernel's slots. */
enum entry_parameter {
    ENTRY_CONTROL, /* the address of a struct control, in device memory */
    ENTRY_FAULT,   /* the address of a struct fault, in host memory that the device can write */
    ENTRY_PASS,    /* this and the rest are int32_t */
    ENTRY_SIZE,    /* this and the rest have one for each dimension */
    ENTRY_ORIGIN = ENTRY_SIZE + 3,
    ENTRY_BEGIN = ENTRY_ORIGIN + 3, /* the box that the grid covers */
    ENTRY_END = ENTRY_BEGIN + 3,
    ENTRY_SLOTS = ENTRY_END + 3,
};

struct control {
    int32_t stopped;   /* set by the first item to fault, which alone fills in the struct fault */
    int32_t pass_base; /* added to ENTRY_PASS, so that one graph serves any run of passes */
};

/* Compiled code, as it is stored. */
struct ptx_program {
    /* If set, each block is one group, with its items in a row along x. If not, blocks may have
     * any shape, and the grid may overhang the box. */
    bool block_is_group;
    /* If set, a thread goes on along x by the grid's width, so the grid may be narrower than the
     * box. Its constants and its set-up then serve several items. */
    bool threads_stride;
    char text[]; /* ends with a zero byte */
};

/* Takes a unit from specialize_kernel. `code` holds a struct ptx_program. */
weft_status ptx_compile(struct unit *unit, const struct prepared_kernel *kernel,
                        const struct variant *variant, struct bytes *code);
