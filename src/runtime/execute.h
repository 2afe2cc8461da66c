/* Runs a plan's launch on one real device. */
#pragma once

#include "runtime/plan.h"

/* Makes the plan one for the device, and compiles its code there if need be. */
weft_status prepare_on(struct plan *plan, struct device *device);

/* Holds a prepared plan's buffers, and runs it. */
weft_status execute(struct plan *plan, struct fault *fault);

weft_status execute_on(struct plan *plan, struct device *device, struct fault *fault);

/* For a device that shares host memory, where the plan's buffers are held already. */
weft_status execute_in_place(struct plan *plan, struct fault *fault);
