/* Kernel IR to PTX, and what the host must know to launch the result. It needs no driver. */
#pragma once

#include "base/numbers.h"
#include "passes/tallies.h"

/* Volta, the first whose threads make progress on their own, as a spin lock needs. The driver
 * compiles this PTX for any later GPU. */
#define PTX_PROCESSOR "sm_70"
enum { PTX_MAJOR_CAPABILITY = 7, WARP_SIZE = 32 };

#define PTX_ENTRY_NAME "weft_entry"

/* The entry's parameters: these, then the kernel's slots. */
enum entry_parameter {
    /* The address of an int32_t in device memory. The first item to fault sets it, and alone fills
     * in the struct fault. */
    ENTRY_STOPPED,
    ENTRY_FAULT, /* the address of a struct fault, in host memory that the device can write */
    ENTRY_PASS,  /* this and the rest are int32_t */
    ENTRY_ITEMS, /* in each thread */
    ENTRY_SIZE,  /* this and the rest have one for each dimension */
    ENTRY_ORIGIN = ENTRY_SIZE + 3,
    ENTRY_BEGIN = ENTRY_ORIGIN + 3, /* the box that the grid covers */
    ENTRY_END = ENTRY_BEGIN + 3,
    ENTRY_SLOTS = ENTRY_END + 3,
};

/* Why a thread would run several items. A warp then takes that many runs of WARP_SIZE items along
 * x, one after another, so a block's width must be whole warps. */
enum item_loop {
    ONE_ITEM,
    OVERLAPPED_ITEMS, /* a short kernel waits for memory, so several items load together */
    SHARED_SET_UP,    /* a longer one has constants that serve several */
    FOR_TALLIES,      /* fewer blocks have fewer copies to fold */
};

enum { ITEMS_TO_OVERLAP = 4, TALLY_ALIGNMENT = 8 };

struct ptx_traits {
    /* If set, each block is one group, with its items in a row along x. If not, blocks may have
     * any shape, and the grid may overhang the box. */
    bool block_is_group;
    bool can_fault;
    uint64_t global_slots[BITS_WORDS(MAX_SLOTS)]; /* the addresses of buffers in global memory */
    uint64_t written_slots[BITS_WORDS(MAX_SLOTS)];
    enum item_loop item_loop;
    struct tallies tallies; /* a block copies them if it is given tally_copy_bytes to share */
};

static inline uint64_t tally_copy_bytes(const struct tallies *tallies, const uint64_t *slots) {
    uint64_t bytes = 0;
    for (const struct tally *t = tallies->items; t < tallies->items + tallies->count; t++)
        bytes += round_up(slots[t->slot + 1] * t->element_size, TALLY_ALIGNMENT);
    return bytes;
}

/* Compiled code, as it is stored. */
struct ptx_program {
    struct ptx_traits traits;
    char text[]; /* ends with a zero byte */
};

/* Takes a unit from specialize_kernel. `code` holds a struct ptx_program. */
weft_status ptx_compile(struct unit *unit, const struct prepared_kernel *kernel,
                        const struct variant *variant, struct bytes *code);
