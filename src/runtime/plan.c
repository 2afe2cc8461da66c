#include "runtime/plan.h"

#include "base/numbers.h"
#include "runtime/elements.h"
#include "runtime/range.h"
#include "runtime/recent_claims.h"

#include <string.h>

enum { NOT_NULL = 256 };

/* ---- Global arrays ---- */

static weft_status count_elements(const struct parameter *parameter, const struct value *value,
                                  uint64_t *bytes, uint64_t *elements) {
    const weft_array *whole = value->kind == VALUE_BUFFER ? buffer_elements(value->buffer) : NULL;
    int64_t count = whole ? whole->count : value->count;
    size_t element_size = whole ? whole->element_size : value->element_size;
    TRY(elements_size(count, element_size, bytes));
    if (element_size == parameter->element_size) {
        *elements = (uint64_t)count;
        return WEFT_OK;
    }
    if (*bytes % parameter->element_size)
        return fail(WEFT_ERROR_ARGUMENT,
                    "has %" PRIu64 " bytes, which is not a whole number of %" PRIu32
                    "-byte elements",
                    *bytes, parameter->element_size);
    *elements = *bytes / parameter->element_size;
    return WEFT_OK;
}

static weft_status place_host_array(const struct plan *plan, struct bound_array *array,
                                    uint64_t bytes) {
    if (plan->request->access) {
        array->place = (struct place){array->host.handle, 0, bytes};
        return WEFT_OK;
    }
    uint64_t address = (uintptr_t)array->host.handle;
    uint32_t alignment = plan->request->kernel->image.parameters[array->parameter].alignment;
    if (address & (alignment - 1))
        return fail(WEFT_ERROR_ARGUMENT,
                    "is misaligned: its address, %p, is not a multiple of %" PRIu32,
                    array->host.handle, alignment);
    if (address + bytes < address)
        return fail(WEFT_ERROR_ARGUMENT, "runs past the end of memory");
    array->place = (struct place){NULL, address, address + bytes};
    return WEFT_OK;
}

static weft_status bind_array(struct plan *plan, size_t index) {
    const struct kernel *kernel = plan->request->kernel;
    const struct value *value = &plan->request->values[index];
    uint64_t *slots = &plan->slots[plan->launch.slot_count];
    bool implicit = value->kind == VALUE_HOST;
    uint64_t bytes;
    TRY(count_elements(&kernel->image.parameters[index], value, &bytes, &slots[1]));
    if (implicit && !value->handle)
        return check_host_array(value->handle, value->count);

    struct bound_array *array = &plan->arrays[plan->array_count++];
    array->parameter = (uint16_t)index;
    array->slot = (uint16_t)plan->launch.slot_count;
    array->written = bits_has(kernel->prepared.traits.written, index);
    array->on_host = implicit;
    array->host = (struct host_array){plan->request->access,
                                      implicit ? value->handle : buffer_lent_array(value->buffer)};
    array->buffer = implicit ? NULL : value->buffer;
    if (array->written && value->constant)
        return fail(WEFT_ERROR_ARGUMENT, "is constant, but the kernel may write to it");
    slots[0] = NOT_NULL;
    plan->variant.wide_buffers |= bytes >= NARROW_BUFFER_BYTES && !value->has_rows;
    if (array->host.handle)
        return place_host_array(plan, array, bytes);
    array->place = (struct place){array->buffer, 0, bytes};
    return WEFT_OK;
}

static bool overlap(const struct place *a, const struct place *b) {
    return a->owner == b->owner && MAX(a->begin, b->begin) < MIN(a->end, b->end);
}

static void find_aliases(struct plan *plan) {
    const struct bound_array *end = plan->arrays + plan->array_count;
    for (const struct bound_array *a = plan->arrays; a < end; a++)
        for (const struct bound_array *b = a + 1; b < end; b++)
            if ((a->written || b->written) && overlap(&a->place, &b->place)) {
                bits_add(plan->variant.aliased, a->parameter);
                bits_add(plan->variant.aliased, b->parameter);
            }
}

