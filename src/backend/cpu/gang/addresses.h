/* How the addresses of a gang's lanes lie, which decides how a load or store is done. */
#pragma once

#include "analysis/counters.h"
#include "analysis/divergence.h"
#include "analysis/pointers.h"
#include "backend/cpu/item/item.h"
#include "backend/cpu/target.h"

enum {
    LONGEST_STEP = 8,
    FARTHEST_NEIGHBOUR = 200, /* in instructions, which keeps the search for one linear */
};

enum access_pattern {
    ACCESS_UNIFORM,   /* one address */
    ACCESS_REGULAR,   /* a vector access covers the lanes, `step` elements apart */
    ACCESS_LIKELY,    /* usually so, or usually uniform if `step` is 0 */
    ACCESS_EXCHANGED, /* usually side by side but in another order, as with `id ^ gap` */
    ACCESS_TILED,     /* each lane walks along a row of its own */
    ACCESS_SCATTERED, /* a gather or scatter */
};

/* A load that may be a permutation of registers, which is tried before its pattern: see windows.c.
 */
enum lookup { LOOKUP_NONE, LOOKUP_WINDOW, LOOKUP_TABLE };

struct access_plan {
    enum access_pattern pattern;
    int64_t step;
    struct address address;
    /* The base is the start of a small buffer, so an offset that passed its check fits 32 bits. */
    bool narrow;
    enum lookup lookup;
    struct loop_counter counter; /* of the loop in which a tiled load walks along a row */
    uint64_t reach; /* of a table lookup: the bytes from the base that it stays within */
};

struct shape offset_shape(const struct divergence *divergence, const struct address *address);

struct access_plan plan_access(struct unit *unit, const struct item *item,
                               const struct divergence *divergence, const struct cpu_target *target,
                               LLVMValueRef load_or_store);

/* How far the access is likely to move in each round of its innermost loop, or 0 if unknown. */
int64_t bytes_per_round(const struct cfg *cfg, LLVMValueRef access, const struct address *address);

/* LONGEST_STEP, plus the elements from the first access to the other. 0 unless the other is sure to
 * be nearer than that, and of the same size. */
int place_beside(struct unit *unit, LLVMValueRef first, const struct access_plan *plan,
                 LLVMValueRef other);

/* Whether a load may take each lane's whole record, for those beside it too. */
static inline bool may_load_record(const struct access_plan *plan) {
    return plan->pattern == ACCESS_SCATTERED && plan->narrow && plan->lookup != LOOKUP_WINDOW;
}
