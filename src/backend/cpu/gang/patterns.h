/* What the files that plan an access share. Each access here is of whole elements of a narrow
 * buffer or a constant table. */
#pragma once

#include "backend/cpu/gang/addresses.h"

enum { DEEPEST_INDEX = 10 }; /* operations that are looked through */

/* ---- addresses.c ---- */

bool is_unchanging(struct unit *unit, LLVMValueRef access, const struct access_plan *plan);

/* ---- walks.c ---- */

/* The access may also be in a row of a buffer of rows, and the plan then gets its counter. */
bool may_tile(struct unit *unit, const struct item *item, const struct cfg *cfg,
              const struct cpu_target *target, LLVMValueRef access, struct access_plan *plan);

/* ---- lookups.c ---- */

enum lookup choose_lookup(struct unit *unit, const struct item *item,
                          const struct divergence *divergence, LLVMValueRef load,
                          const struct access_plan *plan);
/* How many bytes from the start of its buffer the load is sure to stay within. */
uint64_t lookup_reach(struct unit *unit, const struct address *address, int64_t size);
