/* A launch is planned once, and then given to a real device or to a composite one. */
#include "runtime/launch.h"

#include "base/error.h"
#include "runtime/composite.h"
#include "runtime/devices.h"
#include "runtime/execute.h"
#include "runtime/faults.h"
#include "runtime/progress.h"
#include "runtime/range.h"

static _Thread_local struct device *last_device;

static weft_status begin(const struct launch_request *request, struct plan *plan) {
    TRY(plan_launch(request, plan));
    plan->device = request->device;
    return plan->device ? WEFT_OK : device_find(request->range->device, &plan->device);
}

static weft_status run(const struct launch_request *request, struct kernel_fault *fault) {
    struct plan plan;
    struct fault record;
    TRY(begin(request, &plan));
    struct composite *composite = composite_of(plan.device);
    if (range_is_empty(request->range)) {
        last_device = composite ? composite->members[0] : plan.device;
        return WEFT_OK;
    }
    plan.launch.may_linger = plan.launch.pass_count == 1;
    weft_status status = composite ? composite->run(composite, &plan, &record)
                                   : execute_on(&plan, plan.device, &record);
    last_device = plan.device;
    if (status == WEFT_ERROR_FAULT)
        return report_fault(&plan, &record, fault);
    return status == WEFT_CANCELLED ? fail(status, "the launch was cancelled") : status;
}

static weft_status compile(const struct launch_request *request) {
    struct plan plan;
    TRY(begin(request, &plan));
    if (range_is_empty(request->range))
        return WEFT_OK;
    const struct composite *composite = composite_of(plan.device);
    return prepare_on(&plan, composite ? composite->members[0] : plan.device);
}

weft_status name_kernel(const struct kernel *kernel, weft_status status) {
    if (status == WEFT_OK)
        return status;
    return fail(status, "kernel %s: %s", kernel->image.name, weft_last_error());
}

weft_status launch_run(const struct launch_request *request, struct kernel_fault *fault) {
    struct kernel_fault unwanted;
    weft_status status = run(request, fault ? fault : &unwanted);
    progress_reset(request->range->progress);
    return name_kernel(request->kernel, status);
}

weft_status launch_compile(const struct launch_request *request) {
    return name_kernel(request->kernel, compile(request));
}

struct device *launch_last_device(void) {
    return last_device;
}

const char *weft_last_device(void) {
    return last_device ? last_device->info.id : "";
}
