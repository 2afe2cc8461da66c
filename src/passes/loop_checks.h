/* Takes checks out of loops whose bounds come from data, such as those over a sparse row.
 *
 * Where an index is a linear function of the loop's counter, it is in bounds throughout if it is at
 * both ends. That is tested before the loop. If the test fails, a copy that has every check runs
 * instead, so faults are the same as ever. */
#pragma once

#include "ir/unit.h"

weft_status hoist_loop_checks(struct unit *unit);
