#include "part.isph"

#define GRAVITY 9.8f

struct Particle {
    float x, y, z, vx, vy, vz;
};

export void particles_part(PART, uniform float dt, uniform Particle swarm[]) {
    foreach (i = first ... end) {
        float vy = swarm[i].vy - GRAVITY * dt;
        float y = swarm[i].y + vy * dt;
        swarm[i].x += swarm[i].vx * dt;
        swarm[i].z += swarm[i].vz * dt;
        if (y < 0) {
            y = -y;
            vy = -vy;
        }
        swarm[i].y = y;
        swarm[i].vy = vy;
    }
}
