#pragma once

#include "ir/unit.h"

/* Gives the kernel the control flow that analysis/divergence.h needs: reducible, with two-way
 * branches only and one return; each loop has a preheader, one latch and exit blocks of its own,
 * through whose phis its values leave. */
weft_status normalize_control_flow(struct unit *unit);
