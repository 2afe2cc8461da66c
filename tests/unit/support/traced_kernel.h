/* Runs prepared kernel IR natively, one item at a time, and notes what really happens. There is no
 * memory behind the buffers, so they can be of any size; a load gives a hash of its address. */
#pragma once

#include "ir/values.h"
#include "passes/footprint/footprint.h"

/* What an instruction did at least once. */
enum mishap { CHECK_FAILED = 1, WRAPPED_SIGNED = 2, WRAPPED_UNSIGNED = 4 };

struct traced_access {
    unsigned parameter;
    bool writes;
    struct extent bytes;
};

struct trace {
    uint8_t *mishaps; /* by instruction, in layout order */
    LIST(struct traced_access) accesses;
    bool unfinished; /* some item faulted or was stopped for taking too long */
};

struct traced_kernel;

/* Compiles a copy of the unit's kernel, which lasts as long as the unit. */
struct traced_kernel *trace_kernel(struct unit *unit, const struct kernel_image *image);

/* The result is valid until the next run. */
struct trace *run_traced(struct traced_kernel *kernel, const struct footprint_query *query);
