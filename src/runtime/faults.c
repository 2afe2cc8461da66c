/* Says what went wrong in a kernel, and where. */
#include "runtime/faults.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>

enum { ITEM_CAPACITY = 48 };

/* Gives as many ids as the range has dimensions. */
static void format_item(const struct geometry *geometry, const int32_t *item,
                        char text[ITEM_CAPACITY]) {
    if (geometry->size[2] > 1 || geometry->origin[2])
        snprintf(text, ITEM_CAPACITY, "(%d, %d, %d)", item[0], item[1], item[2]);
    else if (geometry->size[1] > 1 || geometry->origin[1])
        snprintf(text, ITEM_CAPACITY, "(%d, %d)", item[0], item[1]);
    else
        snprintf(text, ITEM_CAPACITY, "%d", item[0]);
}

static bool indexes_null(const struct launch_request *request, const struct site *site) {
    if (site->kind != SITE_INDEX || site->parameter == NO_PARAMETER ||
        request->kernel->image.parameters[site->parameter].kind != PARAMETER_BUFFER)
        return false;
    const struct value *value = &request->values[site->parameter];
    return value->kind == VALUE_NULL || (value->kind == VALUE_HOST && !value->handle);
}

static weft_status explain(const struct kernel_image *image, const struct kernel_fault *fault) {
    const struct site *site = fault->site;
    const char *array = site_array_name(image, site);
    switch (fault->kind) {
    case SITE_INDEX:
        return fail(WEFT_ERROR_FAULT,
                    "index %" PRId64 " is out of bounds for %s, of length %" PRId64, fault->index,
                    array, fault->length);
    case SITE_NULL:
        if (site->kind == SITE_INDEX)
            return fail(WEFT_ERROR_FAULT, "index %" PRId64 " of %s, which is a null array",
                        fault->index, array);
        return fail(WEFT_ERROR_FAULT, "%s is null", *site->detail ? site->detail : "a reference");
    case SITE_DIVISION: return fail(WEFT_ERROR_FAULT, "integer division by zero");
    case SITE_BARRIER: return fail(WEFT_ERROR_FAULT, "only part of the group reaches this barrier");
    case SITE_ALIGNMENT: return fail(WEFT_ERROR_FAULT, "an atomic is misaligned in %s", array);
    case SITE_FAILURE: break;
    }
    return fail(WEFT_ERROR_FAULT, "%s", *site->detail ? site->detail : "the kernel gave up");
}

weft_status report_fault(const struct plan *plan, const struct fault *record,
                         struct kernel_fault *fault) {
    const struct kernel_image *image = &plan->request->kernel->image;
    if ((size_t)record->site >= image->site_count)
        return fail(WEFT_ERROR_DEVICE, "the device reported a fault at unknown site %d",
                    record->site);
    const struct site *site = &image->sites[record->site];
    *fault = (struct kernel_fault){
        .site = site,
        .kind = indexes_null(plan->request, site) ? SITE_NULL : site->kind,
        .item = {record->item[0], record->item[1], record->item[2]},
        .index = record->index,
        .length = record->length,
    };
    char item[ITEM_CAPACITY];
    format_item(&plan->launch.geometry, fault->item, item);
    explain(image, fault);
    return fail(WEFT_ERROR_FAULT, "%s:%" PRIu32 ": work item %s: %s", site->file, site->line, item,
                weft_last_error());
}
