#include "part.isph"

export void heat_part(PART, uniform int n, uniform float rate, uniform float even[],
                      uniform float odd[]) {
    const uniform float *uniform rod = pass % 2 == 0 ? even : odd;
    uniform float *uniform next = pass % 2 == 0 ? odd : even;
    foreach (i = first ... end) {
        float left = i > 0 ? rod[i - 1] : rod[i], right = i < n - 1 ? rod[i + 1] : rod[i];
        next[i] = rod[i] + rate * (left - 2 * rod[i] + right);
    }
}
