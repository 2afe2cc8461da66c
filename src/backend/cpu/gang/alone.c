#include "backend/cpu/gang/alone.h"

#include "backend/cpu/gang/addresses.h"

enum { LARGEST_ITEM = 1500 }; /* in instructions; the search for like operations is quadratic */

/* An update of an element must load and store through one pointer, or the test for overlap that
 * comes before a vector loop always finds one. */
static const char VECTORIZE[] =
    "function(mem2reg," PASS_COMBINE ",simplifycfg,loop-mssa(loop-rotate,licm),loop(indvars),"
    "early-cse,loop-vectorize," PASS_COMBINE ",simplifycfg,slp-vectorizer)";

static bool has_distant_lanes(struct unit *unit, const struct item *item,
                              const struct divergence *divergence, const struct cpu_target *target,
                              LLVMValueRef instruction) {
    if (!is_load_or_store(instruction))
        return false;
    enum access_pattern pattern = plan_access(unit, item, divergence, target, instruction).pattern;
    return pattern == ACCESS_TILED || pattern == ACCESS_SCATTERED;
}

weft_status make_lone_gang(struct unit *unit, const struct item *item,
                           const struct divergence *divergence, const struct cpu_target *target,
                           LLVMTargetMachineRef machine, LLVMValueRef *gang) {
    *gang =
        vectorize_item(unit, item, assume_no_divergence(unit, item->function), target, SCALAR_FORM);
    value_list instructions = list_instructions(unit, item->function);
    /* With fast math, the result would show which way had run an item. */
    if (item->kernel->traits.has_fast_math || item->is_strip || instructions.count > LARGEST_ITEM)
        return WEFT_OK;
    bool may_gain = divergence->cfg->loops.count;
    for (size_t i = 0; i < instructions.count && !may_gain; i++)
        may_gain = has_distant_lanes(unit, item, divergence, target, instructions.items[i]);
    return may_gain ? unit_run_passes_on(unit, *gang, VECTORIZE, machine) : WEFT_OK;
}
