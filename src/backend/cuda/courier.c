#include "backend/cuda/courier.h"

#include "base/numbers.h"

#include <string.h>

enum {
    THREADS = COURIER_SHARE_BYTES / COURIER_ALIGNMENT,
    /* Enough to fill the bus. With more, the shares would all arrive at the end. */
    MOST_BLOCKS_DOWN = 16,
    MOST_BLOCKS_UP = 32,
};

/* A block takes every nctaid.x-th share of parcel ctaid.y. Each thread copies 16 bytes of the
 * share's aligned part, and the first few also a byte from each side of that. */
static const char PROGRAM[] =
    ".version 6.3\n"
    ".target " PTX_PROCESSOR "\n"
    ".address_size 64\n"
    ".visible .entry courier(.param .align 8 .b8 parcels[256]) .reqntid 1024 {\n"
    "  .reg .b32 r, byte;\n"
    "  .reg .b64 parcel, to, from, size, receipts, thread, share, blocks, end;\n"
    "  .reg .b64 first, last, inner_first, inner_last, distance, at, target, low, high;\n"
    "  .reg .pred p;\n"
    "  mov.u64 parcel, parcels;\n"
    "  mov.u32 r, %ctaid.y;  mad.wide.u32 parcel, r, 32, parcel;\n"
    "  mov.u32 r, %tid.x;    cvt.u64.u32 thread, r;\n"
    "  mov.u32 r, %ctaid.x;  cvt.u64.u32 share, r;\n"
    "  mov.u32 r, %nctaid.x; cvt.u64.u32 blocks, r;\n"
    "  ld.param.u64 to, [parcel];\n"
    "  ld.param.u64 from, [parcel + 8];\n"
    "  ld.param.u64 size, [parcel + 16];\n"
    "  ld.param.u64 receipts, [parcel + 24];\n"
    "  sub.u64 distance, to, from;\n"
    "  add.u64 end, from, size;\n"
    "next_share:\n"
    "  mad.lo.u64 first, share, 16384, from;\n"
    "  setp.ge.u64 p, first, end;\n"
    "  @p ret;\n"
    "  add.u64 last, first, 16384;\n"
    "  min.u64 last, last, end;\n"
    "  add.u64 inner_first, first, 15;\n"
    "  and.b64 inner_first, inner_first, -16;\n"
    "  min.u64 inner_first, inner_first, last;\n"
    "  and.b64 inner_last, last, -16;\n"
    "  max.u64 inner_last, inner_last, inner_first;\n"

    "  add.u64 at, first, thread;\n"
    "  add.u64 target, at, distance;\n"
    "  setp.lt.u64 p, at, inner_first;\n"
    "  @p ld.global.u8 byte, [at];\n"
    "  @p st.global.u8 [target], byte;\n"
    "  add.u64 at, inner_last, thread;\n"
    "  add.u64 target, at, distance;\n"
    "  setp.lt.u64 p, at, last;\n"
    "  @p ld.global.u8 byte, [at];\n"
    "  @p st.global.u8 [target], byte;\n"

    "  mad.lo.u64 at, thread, 16, inner_first;\n"
    "  add.u64 target, at, distance;\n"
    "  setp.lt.u64 p, at, inner_last;\n"
    "  @p ld.global.v2.u64 {low, high}, [at];\n"
    "  @p st.global.v2.u64 [target], {low, high};\n"

    "  bar.sync 0;\n"
    "  mad.lo.u64 at, share, 4, receipts;\n"
    "  setp.ne.u64 p, receipts, 0;\n"
    "  setp.eq.and.u64 p, thread, 0, p;\n"
    "  @p st.release.sys.global.u32 [at], 1;\n"
    "  add.u64 share, share, blocks;\n"
    "  bra next_share;\n"
    "}\n";
_Static_assert(sizeof(struct parcel) == 32 && MOST_PARCELS == 8 && THREADS == 1024 &&
                   COURIER_SHARE_BYTES == 16384,
               "the program has these numbers");

cu_result courier_load(struct courier *courier) {
    CU_TRY(cu.load_module(&courier->module, PROGRAM, 0, NULL, NULL));
    return cu.get_function(&courier->function, courier->module, "courier");
}

static void append(struct call *call, struct parcel parcel) {
    uint64_t blocks = MIN(divide_rounding_up(parcel.size, COURIER_SHARE_BYTES),
                          parcel.receipts ? MOST_BLOCKS_DOWN : MOST_BLOCKS_UP);
    call->grid[0] = MAX(call->grid[0], (unsigned)blocks);
    call->grid[1]++;
    memcpy(&call->words[call->word_count], &parcel, sizeof parcel);
    call->word_count += sizeof parcel / sizeof *call->words;
}

void courier_begin(const struct courier *courier, struct call *call, struct parcel parcel) {
    call->function = courier->function;
    memcpy(call->grid, (unsigned[]){1, 0, 1}, sizeof call->grid);
    memcpy(call->block, (unsigned[]){THREADS, 1, 1}, sizeof call->block);
    call->shared_bytes = call->word_count = 0;
    append(call, parcel);
}

bool courier_join(struct call *call, struct parcel parcel) {
    size_t count = call->grid[1];
    struct parcel others[MOST_PARCELS];
    memcpy(others, call->words, count * sizeof parcel);
    for (const struct parcel *other = others; other < others + count; other++)
        if (count == MOST_PARCELS || !other->receipts != !parcel.receipts ||
            (other->to < parcel.to + parcel.size && parcel.to < other->to + other->size))
            return false;
    append(call, parcel);
    return true;
}
