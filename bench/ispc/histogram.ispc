#include "part.isph"

export void histogram_part(PART, const uniform int samples[], uniform int counts[]) {
    foreach (i = first ... end)
        atomic_add_global(&counts[samples[i]], 1);
}
