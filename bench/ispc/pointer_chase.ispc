#include "part.isph"

export void pointer_chase_part(PART, uniform int steps, const uniform int next[],
                               uniform int ends[]) {
    foreach (i = first ... end) {
        int node = i;
        for (uniform int step = 0; step < steps; step++)
            node = next[node];
        ends[i] = node;
    }
}
