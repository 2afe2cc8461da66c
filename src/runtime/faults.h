#pragma once

#include "runtime/plan.h"

/* Looks up a back end's record of a fault, and words it. Returns WEFT_ERROR_FAULT. */
weft_status report_fault(const struct plan *plan, const struct fault *record,
                         struct kernel_fault *fault);
