#include "backend/cpu/run/trial.h"

#include "backend/cpu/run/relaxed.h"
#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BOUTS = 16 }; /* by then they take 1 / 16^2 of the time */

static const float SHORTEST_BOUT_NANOSECONDS = 800; /* any less would mostly time the clock */
static const float BOUT_OVERHEAD_NANOSECONDS = 500;
static const float PATIENCE = 64; /* in bouts, while one is under way */
/* One bout cannot decide, since the thread may have been interrupted. */
static const float MOST_ADVANTAGE = 0.25f, WINNING_SCORE = 0.6f, FADING = 1 - 1.0f / 32;

static const char *const WAY_NAMES[WAY_COUNT] = {"vector", "scalar", "refill"};

weft_status trial_begin(struct trial *trial, uint32_t ways) {
    *trial = (struct trial){.ways = ways, .leader = WAY_VECTOR};
    const char *name = getenv("WEFT_CPU_WAY");
    if (!name || !*name)
        return WEFT_OK;
    for (enum way way = 0; way < WAY_COUNT; way++) {
        if (strcmp(name, WAY_NAMES[way]) != 0)
            continue;
        if (has_way(ways, way))
            *trial = (struct trial){.ways = 1U << way, .leader = way};
        return WEFT_OK;
    }
    return fail(WEFT_ERROR_DEVICE, "WEFT_CPU_WAY is \"%s\", but must be vector, scalar or refill",
                name);
}

bool trial_wants_bout(struct trial *trial, float nanoseconds, int64_t clock, struct bout *bout) {
    if (!trial_has_rivals(trial) || nanoseconds < SHORTEST_BOUT_NANOSECONDS)
        return false;
    uint64_t random = (uint64_t)clock * 0x9e3779b97f4a7c15 >> 32;
    enum way leader = trial_leader(trial), rival = (enum way)((random >> 24) % WAY_COUNT);
    while (rival == leader || !has_way(trial->ways, rival))
        rival = (rival + 1) % WAY_COUNT;
    float chance = (float)(random & 0xffffff) * 0x1p-24f;
    if (chance * LOAD(trial->rivals[rival].interval) > nanoseconds)
        return false;
    /* The rival may be far slower, so other threads should await this result. */
    STORE(trial->rivals[rival].interval,
          MAX(LOAD(trial->rivals[rival].interval), PATIENCE * nanoseconds));
    int rival_turn = LOAD(trial->rivals[rival].bouts) < MOST_BOUTS
                         ? !(LOAD(trial->rivals[rival].bouts) % 2)
                         : (int)(random >> 31);
    bout->ways[rival_turn] = rival;
    bout->ways[!rival_turn] = leader;
    return true;
}

static void take_lead(struct trial *trial, enum way winner, enum way loser) {
    STORE(trial->leader, winner);
    STORE(trial->rivals[loser].bouts, 0);
    STORE(trial->rivals[loser].score, 0);
    STORE(trial->rivals[loser].interval, 0);
}

void trial_record(struct trial *trial, const struct bout *bout, int64_t cells) {
    enum way leader = trial_leader(trial);
    int rival_turn = bout->ways[0] == leader;
    if (bout->ways[!rival_turn] != leader)
        return;
    struct rival *rival = &trial->rivals[bout->ways[rival_turn]];
    float own = bout->cell_nanoseconds[rival_turn], leaders = bout->cell_nanoseconds[!rival_turn];
    float advantage = MAX(-MOST_ADVANTAGE, MIN((leaders - own) / (leaders + own), MOST_ADVANTAGE));
    float score = FADING * LOAD(rival->score) + advantage;
    if (score > WINNING_SCORE) {
        take_lead(trial, bout->ways[rival_turn], leader);
        return;
    }
    int bouts = LOAD(rival->bouts);
    bouts += bouts < MOST_BOUTS;
    float loss = MAX(own - leaders, 0) * (float)cells + BOUT_OVERHEAD_NANOSECONDS;
    STORE(rival->bouts, bouts);
    STORE(rival->score, score);
    STORE(rival->interval, loss * (float)(bouts * bouts));
}
