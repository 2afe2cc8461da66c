#include "backend/cpu/width.h"

#include "backend/cpu/gang/addresses.h"
#include "backend/cpu/item/rounds.h"
#include "backend/cpu/local_registers.h"
#include "base/numbers.h"
#include "ir/builtins.h"
#include "ir/remarks.h"

#include <stdlib.h>

enum {
    /* Bounds the vector instructions in a kernel's gangs, and so its compile time. */
    CODE_BUDGET = 2000,
    GROUP_CODE_BUDGET = 5000, /* more, since much of it folds away */
    /* The processor overlaps successive gangs by itself if they are shorter than this. */
    SHORT_KERNEL = 24,
    TESTED_ACCESS_COST = 16,
    SCATTERED_ACCESS_COST = 8,
    /* Lines that lie a multiple of this apart share a few of the cache's sets. */
    CLASHING_BYTES = 2048,
    MOST_LEAPING_PARTS = 16,
    FEWEST_GANGS_IN_LEAP = 8, /* for the threads to share */
};

struct survey {
    unsigned narrow, wide;  /* varying operations on up to 32 bits, and on 64 */
    unsigned cost;          /* vector instructions for one part */
    unsigned local_cost;    /* those of them that go if local arrays are in registers */
    unsigned carried_words; /* the most varying 32-bit words that one loop carries */
    uint64_t leap;          /* the most items' elements that a round passes over, if lines clash */
    bool has_loop, has_bytes;
    bool has_tiles; /* and so reads as many streams as it has lanes */
    bool has_atomic, has_atomic_by_lane;
    LLVMValueRef gather_in_loop; /* the last one */
    bool may_lose;     /* to scalar code, since some of its work is not truly done in vectors */
    bool goes_by_lane; /* has a gather or scatter in a loop that lanes leave */
};

static unsigned words_in(const struct unit *unit, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(LLVMIsACmpInst(value) ? LLVMGetOperand(value, 0) : value);
    return type == unit->f64 || type == unit->i64 ? 2 : 1;
}

static bool is_index_arithmetic(LLVMValueRef instruction) {
    return is_pointer(instruction) || LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction);
}

static uint64_t leap_of(const struct unit *unit, const struct cfg *cfg, LLVMValueRef access,
                        const struct access_plan *plan) {
    if (plan->pattern != ACCESS_REGULAR)
        return 0;
    uint64_t bytes = (uint64_t)llabs(bytes_per_round(cfg, access, &plan->address));
    uint64_t item_bytes = (uint64_t)llabs(plan->step) * type_size(unit, accessed_type(access));
    return bytes % CLASHING_BYTES ? 0 : bytes / item_bytes;
}

static void survey_access(const struct unit *unit, struct survey *survey, struct access_plan plan,
                          LLVMValueRef access, const struct cfg *cfg, bool lanes_leave) {
    uint64_t leap = leap_of(unit, cfg, access, &plan);
    survey->leap = MAX(survey->leap, leap);
    if (cfg_block_of(cfg, access)->loop && plan.pattern == ACCESS_SCATTERED &&
        LLVMIsALoadInst(access))
        survey->gather_in_loop = access;
    unsigned cost = plan.pattern == ACCESS_SCATTERED ? SCATTERED_ACCESS_COST
                    : plan.pattern > ACCESS_REGULAR  ? TESTED_ACCESS_COST
                                                     : 0;
    cost += llabs(plan.step) > 1 ? (unsigned)llabs(plan.step) : 0;
    survey->cost += cost;
    survey->local_cost += has_fixed_place(unit, access) ? cost : 0;
    survey->has_tiles |= plan.pattern == ACCESS_TILED;
    survey->may_lose |= plan.pattern != ACCESS_REGULAR || llabs(plan.step) > 1;
    survey->goes_by_lane |= plan.pattern == ACCESS_SCATTERED && lanes_leave;
}