/* ---- Local arrays ---- */

static weft_status bind_local(struct plan *plan, size_t index) {
    const struct parameter *parameter = &plan->request->kernel->image.parameters[index];
    const struct value *value = &plan->request->values[index];
    bits_add(plan->variant.local, index);
    if (parameter->kind == PARAMETER_LOCAL)
        return WEFT_OK;
    if (value->group_divisor < 0)
        return fail(WEFT_ERROR_ARGUMENT, "needs a positive divisor of the group size");
    uint64_t bytes;
    return elements_size(value->count, value->element_size, &bytes);
}

/* Saturates far beyond the limit, so that a sum of these cannot wrap. */
static uint64_t local_array_bytes(const struct parameter *parameter, const struct value *value,
                                  uint64_t group_items) {
    unsigned __int128 bytes = (uint64_t)parameter->local_count * parameter->element_size;
    if (parameter->kind != PARAMETER_LOCAL) {
        unsigned __int128 count = (uint64_t)value->count;
        uint64_t divisor = (uint64_t)value->group_divisor;
        if (divisor)
            count = (count * group_items + divisor - 1) / divisor;
        bytes = count * value->element_size;
    }
    return (uint64_t)MIN(bytes, UINT64_C(1) << 55);
}

/* Sets the counts of local arrays for the plan's group, and their offsets if asked. Returns the
 * bytes that they take. */
static uint64_t lay_out_local_arrays(struct plan *plan, bool set_offsets) {
    const struct kernel_image *image = &plan->request->kernel->image;
    const int32_t *group = plan->launch.geometry.group;
    uint64_t items = (uint64_t)group[0] * group[1] * group[2];
    uint64_t total = 0;
    uint64_t *slots = plan->slots;
    for (size_t i = 0; i < image->parameter_count; i++) {
        const struct parameter *parameter = &image->parameters[i];
        if (bits_has(plan->variant.local, i)) {
            uint64_t bytes = local_array_bytes(parameter, &plan->request->values[i], items);
            slots[0] = set_offsets ? total : NOT_NULL;
            slots[1] = bytes / parameter->element_size;
            total += round_up(bytes, LOCAL_ALIGNMENT);
        }
        slots += parameter_slot_count(parameter);
    }
    return total;
}

void plan_place_local_arrays(struct plan *plan) {
    if (variant_has_local_memory(&plan->variant))
        lay_out_local_arrays(plan, true);
}

/* Where Weft chooses the group, it shrinks it until the local arrays fit. */
static weft_status plan_groups(struct plan *plan) {
    int32_t *group = plan->launch.geometry.group;
    if (!plan->request->kernel->prepared.traits.uses_groups &&
        !variant_has_local_memory(&plan->variant)) {
        group[0] = group[1] = group[2] = 1;
        return WEFT_OK;
    }
    bool choosing = !group[0];
    int32_t most_items = MAX_CHOSEN_GROUP_SIZE;
    uint64_t bytes;
    do {
        if (choosing)
            choose_group(&plan->launch.geometry, most_items);
        bytes = lay_out_local_arrays(plan, false);
        most_items /= 2;
    } while (bytes > MAX_LOCAL_BYTES && choosing && most_items);
    if (bytes > MAX_LOCAL_BYTES)
        return fail(WEFT_ERROR_LIMIT,
                    "a group needs %" PRIu64 " bytes of local memory, which passes the limit of %d",
                    bytes, MAX_LOCAL_BYTES);
    plan->launch.local_bytes = (uint32_t)bytes;
    for (int d = 0; d < 3; d++)
        plan->variant.group[d] = (uint16_t)group[d];
    return WEFT_OK;
}

/* ---- The whole request ---- */

