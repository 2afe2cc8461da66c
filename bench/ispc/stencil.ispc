#include "part.isph"

export void stencil_part(PART, uniform int width, uniform int height, const uniform float from[],
                         uniform float to[]) {
    for (uniform int y = max(first, 1); y < min(end, height - 1); y++)
        foreach (i = y * width + 1 ... (y + 1) * width - 1)
            to[i] = 0.2f * (from[i] + from[i - 1] + from[i + 1] +
                            from[i - width] + from[i + width]);
}