static struct survey survey_item(struct unit *unit, const struct item *item,
                                 const struct divergence *divergence,
                                 const struct cpu_target *target) {
    struct survey survey = {.has_loop = divergence->cfg->loops.count};
    for (size_t b = 0; b < divergence->cfg->blocks.count; b++) {
        const struct block *block = divergence->cfg->blocks.items[b];
        bool lanes_leave = block->loop && !all_lanes_reach(divergence, block->loop->header);
        unsigned carried = 0;
        FOR_EACH_INSTRUCTION (instruction, block->ref) {
            survey.cost++;
            if (is_uniform(divergence, instruction) || is_index_arithmetic(instruction))
                continue;
            LLVMValueRef pointer = accessed_pointer(instruction);
            survey.has_atomic |= builtin_called(instruction) == BUILTIN_ATOMIC;
            if (builtin_called(instruction) == BUILTIN_ATOMIC)
                survey.has_atomic_by_lane |= atomic_goes_by_lane(divergence, instruction);
            else if (pointer)
                survey_access(unit, &survey,
                              plan_access(unit, item, divergence, target, instruction), instruction,
                              divergence->cfg, lanes_leave);
            if (shape_of(divergence, instruction).kind != SHAPE_VARYING)
                continue;
            unsigned words = words_in(unit, instruction);
            survey.has_bytes |= LLVMTypeOf(instruction) == unit->i8;
            *(words == 2 ? &survey.wide : &survey.narrow) += 1;
            survey.may_lose |=
                is_integer_division(instruction) && words == 2 && target->set != ISA_AVX512;
            if (LLVMIsAPHINode(instruction) && block->loop && block->loop->header == block)
                carried += words;
        }
        survey.carried_words = MAX(survey.carried_words, carried);
    }
    survey.may_lose |= survey.has_atomic_by_lane;
    if (item->rows > 1) /* their sums already fill the registers */
        survey.leap = 0;
    return survey;
}

/* As in a search, or in following links: then more lanes keep more loads in flight. */
static bool waits_for_own_gather(struct unit *unit, LLVMValueRef gather) {
    if (!gather)
        return false;
    struct map dependents = dependents_of(unit, gather);
    return map_get(&dependents, accessed_pointer(gather));
}

/* A loop that goes down columns, or strides by the range, takes a few lines from each page, and
 * where those clash, the caches keep nothing that was prefetched for the next gang. */
static struct gang_form widen_for_leaps(const struct survey *survey, struct gang_form form) {
    unsigned most_parts = survey->has_atomic_by_lane ? MAX_PARTS : MOST_LEAPING_PARTS;
    while (!survey->has_tiles && form.parts < most_parts &&
           (uint64_t)2 * gang_width(form) * FEWEST_GANGS_IN_LEAP <= survey->leap)
        form.parts *= 2;
    return form;
}

static struct gang_form widest_useful_form(struct unit *unit, const struct survey *survey,
                                           const struct cpu_target *target) {
    unsigned register_words = target->register_bytes / 4;
    struct gang_form form = {.lanes = register_words, .parts = MAX_PARTS};
    if (survey->wide > survey->narrow)
        form.lanes /= 2;
    if (survey->has_atomic_by_lane || ((survey->goes_by_lane || survey->has_tiles) &&
                                       !waits_for_own_gather(unit, survey->gather_in_loop)))
        form.parts = 1;
    else if (!survey->has_loop && !survey->has_bytes && !survey->has_atomic &&
             survey->narrow + survey->wide < SHORT_KERNEL)
        form.parts = 2;
    form = widen_for_leaps(survey, form);
    while (form.parts > 1 &&
           (survey->cost * (form.parts + 1) > CODE_BUDGET ||
            survey->carried_words * gang_width(form) > target->register_count * register_words))
        form.parts /= 2;
    return form;
}

