#include "backend/cpu/run/few_items.h"

#include "backend/cpu/run/relaxed.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/pool.h"

enum {
    FEW_GANGS = 8,                     /* for each thread; with more, chunks hold bouts */
    HEAVY_LAUNCH_NANOSECONDS = 500000, /* well above waking threads and running cold code */
};

void few_items_begin(struct few_items *few, const struct trial *of_chunks) {
    few->trial.ways = of_chunks->ways & (1U << WAY_VECTOR | 1U << WAY_SCALAR);
}

struct turn begin_turn(struct few_items *few, int64_t gangs, int32_t passes) {
    if (!trial_has_rivals(&few->trial) || gangs >= (int64_t)FEW_GANGS * pool_thread_count())
        return (struct turn){0};
    struct turn turn = {
        .is_timed = true, .start = clock_nanoseconds(), .work = gangs * MAX(passes, 1)};
    /* A program's only launch gets no second turn, and idle threads are the greater risk. */
    if (!LOAD(few->has_run)) {
        STORE(few->has_run, true);
        turn.is_guess = gangs < pool_thread_count();
    }
    float pace = LOAD(few->leaders_pace);
    turn.is_rival = trial_wants_bout(&few->trial, pace * (float)turn.work, turn.start, &turn.bout);
    turn.goes_singly = turn.is_guess || (trial_leader(&few->trial) == WAY_SCALAR) != turn.is_rival;
    return turn;
}

void end_turn(struct few_items *few, struct turn *turn) {
    if (!turn->is_timed)
        return;
    int64_t nanoseconds = clock_nanoseconds() - turn->start;
    float pace = (float)nanoseconds / (float)turn->work;
    if (turn->is_guess) {
        if (nanoseconds > HEAVY_LAUNCH_NANOSECONDS)
            STORE(few->trial.leader, WAY_SCALAR);
        return;
    }
    if (!turn->is_rival) {
        STORE(few->leaders_pace, pace);
        return;
    }
    float leaders = atomic_exchange_explicit(&few->leaders_pace, 0, memory_order_relaxed);
    for (size_t i = 0; i < 2; i++)
        turn->bout.cell_nanoseconds[i] =
            (turn->bout.ways[i] == WAY_SCALAR) == turn->goes_singly ? pace : leaders;
    if (leaders > 0)
        trial_record(&few->trial, &turn->bout, turn->work);
}
