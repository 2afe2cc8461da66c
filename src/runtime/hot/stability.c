#include "runtime/hot/stability.h"

#include "base/numbers.h"

#include <string.h>

enum {
    LEAST_SHARE = 4,    /* of the time that makes a kernel hot, a stable value has 1 in this */
    LEAST_LAUNCHES = 3, /* with one value, where there have been others */
    LONG_LAUNCH = 20,   /* times that time: such a launch repays a compilation by itself */
    MOST_DOUBLINGS = 16,
};

/* Moves the value to the front. A new one pushes out the oldest. */
static struct recent_value *touch(struct recent_value recent[RECENT_VALUES], uint64_t value) {
    size_t place = 0;
    while (place < RECENT_VALUES - 1 && recent[place].launches && recent[place].value != value)
        place++;
    struct recent_value found =
        recent[place].value == value ? recent[place] : (struct recent_value){.value = value};
    memmove(recent + 1, recent, place * sizeof *recent);
    recent[0] = found;
    return recent;
}

bool stability_note(struct stability *stability, const uint64_t *values, int64_t nanoseconds,
                    bool is_new_launch) {
    for (unsigned i = 0; i < stability->count; i++) {
        struct recent_value *latest = touch(stability->steering[i].recent, values[i]);
        latest->nanoseconds += nanoseconds;
        latest->launches = MIN(MAX(latest->launches + is_new_launch, 1), LEAST_LAUNCHES);
    }
    stability->nanoseconds += nanoseconds;
    return stability->nanoseconds >= stability->hot_nanoseconds;
}

static bool is_stable(const struct recent_value recent[RECENT_VALUES], int64_t hot_nanoseconds) {
    if (recent[0].was_fixed || recent[0].nanoseconds >= hot_nanoseconds * LONG_LAUNCH)
        return true;
    bool has_changed = recent[1].launches;
    return recent[0].nanoseconds >= hot_nanoseconds / LEAST_SHARE &&
           (!has_changed || recent[0].launches == LEAST_LAUNCHES);
}

struct fixed_values stability_verdict(struct stability *stability) {
    struct fixed_values fixed = {0};
    stability->nanoseconds = 0;
    for (unsigned i = 0; i < stability->count; i++) {
        struct recent_value *recent = stability->steering[i].recent;
        unsigned *values_fixed = &stability->steering[i].values_fixed;
        if (!is_stable(recent, stability->hot_nanoseconds << MIN(*values_fixed, MOST_DOUBLINGS)))
            continue;
        *values_fixed += !recent->was_fixed;
        recent->was_fixed = true;
        bits_add(&fixed.which, i);
        fixed.values[i] = recent->value;
    }
    return fixed;
}