static weft_status bind(struct plan *plan, size_t index) {
    enum parameter_kind kind = plan->request->kernel->image.parameters[index].kind;
    const struct value *value = &plan->request->values[index];
    uint64_t *slots = &plan->slots[plan->launch.slot_count];
    if (kind == PARAMETER_SCALAR) {
        slots[0] = value->bits;
        return WEFT_OK;
    }
    slots[0] = slots[1] = 0;
    if (kind == PARAMETER_LOCAL || value->kind == VALUE_LOCAL)
        return bind_local(plan, index);
    return value->kind == VALUE_NULL ? WEFT_OK : bind_array(plan, index);
}

static struct footprint_query query_of(const struct plan *plan, int32_t passes) {
    return (struct footprint_query){&plan->launch.geometry, plan->launch.box, passes, plan->slots};
}

/* A guard on a byte offset can leave a bound inside an element, and a split's merge would then
 * compare units that straddle two stores. */
static void trim_to_whole_stores(const struct plan *plan, struct buffer_use *uses) {
    const struct kernel_traits *traits = &plan->request->kernel->prepared.traits;
    for (const struct bound_array *a = plan->arrays; a < plan->arrays + plan->array_count; a++) {
        struct extent *written = &uses[a->parameter].may_write;
        if (written->begin == written->end)
            continue;
        uint64_t within_unit = traits->store_unit[a->parameter] - 1U;
        written->begin += -(a->place.begin + written->begin) & within_unit;
        written->end -= (a->place.begin + written->end) & within_unit;
    }
}

void plan_find_uses_of(const struct plan *plan, struct box box, struct buffer_use *uses) {
    const struct launch *launch = &plan->launch;
    uint64_t proved[BITS_WORDS(MAX_CLAIMS)];
    struct footprint_query query = query_of(plan, launch->first_pass + launch->pass_count);
    query.box = box;
    const struct footprint *footprint = plan->request->kernel->prepared.footprint;
    footprint_evaluate(footprint, &query, proved, uses);
    trim_to_whole_stores(plan, uses);
    if (!launch->first_pass && (!launch->progress || launch->pass_count == 1))
        return;

    /* Of a launch that may be cancelled, only the first pass is sure to run. A footprint counts
     * passes from 0, so it cannot say what is sure in one that starts later. */
    struct buffer_use first[MAX_PARAMETERS];
    query.passes = 1;
    footprint_evaluate(footprint, &query, proved, first);
    for (size_t i = 0; i < plan->array_count; i++) {
        size_t p = plan->arrays[i].parameter;
        uses[p].must_write = launch->first_pass ? (struct extent){0, 0} : first[p].must_write;
    }
}

weft_status plan_launch(const struct launch_request *request, struct plan *plan) {
    const struct kernel_image *image = &request->kernel->image;
    const weft_range *range = request->range;
    plan->launch = (struct launch){
        .box.end = {(int32_t)range->size[0], (int32_t)range->size[1], (int32_t)range->size[2]},
        .slots = plan->slots,
        .pass_count = (int32_t)range->passes,
        .progress = range->progress,
    };
    TRY(range_check(range, &plan->launch.geometry));
    plan->request = request;
    memset(&plan->variant, 0, offsetof(struct variant, proved));
    const int32_t *origin = plan->launch.geometry.origin;
    plan->variant.negative_ids = (origin[0] | origin[1] | origin[2]) < 0;
    const int32_t *size = plan->launch.geometry.size;
    plan->variant.short_rows = size[0] < SHORT_ROW_ITEMS && size[1] >= MANY_ROWS;
    plan->has_effects = false;
    plan->array_count = 0;
    for (size_t i = 0; i < image->parameter_count; i++) {
        weft_status status = bind(plan, i);
        if (status != WEFT_OK)
            return fail(status, "array '%s' %s", image->parameters[i].name, weft_last_error());
        plan->launch.slot_count += parameter_slot_count(&image->parameters[i]);
    }
    find_aliases(plan);
    TRY(plan_groups(plan));
    if (!range_is_empty(range)) {
        struct footprint_query query = query_of(plan, plan->launch.pass_count);
        prove_claims(request->kernel, &query, plan->launch.slot_count, plan->variant.proved);
    }
    return WEFT_OK;
}
