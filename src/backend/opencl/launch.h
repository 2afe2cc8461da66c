#pragma once

#include "backend/backend.h"

/* Queues the passes, and may wait for all but the last few. An executable's first launch waits
 * for them all. */
weft_status opencl_launch(struct queue *queue, const struct launch *launch);
