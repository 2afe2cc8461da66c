/* Limits that hold on every device, so that the choice of one never decides whether a kernel runs.
 * docs/errors.md lists them. */
#pragma once

enum {
    MAX_GROUP_SIZE = 1024,
    MAX_LOCAL_BYTES = 48 * 1024,   /* for a group */
    MAX_PRIVATE_BYTES = 64 * 1024, /* for an item */
    MAX_INSTRUCTIONS = 200000,     /* with every helper inlined */
    MAX_PARAMETERS = 240,          /* scalars and buffers, with structs taken apart */
    MAX_SLOTS = 2 * MAX_PARAMETERS,
};
