/* For each store, a box of the variables is shrunk until every condition holds throughout it. The
 * offset over that box is a pattern: a run of bytes, repeated at some strides. Patterns then grow
 * into one another, and one with no repeats left has no gaps. Shrinking is always safe, since it
 * only leaves out some of what is written. */
#include "passes/footprint/coverage.h"

#include "base/numbers.h"

#include <string.h>

/* With these limits no row has wrapped on the tape, and no sum here leaves 128 bits. */
enum { FACTOR_BITS = 40, CONSTANT_BITS = 61, MAX_REPEATS = 4 };

struct linear {
    wide constant;
    int64_t factors[VARIABLE_COUNT];
    unsigned variables; /* the set of those whose factor is not 0 */
};

struct problem {
    wide low[VARIABLE_COUNT], high[VARIABLE_COUNT];
    struct linear offset;
    struct linear conditions[2 * MAX_ROWS]; /* each must not be negative */
    size_t count;
};

#define FOR_EACH_VARIABLE(v, set)                                                                  \
    for (unsigned v##_left = (set), v; v##_left && (v = __builtin_ctz(v##_left), true);            \
         v##_left &= v##_left - 1)

static void set_factor(struct linear *linear, unsigned v, int64_t factor) {
    linear->factors[v] = factor;
    linear->variables = (linear->variables & ~(1U << v)) | (factor ? 1U << v : 0);
}

static wide magnitude(wide value) {
    return value < 0 ? -value : value;
}

static wide minimum(const struct problem *problem, const struct linear *linear) {
    wide sum = linear->constant;
    FOR_EACH_VARIABLE (v, linear->variables)
        sum += linear->factors[v] * (linear->factors[v] > 0 ? problem->low[v] : problem->high[v]);
    return sum;
}

/* ---- Setting a problem ---- */

static void set_box(struct problem *problem, const struct footprint_query *query) {
    static const enum input KINDS[] = {INPUT_GLOBAL_ID, INPUT_LOCAL_ID, INPUT_GROUP_ID, INPUT_PASS};
    for (unsigned v = 0; v < VARIABLE_COUNT; v++) {
        struct range range = v < FIRST_COUNTER ? input_range(query, KINDS[v / 3], v % 3, 64)
                                               : (struct range){0, INT32_MAX};
        problem->low[v] = (int64_t)range.first;
        problem->high[v] = problem->low[v] + range.span;
    }
}

static bool read_row(const struct row *row, struct results results, struct linear *linear) {
    *linear = (struct linear){0};
    for (unsigned v = 0; v <= THE_CONSTANT; v++) {
        if (row->coefficients[v] == NO_PLACE)
            continue;
        struct range range = *result_at(results, row->coefficients[v]);
        int64_t value = (int64_t)range.first;
        if (range.span || magnitude(value) >> (v == THE_CONSTANT ? CONSTANT_BITS : FACTOR_BITS))
            return false;
        if (v == THE_CONSTANT)
            linear->constant = value;
        else
            set_factor(linear, v, value);
    }
    return true;
}

/* Requires sign * linear + constant >= 0. */
static void add_condition(struct problem *problem, const struct linear *linear, int sign,
                          wide constant, unsigned earlier) {
    struct linear *condition = &problem->conditions[problem->count++];
    *condition = *linear;
    condition->constant = sign * linear->constant + constant;
    FOR_EACH_VARIABLE (v, linear->variables)
        condition->factors[v] *= sign;
    /* Of the earlier iterations, the first or the last is the worst. */
    if (earlier && condition->factors[earlier] > 0)
        set_factor(condition, earlier, 0);
    else if (earlier)
        condition->constant -= condition->factors[earlier];
}

/* The side of 0 on which the box starts, or else to which it leads. */
static int likely_sign(const struct problem *problem, const struct linear *linear) {
    wide start = linear->constant, direction = 0;
    FOR_EACH_VARIABLE (v, linear->variables) {
        start += linear->factors[v] * problem->low[v];
        direction += linear->factors[v];
    }
    return (start ? start : direction) < 0 ? -1 : 1;
}

static void add_row(struct problem *problem, const struct row *row, const struct linear *linear) {
    wide half = (wide)1 << (MIN(row->width, CONSTANT_BITS) - 1);
    switch (row->kind) {
    case ROW_NOT_NEGATIVE: add_condition(problem, linear, 1, 0, row->earlier); break;
    case ROW_NOT_ZERO:
        add_condition(problem, linear, likely_sign(problem, linear), -1, row->earlier);
        break;
    default: {
        wide least = row->kind == ROW_FITS_SIGNED ? -half : 0;
        add_condition(problem, linear, 1, -least, row->earlier);
        add_condition(problem, linear, -1, least + 2 * half - 1, row->earlier);
    }
    }
}

static struct linear *linear_at(struct problem *problem, size_t index) {
    return index == problem->count ? &problem->offset : &problem->conditions[index];
}

/* A global id is not independent of the other two, so beside them it is written in their terms. */
static void separate_ids(struct problem *problem, const struct geometry *geometry) {
    unsigned used = 0;
    for (size_t i = 0; i <= problem->count; i++)
        used |= linear_at(problem, i)->variables;
    for (unsigned d = 0; d < 3; d++) {
        unsigned global = FIRST_GLOBAL_ID + d, local = FIRST_LOCAL_ID + d,
                 group = FIRST_GROUP_ID + d;
        for (size_t i = 0; used & (1U << local | 1U << group) && i <= problem->count; i++) {
            struct linear *linear = linear_at(problem, i);
            int64_t factor = linear->factors[global];
            linear->constant += (wide)factor * geometry->origin[d];
            set_factor(linear, local, linear->factors[local] + factor);
            set_factor(linear, group, linear->factors[group] + factor * geometry->group[d]);
            set_factor(linear, global, 0);
        }
    }
}

/* ---- Solving it ---- */

static wide divide_rounding_down(wide value, wide divisor) {
    return value / divisor - (value % divisor < 0);
}

/* For a condition on one variable, which does not hold yet. False if it leaves no value. */
static bool shrink_to(struct problem *problem, const struct linear *condition) {
    if (!condition->variables)
        return false;
    unsigned v = __builtin_ctz(condition->variables);
    wide bound = divide_rounding_down(condition->constant, magnitude(condition->factors[v]));
    if (condition->factors[v] > 0)
        problem->low[v] = -bound;
    else
        problem->high[v] = bound;
    return problem->low[v] <= problem->high[v];
}

/* Replaces u by u + multiple * v, if both only ever appear that way and the sum has no gaps, as in
 * group * size + local id. */
static bool fuse(struct problem *problem, const struct linear *condition, unsigned u, unsigned v) {
    int64_t multiple = condition->factors[v] / condition->factors[u];
    if (u == v || magnitude(multiple) > problem->high[u] - problem->low[u] + 1)
        return false;
    for (size_t i = 0; i <= problem->count; i++)
        if (linear_at(problem, i)->factors[v] != (wide)multiple * linear_at(problem, i)->factors[u])
            return false;
    for (size_t i = 0; i <= problem->count; i++)
        set_factor(linear_at(problem, i), v, 0);
    problem->low[u] += MIN(multiple * problem->low[v], multiple * problem->high[v]);
    problem->high[u] += MAX(multiple * problem->low[v], multiple * problem->high[v]);
    return true;
}

/* Takes one variable out of a condition on several: by fusing, or else by fixing its value. */
static void remove_variable(struct problem *problem, const struct linear *condition) {
    unsigned last = 0;
    FOR_EACH_VARIABLE (v, condition->variables) {
        FOR_EACH_VARIABLE (u, condition->variables)
            if (fuse(problem, condition, u, v))
                return;
        last = v;
    }
    for (size_t i = 0; i <= problem->count; i++) {
        struct linear *linear = linear_at(problem, i);
        linear->constant += linear->factors[last] * problem->low[last];
        set_factor(linear, last, 0);
    }
}

static bool solve(struct problem *problem) {
    while (problem->count) {
        size_t before = problem->count;
        for (size_t i = problem->count; i-- > 0;) {
            struct linear *condition = &problem->conditions[i];
            if (minimum(problem, condition) < 0) {
                if (condition->variables & (condition->variables - 1))
                    continue;
                if (!shrink_to(problem, condition))
                    return false;
            }
            *condition = problem->conditions[--problem->count];
        }
        if (problem->count == before)
            remove_variable(problem, &problem->conditions[0]);
    }
    return true;
}

/* ---- Patterns ---- */

struct pattern {
    uint64_t begin, end;
    size_t repeat_count;
    struct repeat {
        uint64_t stride, times; /* `times` does not count the first */
    } repeats[MAX_REPEATS];     /* longest stride first */
};

static void absorb_repeats(struct pattern *pattern) {
    while (pattern->repeat_count) {
        const struct repeat *shortest = &pattern->repeats[pattern->repeat_count - 1];
        if (shortest->stride > pattern->end - pattern->begin)
            return;
        pattern->end += shortest->stride * shortest->times;
        pattern->repeat_count--;
    }
}

static bool find_pattern(const struct problem *problem, unsigned size, struct pattern *pattern) {
    const struct linear *offset = &problem->offset;
    wide begin = minimum(problem, offset), end = begin + size;
    *pattern = (struct pattern){.begin = (uint64_t)begin, .end = (uint64_t)end};
    FOR_EACH_VARIABLE (v, offset->variables) {
        wide stride = magnitude(offset->factors[v]), times = problem->high[v] - problem->low[v];
        if (!times)
            continue;
        if (pattern->repeat_count == MAX_REPEATS)
            return false;
        end += stride * times;
        size_t place = pattern->repeat_count++;
        for (; place && pattern->repeats[place - 1].stride < stride; place--)
            pattern->repeats[place] = pattern->repeats[place - 1];
        pattern->repeats[place] = (struct repeat){(uint64_t)stride, (uint64_t)times};
    }
    return begin >= 0 && end <= INT64_MAX;
}

static bool store_pattern(const struct coverage *coverage, const struct certain_store *store,
                          const struct footprint_query *query, struct results results,
                          struct pattern *pattern) {
    struct problem problem;
    problem.count = 0;
    set_box(&problem, query);
    const struct row *rows = &coverage->rows.items[store->first_row];
    if (!read_row(rows, results, &problem.offset))
        return false;
    for (size_t i = 1; i < store->row_count; i++) {
        struct linear linear;
        if (!read_row(&rows[i], results, &linear))
            return false;
        add_row(&problem, &rows[i], &linear);
    }
    separate_ids(&problem, query->geometry);
    return solve(&problem) && find_pattern(&problem, store->size, pattern);
}

static bool can_merge(const struct pattern *a, const struct pattern *b) {
    return a->begin <= b->end && b->begin <= a->end && a->repeat_count == b->repeat_count &&
           memcmp(a->repeats, b->repeats, a->repeat_count * sizeof *a->repeats) == 0;
}

/* Returns the new count. */
static size_t add_pattern(struct pattern *patterns, size_t count, struct pattern added) {
    absorb_repeats(&added);
    for (size_t i = count; i-- > 0;) {
        if (!can_merge(&patterns[i], &added))
            continue;
        added.begin = MIN(added.begin, patterns[i].begin);
        added.end = MAX(added.end, patterns[i].end);
        absorb_repeats(&added);
        patterns[i] = patterns[--count];
        i = count;
    }
    patterns[count] = added;
    return count + 1;
}

struct extent certain_extent(const struct coverage *coverage, unsigned parameter,
                             const struct footprint_query *query, struct results results) {
    struct pattern patterns[MAX_STORES_TO_A_BUFFER], pattern;
    size_t count = 0;
    for (size_t i = 0; i < coverage->stores.count; i++) {
        const struct certain_store *store = &coverage->stores.items[i];
        if (store->parameter == parameter &&
            store_pattern(coverage, store, query, results, &pattern))
            count = add_pattern(patterns, count, pattern);
    }
    struct extent longest = {0, 0};
    for (size_t i = 0; i < count; i++)
        if (!patterns[i].repeat_count &&
            patterns[i].end - patterns[i].begin > longest.end - longest.begin)
            longest = (struct extent){patterns[i].begin, patterns[i].end};
    return longest;
}
