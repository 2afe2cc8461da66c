/* The pull of every body on every other: an inner loop with a square root and a division. */
#include "../workload.h"

#define SOFTENING 0.01f

HELPER float pull_per_length(float mass, float dx, float dy, float dz) {
    float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
    return mass * inverse * inverse * inverse;
}

WEFT_KERNEL void nbody(int n, const float *x, const float *y, const float *z, const float *mass,
                       float *acceleration) {
    int i = weft_global_id(0);
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float pull = pull_per_length(mass[j], dx, dy, dz);
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    acceleration[i] = ax;
    acceleration[n + i] = ay;
    acceleration[2 * n + i] = az;
}

static int n;
static float *x, *y, *z, *mass, *acceleration;

static void set_up(int size) {
    n = size;
    x = random_floats(n, -1, 1);
    y = random_floats(n, -1, 1);
    z = random_floats(n, -1, 1);
    mass = random_floats(n, 1, 2);
    acceleration = new_float_output(3 * n);
}

static void launch(void) {
    LAUNCH(nbody, weft_range(n), n, DATA(x), DATA(y), DATA(z), DATA(mass), DATA(acceleration));
}

static void loop(void) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
        for (int j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float pull = pull_per_length(mass[j], dx, dy, dz);
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        acceleration[i] = ax;
        acceleration[n + i] = ay;
        acceleration[2 * n + i] = az;
    }
}

static struct cost cost(void) {
    return cost_of(n, 28, 20.0 * n);
}

WORKLOAD(nbody, .sizes = {1024, 8192, 32768}, .tolerance = 1e-4, .is_compute_bound = true)
