/* Works on host arrays: Weft in implicit mode, or with RUNS_LOOPS the C loops. */
#pragma once

#include "in_place.h"
#include "weft_launch.h"

#ifndef RUNS_LOOPS
#define RUNS_LOOPS false
#endif

#define DATA(host) weft_array(host, array_at(host)->count)
