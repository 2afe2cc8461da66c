/* Reads back what the error of a faulting launch says. */
#pragma once

#include "harness.h"

#include <stdlib.h>

struct fault_report {
    int line;
    int item[3];
    int64_t index, length; /* both 0 for a division or a barrier */
};

static inline int64_t number_after(const char *label) {
    const char *found = strstr(weft_last_error(), label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

static inline struct fault_report reported_fault(void) {
    struct fault_report report = {.line = (int)number_after(".c:"),
                                  .index = number_after("index "),
                                  .length = number_after("length ")};
    assert_error_has("work item ");
    char *next = strstr(weft_last_error(), "work item ");
    for (int d = 0; d < 3 && next && (d == 0 || *next == ','); d++)
        report.item[d] = (int)strtol(next + strcspn(next, "-0123456789"), &next, 10);
    return report;
}

static inline bool is_same_fault(struct fault_report a, struct fault_report b) {
    return a.line == b.line && memcmp(a.item, b.item, sizeof a.item) == 0 && a.index == b.index &&
           a.length == b.length;
}
