#include "part.isph"

export void fir_part(PART, uniform int tap_count, const uniform float taps[],
                     const uniform float signal[], uniform float filtered[]) {
    foreach (i = first ... end) {
        float sum = 0;
        for (uniform int k = 0; k < tap_count; k++)
            sum += taps[k] * signal[i + k];
        filtered[i] = sum;
    }
}
