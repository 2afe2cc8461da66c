#include "part.isph"

export void saxpy_part(PART, uniform float a, const uniform float x[], uniform float y[]) {
    foreach (i = first ... end)
        y[i] += a * x[i];
}
