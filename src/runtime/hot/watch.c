#include "runtime/hot/watch.h"

#include "base/error.h"
#include "base/os/clock.h"
#include "runtime/auto/pieces.h"
#include "runtime/hot/specializer.h"

static weft_status launch_and_wait(struct device_queue queue, const struct plan *plan,
                                   struct fault *fault) {
    return queue_finish(queue, queue_launch(queue, &plan->launch), fault);
}

static weft_status launch_timed(struct device_queue queue, const struct plan *plan,
                                bool is_new_launch, struct fault *fault) {
    int64_t start = clock_nanoseconds();
    TRY(launch_and_wait(queue, plan, fault));
    if (plan->specializer)
        specializer_note(plan, clock_nanoseconds() - start, is_new_launch);
    return WEFT_OK;
}

static weft_status launch_pieces(struct device_queue queue, struct plan *plan,
                                 const struct launch *whole, int count, struct fault *fault) {
    float work_in_piece = plan_work(plan) / (float)count;
    for (int done = 0, end; done < count; done = end) {
        if (done && whole->pass_count > 1 && whole->progress && whole->progress->cancelled)
            return WEFT_CANCELLED;
        bool goes_on_cutting =
            plan->specializer &&
            specializer_may_overtake(plan, work_in_piece * (float)(count - done));
        end = goes_on_cutting ? done + 1 : count;
        select_pieces(plan, whole, done, end, count);
        TRY(launch_timed(queue, plan, !done, fault));
        TRY(choose_code(plan));
    }
    return WEFT_OK;
}

/* Part of a pass might not fill a GPU. */
static int pieces_for(const struct plan *plan) {
    bool can_cut = plan->launch.pass_count > 1 || plan->device->backend->shares_host_memory;
    return can_cut && specializer_may_overtake(plan, plan_work(plan))
               ? count_pieces(plan, plan->device->info.compute_units)
               : 1;
}

weft_status launch_watched(struct device_queue queue, struct plan *plan, struct fault *fault) {
    if (!plan->specializer || !specializer_wants_time(plan))
        return launch_and_wait(queue, plan, fault);
    plan->launch.may_linger = false;
    int count = pieces_for(plan);
    if (count == 1)
        return launch_timed(queue, plan, true, fault);
    struct launch whole = plan->launch;
    weft_status status = launch_pieces(queue, plan, &whole, count, fault);
    whole.executable = plan->launch.executable;
    plan->launch = whole;
    return status;
}
