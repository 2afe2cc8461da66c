/* Which bytes a launch is certain to write.
 *
 * A certain store is an offset and some conditions, all linear in the ids, the pass and the
 * counters of the loops around it, with coefficients that the tape computes. Any values of those
 * variables that meet the conditions lead to the store, provided that the launch ends with no
 * fault. */
#pragma once

#include "passes/footprint/tape.h"

enum { MAX_COUNTERS = 4, MAX_ROWS = 48, MAX_STORES_TO_A_BUFFER = 64 };

enum variable {
    FIRST_GLOBAL_ID = 0,
    FIRST_LOCAL_ID = 3,
    FIRST_GROUP_ID = 6,
    THE_PASS = 9,
    FIRST_COUNTER,
    VARIABLE_COUNT = FIRST_COUNTER + MAX_COUNTERS,
    THE_CONSTANT = VARIABLE_COUNT, /* the place of a row's constant among its coefficients */
};

enum row_kind {
    ROW_OFFSET,
    ROW_NOT_NEGATIVE,
    ROW_NOT_ZERO,
    ROW_FITS_SIGNED, /* in `width` bits, so that the machine's value is the row's */
    ROW_FITS_UNSIGNED,
};

enum { NO_PLACE = UINT16_MAX };

struct row {
    uint8_t kind, width;
    uint8_t earlier; /* if not 0, a counter: the row is about all that loop's earlier iterations */
    uint16_t coefficients[VARIABLE_COUNT + 1]; /* places in the tape, or NO_PLACE for 0 */
};

struct certain_store {
    uint16_t parameter, size;
    uint32_t first_row, row_count; /* the offset, then the conditions */
};

struct coverage {
    LIST(struct certain_store) stores;
    LIST(struct row) rows;
};

/* The longest run of a buffer's bytes that the stores leave no gap in. `results` are what the tape
 * gave for the same query. */
struct extent certain_extent(const struct coverage *coverage, unsigned parameter,
                             const struct footprint_query *query, struct results results);
