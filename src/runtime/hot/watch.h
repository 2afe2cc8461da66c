/* Runs a launch so that its specializer learns from it. A long one runs in pieces, and changes to
 * better code as soon as there is some. */
#pragma once

#include "runtime/plan.h"
#include "runtime/queue.h"

/* Launches a prepared plan whose arrays are in place, and waits as queue_finish does. */
weft_status launch_watched(struct device_queue queue, struct plan *plan, struct fault *fault);
