#include "backend/cpu/trial.h"

#include <stdlib.h>

enum { TRIAL_RUNS = 96, WINNING_LEAD = 24, CLEAR_WIN_VOTES = 3, MUCH_LARGER = 8 };

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

void trial_enter(struct trial *trial, int64_t cell_count) {
    int64_t before = LOAD(trial->cell_count);
    if (cell_count / MUCH_LARGER < before)
        return;
    STORE(trial->cell_count, cell_count);
    STORE(trial->runs, 0);
    STORE(trial->scalar_lead, 0);
    STORE(trial->latest[0], 0);
    STORE(trial->latest[1], 0);
}

bool trial_picks_scalar(const struct trial *trial) {
    int runs = LOAD(trial->runs);
    return runs < TRIAL_RUNS ? runs % 2 : LOAD(trial->scalar_lead) > 0;
}

void trial_record(struct trial *trial, bool scalar, float cell_nanoseconds) {
    int runs = LOAD(trial->runs);
    if (runs >= TRIAL_RUNS)
        return;
    STORE(trial->latest[scalar], cell_nanoseconds);
    float vector_time = LOAD(trial->latest[0]), scalar_time = LOAD(trial->latest[1]);
    int lead = LOAD(trial->scalar_lead);
    if (vector_time > 0 && scalar_time > 0) {
        bool is_clear = vector_time > 2 * scalar_time || scalar_time > 2 * vector_time;
        lead += (scalar_time < vector_time ? 1 : -1) * (is_clear ? CLEAR_WIN_VOTES : 1);
        STORE(trial->scalar_lead, lead);
    }
    STORE(trial->runs, abs(lead) >= WINNING_LEAD ? TRIAL_RUNS : runs + 1);
}
