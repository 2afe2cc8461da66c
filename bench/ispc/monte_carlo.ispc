#include "part.isph"

static inline uint32 next_random(uint32 state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ (state << 5);
}

export void monte_carlo_part(PART, uniform int darts, uniform int total[]) {
    foreach (i = first ... end) {
        uint32 state = (i + 1) * 0x9e3779b9u;
        int hits = 0;
        for (uniform int dart = 0; dart < darts; dart++) {
            state = next_random(state);
            float x = (int)(state >> 8) / 16777216.0f;
            state = next_random(state);
            float y = (int)(state >> 8) / 16777216.0f;
            if (x * x + y * y <= 1)
                hits++;
        }
        atomic_add_global(total, (uniform int)reduce_add(hits));
    }
}
