/* Loops that may be waiting for another item, which would wait for ever once that item faults. */
#pragma once

#include "ir/unit.h"

/* Puts a poll in each, and says whether there were any. The control flow is reducible. */
bool add_spin_polls(struct unit *unit);

/* A kernel that cannot fault needs no polls. */
void remove_needless_polls(struct unit *unit);
