#include "backend/cpu/run/solo.h"

#include "backend/cpu/run/relaxed.h"
#include "base/numbers.h"

enum {
    /* For each thread. Fewer might be meant to run at once and wait for each other. */
    FEWEST_CELLS = 64,
    HEAD_START = 32, /* one cell in this many, for the noise in the first chunks */
    MOST_SETBACKS = 4,
    LONGEST_STREAK = 256,
};

struct solo begin_solo(struct solo_record *record, int64_t cells, int threads, int64_t now) {
    if (threads == 1 || cells < (int64_t)FEWEST_CELLS * threads)
        return (struct solo){0};
    struct solo solo = {
        .is_timed = true, .start = now, .cells = cells, .shared_pace = LOAD(record->shared_pace)};
    int shared_passes = LOAD(record->shared_passes);
    STORE(record->shared_passes, MAX(shared_passes - 1, 0));
    solo.is_attempt = solo.is_ahead = solo.shared_pace > 0 && !shared_passes;
    return solo;
}

bool solo_goes_on(struct solo *solo, int64_t cells, int64_t now) {
    solo->cells_run += cells;
    int64_t allowed = MIN(solo->cells_run + solo->cells / HEAD_START, solo->cells);
    solo->is_ahead = (float)(now - solo->start) < (float)allowed * solo->shared_pace;
    return solo->is_ahead;
}

static bool is_power_of_four(int number) {
    return !(number & (number - 1)) && __builtin_ctz((unsigned)number) % 2 == 0;
}

void end_solo(struct solo_record *record, const struct solo *solo, int64_t now) {
    if (!solo->is_attempt) {
        STORE(record->shared_pace, (float)(now - solo->start) / (float)solo->cells);
    } else if (solo->is_ahead) {
        /* The threads get another chance, soon at first, since they may have been disturbed. */
        int wins = LOAD(record->wins) + 1;
        STORE(record->shared_passes, is_power_of_four(wins) || wins == 2 * LONGEST_STREAK);
        STORE(record->wins, wins == 2 * LONGEST_STREAK ? LONGEST_STREAK : wins);
        STORE(record->setbacks, 0);
    } else {
        int setbacks = MIN(LOAD(record->setbacks) + 1, MOST_SETBACKS);
        STORE(record->shared_passes, 1 << 2 * setbacks);
        STORE(record->setbacks, setbacks);
        STORE(record->wins, 0);
    }
}
