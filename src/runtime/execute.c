#include "runtime/execute.h"

#include "base/error.h"
#include "runtime/hot/specializer.h"
#include "runtime/hot/watch.h"
#include "runtime/memory/holds.h"
#include "runtime/memory/transfers.h"
#include "runtime/trace.h"

static bool writes_buffers(const struct plan *plan) {
    for (size_t i = 0; i < plan->array_count; i++)
        if (plan->arrays[i].written && !plan->arrays[i].on_host)
            return true;
    return false;
}

static bool has_host_arrays(const struct plan *plan) {
    for (size_t i = 0; i < plan->array_count; i++)
        if (plan->arrays[i].on_host)
            return true;
    return false;
}

static weft_status launch_and_deliver(struct plan *plan, struct transfers *transfers,
                                      struct fault *fault) {
    plan->has_effects |= writes_buffers(plan);
    int64_t start = trace_begin();
    plan->launch.may_linger &= !start;
    transfers_expect_delivery(transfers);
    weft_status outcome = launch_watched(transfers->queue, plan, fault);
    trace_launch(start, plan);
    if (!has_results(outcome))
        return outcome;
    plan->has_effects = true;
    TRY(transfers_deliver(transfers, outcome));
    return outcome;
}

static weft_status execute_with_transfers(struct plan *plan, struct fault *fault) {
    struct buffer_use uses[MAX_PARAMETERS];
    struct transfers transfers;
    if (has_host_arrays(plan))
        plan_find_uses(plan, uses);
    transfers_begin(&transfers, plan, uses, NULL, 0);
    weft_status status = transfers_send(&transfers);
    if (status == WEFT_OK)
        status = launch_and_deliver(plan, &transfers, fault);
    transfers_end(&transfers);
    return status;
}

weft_status prepare_on(struct plan *plan, struct device *device) {
    plan->device = device;
    TRY(check_not_lost(device->backend));
    return choose_code(plan);
}

weft_status execute(struct plan *plan, struct fault *fault) {
    TRY(hold_buffers(&plan, 1));
    weft_status status = plan->device->backend->shares_host_memory
                             ? execute_in_place(plan, fault)
                             : execute_with_transfers(plan, fault);
    release_buffers(plan);
    return status;
}

weft_status execute_on(struct plan *plan, struct device *device, struct fault *fault) {
    TRY(prepare_on(plan, device));
    return execute(plan, fault);
}
