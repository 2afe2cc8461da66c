/* What can be told of how long a work item runs, before any launch. */
#pragma once

#include "ir/unit.h"

struct loop_survey {
    unsigned depth;    /* of the deepest nest; 0 if there is no loop */
    bool follows_data; /* some loop's way out depends on what the item has read */
};

struct loop_survey survey_loops(struct unit *unit);
