/* weft_launch: finds the kernel, resolves its arguments and hands them to the engine. */
#include "base/error.h"
#include "runtime/api/arguments.h"
#include "runtime/api/printing.h"
#include "runtime/api/registry.h"
#include "runtime/progress.h"

static weft_status resolve(weft_kernel function, const weft_argument *arguments, size_t count,
                           struct kernel **kernel, struct value *values) {
    TRY(registry_find(function, kernel));
    return name_kernel(*kernel, resolve_arguments(&(*kernel)->image, arguments, count, values));
}

weft_status weft_launch(weft_kernel kernel, const weft_range *range, const weft_argument *arguments,
                        size_t count) {
    if (!range)
        return fail(WEFT_ERROR_RANGE, "weft_launch: the range is null");
    struct value values[MAX_PARAMETERS];
    struct launch_request request = {.range = range, .values = values};
    weft_status status = resolve(kernel, arguments, count, &request.kernel, values);
    if (status == WEFT_OK && request.kernel->image.format_count)
        return launch_and_print(&request, &values[request.kernel->image.log_parameter]);
    if (status == WEFT_OK)
        return launch_run(&request, NULL);
    progress_reset(range->progress);
    return status;
}
