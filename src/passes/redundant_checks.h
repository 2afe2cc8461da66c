#pragma once

#include "ir/unit.h"

/* Removes the checks that are constant and pass, or that repeat one on every path to them. */
void remove_redundant_checks(struct unit *unit);
