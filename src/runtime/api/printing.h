/* Launches a kernel that calls printf, and prints what it logged (ir/printing.h). */
#pragma once

#include "runtime/launch.h"

/* `log` is the request's value for the image's log parameter, which this fills in. */
weft_status launch_and_print(const struct launch_request *request, struct value *log);
