#include "runtime/auto/pieces.h"

#include "base/numbers.h"
#include "runtime/split/deal.h"

enum { MOST_PIECES = 32, LEAST_ITEMS_FOR_A_THREAD = 64, TURNS_FOR_EACH_THREAD = 2 };

int count_pieces(const struct plan *plan, int threads) {
    const struct launch *launch = &plan->launch;
    if (launch->pass_count > 1)
        return MIN(launch->pass_count, MOST_PIECES);
    const int32_t *group = launch->geometry.group;
    int64_t turns =
        box_items(&launch->box) / MAX(group[0] * group[1] * group[2], LEAST_ITEMS_FOR_A_THREAD);
    int64_t count = MIN(turns / TURNS_FOR_EACH_THREAD / threads, MOST_PIECES);
    if (count < 2 || plan->request->kernel->prepared.traits.spins)
        return 1;
    return (int)MIN(count, groups_to_deal(&launch->geometry, &launch->box));
}

void select_pieces(struct plan *plan, const struct launch *whole, int first, int end, int count) {
    struct launch *launch = &plan->launch;
    if (whole->pass_count > 1) {
        int32_t skipped = (int32_t)((int64_t)whole->pass_count * first / count);
        launch->first_pass = whole->first_pass + skipped;
        launch->pass_count = (int32_t)((int64_t)whole->pass_count * end / count) - skipped;
        return;
    }
    launch->box = slice_box(&whole->geometry, &whole->box, first, end, count);
}
