/* One light step for an array of structs: particles that fall and bounce. */
#include "../workload.h"

#define TIME_STEP 0.01f
#define GRAVITY 9.8f

struct particle {
    float x, y, z, vx, vy, vz;
};

HELPER void advance(struct particle *p, float dt) {
    p->vy -= GRAVITY * dt;
    p->x += p->vx * dt;
    p->y += p->vy * dt;
    p->z += p->vz * dt;
    if (p->y < 0) {
        p->y = -p->y;
        p->vy = -p->vy;
    }
}

WEFT_KERNEL void particles(float dt, struct particle *swarm) {
    advance(&swarm[weft_global_id(0)], dt);
}

static int n;
static struct particle *swarm;

static void set_up(int size) {
    n = size;
    swarm = NEW_OUTPUT(struct particle, n, FLOAT_NUMBER);
    for (struct particle *p = swarm; p < swarm + n; p++) {
        p->x = random_float(0, 10);
        p->y = random_float(0, 10);
        p->z = random_float(0, 10);
        p->vx = random_float(-1, 1);
        p->vy = random_float(-1, 1);
        p->vz = random_float(-1, 1);
    }
}

static void launch(void) {
    LAUNCH(particles, weft_range(n), TIME_STEP, DATA(swarm));
}

static void loop(void) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        advance(&swarm[i], TIME_STEP);
}

static struct cost cost(void) {
    return cost_of(n, 2 * sizeof *swarm, 8);
}

WORKLOAD(particles, .sizes = {10000, 1000000, 10000000}, .tolerance = 1e-6, .outliers = 1e-5)
