#include "part.isph"

export void blur_part(PART, uniform int width, uniform int height, uniform int radius,
                      const uniform float from[], uniform float to[]) {
    foreach (id = first ... end) {
        int x = id % width, y = id / width;
        float sum = 0;
        for (uniform int dy = -radius; dy <= radius; dy++)
            for (uniform int dx = -radius; dx <= radius; dx++)
                sum += from[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
        to[id] = sum / ((2 * radius + 1) * (2 * radius + 1));
    }
}