unsigned group_row_length(const struct item *item) {
    const uint16_t *group = item->variant->group;
    return item->layout == LAYOUT_GROUP_FLAT ? (unsigned)group[0] * group[1] * group[2] : group[0];
}

/* A loop between two barriers is better off with few enough lanes to stay in registers. */
static bool group_can_be_one_gang(const struct item *item, const struct cfg *cfg,
                                  const struct survey *survey, unsigned lanes) {
    unsigned items = group_items(item->variant), parts = items / lanes;
    unsigned budget = item->variant->fixed.is_thorough ? THOROUGH_CODE_BUDGET : GROUP_CODE_BUDGET;
    return group_may_go_in_step(item->kernel, item->variant) && parts && parts <= MAX_GROUP_PARTS &&
           (survey->cost - survey->local_cost) * parts <= budget && !survey->has_atomic_by_lane &&
           (parts <= MAX_PARTS || every_loop_has_barrier(cfg));
}

static struct gang_form fit_to_row(struct gang_form form, unsigned length) {
    while (form.parts > 1 && length % gang_width(form))
        form.parts /= 2;
    while (form.lanes / 2 >= length)
        form.lanes /= 2;
    form.masked = length % gang_width(form);
    return form;
}

struct gang_plan plan_gangs(struct unit *unit, const struct item *item,
                            const struct divergence *divergence, const struct cpu_target *target,
                            const struct memory_habits *habits) {
    /* A lane that holds a lock would wait for the lanes that spin on it. */
    if (item->kernel->traits.spins) {
        remark_on_kernel(unit, "not vectorized, since a loop waits on an atomic");
        return (struct gang_plan){.main = SCALAR_FORM};
    }

    struct survey survey = survey_item(unit, item, divergence, target);
    struct gang_form form = widest_useful_form(unit, &survey, target);
    if (habits->transposes)
        form.parts = 1; /* each lane holds a cache line, and often all in one set */
    struct gang_form tail = {.lanes = form.lanes, .parts = 1, .masked = true};
    if (group_can_be_one_gang(item, divergence->cfg, &survey, form.lanes))
        return (struct gang_plan){.main = {.lanes = form.lanes,
                                           .parts = group_items(item->variant) / form.lanes,
                                           .is_group = true}};
    if (item->layout != LAYOUT_RANGE_ROWS)
        return (struct gang_plan){.main = fit_to_row(form, group_row_length(item))};
    if (2 * survey.cost > CODE_BUDGET)
        return (struct gang_plan){.main = tail, .has_scalar = survey.may_lose};
    return (struct gang_plan){form, true, tail, survey.may_lose};
}

/* The bytes in the largest element that the item moves as vectors, or 0 if it does anything else
 * that would not gain from longer ones. */
static uint64_t largest_vector_element(struct unit *unit, const struct item *item,
                                       const struct divergence *divergence,
                                       const struct cpu_target *target) {
    uint64_t largest = 0;
    for (size_t b = 0; b < divergence->cfg->blocks.count; b++) {
        FOR_EACH_INSTRUCTION (instruction, divergence->cfg->blocks.items[b]->ref) {
            if (is_uniform(divergence, instruction) || !accessed_pointer(instruction))
                continue;
            if (builtin_called(instruction) == BUILTIN_ATOMIC)
                return 0;
            struct access_plan plan = plan_access(unit, item, divergence, target, instruction);
            if (plan.pattern != ACCESS_REGULAR)
                return 0;
            largest = MAX(largest, type_size(unit, accessed_type(instruction)));
        }
    }
    return largest;
}

struct gang_form join_parts(struct unit *unit, const struct item *item,
                            const struct divergence *divergence, const struct cpu_target *target,
                            struct gang_form form) {
    uint64_t size = largest_vector_element(unit, item, divergence, target);
    while (size && form.parts > 1 && 2 * size * form.lanes <= target->register_bytes) {
        form.lanes *= 2;
        form.parts /= 2;
    }
    return form;
}
