#include "part.isph"

#define SOFTENING 0.01f

export void nbody_part(PART, uniform int n, const uniform float x[], const uniform float y[],
                       const uniform float z[], const uniform float mass[],
                       uniform float acceleration[]) {
    foreach (i = first ... end) {
        float own_x = x[i], own_y = y[i], own_z = z[i], ax = 0, ay = 0, az = 0;
        for (uniform int j = 0; j < n; j++) {
            float dx = x[j] - own_x, dy = y[j] - own_y, dz = z[j] - own_z;
            float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            float pull = mass[j] * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        acceleration[i] = ax;
        acceleration[n + i] = ay;
        acceleration[2 * n + i] = az;
    }
}
