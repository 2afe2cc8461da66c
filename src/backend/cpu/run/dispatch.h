#pragma once

#include "backend/backend.h"

/* Runs the launch to its end on this thread and the pool's. A fault raises `fault`, which starts
 * as zeros, and is no failure here. */
weft_status dispatch_launch(const struct launch *launch, struct fault *fault);
