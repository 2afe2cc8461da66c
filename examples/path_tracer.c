/* Traces paths of light among spheres of chalk, metal and glass, and writes a JPEG picture. Some
 * rows are checked against the same function on the host. Usage: path_tracer [SAMPLES [FILE]] */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { WIDTH = 720, HEIGHT = 270, SPHERES = 40, MOST_BOUNCES = 12 };

typedef struct {
    float x, y, z;
} vec;

static vec add(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vec scale(vec a, float k) {
    return (vec){a.x * k, a.y * k, a.z * k};
}

static vec subtract(vec a, vec b) {
    return add(a, scale(b, -1));
}

static vec tint(vec a, vec b) {
    return (vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

static float dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vec unit(vec a) {
    return scale(a, 1 / sqrtf(dot(a, a)));
}

/* From 0 to 1. */
static float random_fraction(uint32_t *state) {
    *state = *state * 747796405 + 2891336453;
    uint32_t mixed = (*state ^ *state >> 15) * 0x2c1b3c6d;
    return (float)(mixed >> 8) / (1 << 24);
}

static vec random_direction(uint32_t *state) {
    vec point;
    do {
        point.x = 2 * random_fraction(state) - 1;
        point.y = 2 * random_fraction(state) - 1;
        point.z = 2 * random_fraction(state) - 1;
    } while (dot(point, point) > 1 || dot(point, point) < 1e-6f);
    return unit(point);
}

struct sphere {
    vec centre;
    float radius;
    vec colour;
    enum { CHALK, METAL, GLASS } material;
};

struct ray {
    vec from, direction;
};

/* Moves the ray to the first sphere in its way, and returns that sphere or null. */
static const struct sphere *advance(struct ray *ray, const struct sphere *spheres, int count) {
    const struct sphere *hit = NULL;
    float nearest = INFINITY;
    for (const struct sphere *sphere = spheres; sphere < spheres + count; sphere++) {
        vec offset = subtract(sphere->centre, ray->from);
        float along = dot(offset, ray->direction);
        float depth = along * along - dot(offset, offset) + sphere->radius * sphere->radius;
        if (depth <= 0)
            continue;
        float entry = along - sqrtf(depth);
        float distance = entry > 0.01f ? entry : along + sqrtf(depth);
        if (distance > 0.01f && distance < nearest) {
            nearest = distance;
            hit = sphere;
        }
    }
    if (hit)
        ray->from = add(ray->from, scale(ray->direction, nearest));
    return hit;
}

static vec reflect(vec direction, vec normal) {
    return subtract(direction, scale(normal, 2 * dot(direction, normal)));
}

/* Snell's law, with Schlick's approximation for the share that is reflected. */
static vec meet_glass(vec direction, vec normal, uint32_t *state) {
    bool leaves = dot(direction, normal) > 0;
    vec facing = scale(normal, leaves ? -1 : 1);
    float ratio = leaves ? 1.5f : 1 / 1.5f, cosine = -dot(direction, facing);
    float rest = 1 - ratio * ratio * (1 - cosine * cosine), grazing = 1 - cosine;
    float reflected = 0.04f + 0.96f * grazing * grazing * grazing * grazing * grazing;
    if (rest < 0 || random_fraction(state) < reflected)
        return reflect(direction, facing);
    return add(scale(direction, ratio), scale(facing, ratio * cosine - sqrtf(rest)));
}

static vec scatter(struct ray ray, const struct sphere *hit, uint32_t *state) {
    vec normal = unit(subtract(ray.from, hit->centre));
    switch (hit->material) {
    case CHALK: return add(normal, scale(random_direction(state), 0.999f));
    case METAL: return reflect(ray.direction, normal);
    default: return meet_glass(ray.direction, normal, state);
    }
}

static vec sky(vec direction) {
    vec blue = {0.8f - 0.5f * direction.y, 0.85f - 0.35f * direction.y, 0.95f};
    bool in_sun = dot(direction, (vec){-0.6f, 0.64f, -0.48f}) > 0.96f;
    return in_sun ? (vec){7, 6, 4.5f} : scale(blue, 0.8f);
}

static vec trace(struct ray ray, const struct sphere *spheres, int count, uint32_t *state) {
    vec kept = {1, 1, 1};
    for (int bounce = 0; bounce < MOST_BOUNCES; bounce++) {
        const struct sphere *hit = advance(&ray, spheres, count);
        if (!hit)
            return tint(kept, sky(ray.direction));
        kept = tint(kept, hit->colour);
        ray.direction = unit(scatter(ray, hit, state));
    }
    return (vec){0, 0, 0};
}

struct pixel {
    uint8_t red, green, blue;
};

static uint8_t brightness(float light) {
    return (uint8_t)(255 * sqrtf(fminf(light, 1)));
}

static struct pixel shade(int column, int row, int samples, const struct sphere *spheres,
                          int count) {
    uint32_t state = (uint32_t)(row * WIDTH + column) * 2654435761;
    vec light = {0, 0, 0};
    for (int sample = 0; sample < samples; sample++) {
        float x = (column + random_fraction(&state)) / WIDTH - 0.5f;
        float y = 0.08f - (row + random_fraction(&state)) / WIDTH;
        struct ray ray = {{0, 2.2f, -11}, unit((vec){x, y, 1})};
        light = add(light, scale(trace(ray, spheres, count, &state), 1.0f / samples));
    }
    return (struct pixel){brightness(light.x), brightness(light.y), brightness(light.z)};
}

WEFT_KERNEL void render(int samples, const struct sphere *spheres, int count,
                        struct pixel picture[HEIGHT][WIDTH]) {
    int column = weft_global_id(0), row = weft_global_id(1);
    picture[row][column] = shade(column, row, samples, spheres, count);
}

/* The ground, three large spheres, and small ones on a grid around them. */
static void arrange(struct sphere spheres[SPHERES]) {
    static const vec COLOURS[] = {{0.85f, 0.25f, 0.15f},
                                  {0.95f, 0.7f, 0.2f},
                                  {0.1f, 0.5f, 0.55f},
                                  {0.2f, 0.25f, 0.6f},
                                  {0.9f, 0.9f, 0.85f}};
    spheres[0] = (struct sphere){{0, -200, 0}, 200, {0.55f, 0.52f, 0.5f}, CHALK};
    spheres[1] = (struct sphere){{-2.5f, 1.08f, 0}, 1.1f, COLOURS[0], CHALK};
    spheres[2] = (struct sphere){{0, 1.1f, 0}, 1.1f, {1, 1, 1}, GLASS};
    spheres[3] = (struct sphere){{2.5f, 1.08f, 0}, 1.1f, {0.9f, 0.8f, 0.6f}, METAL};
    uint32_t state = 3;
    for (int i = 0; i < SPHERES - 4; i++) {
        int line = i / 12;
        float x = (float)(i % 12) - 5.75f + 0.4f * random_fraction(&state);
        float z = (line ? 2.0f * line : -2.4f) + random_fraction(&state);
        vec centre = {x, 0.27f - (x * x + z * z) / 400, z};
        spheres[4 + i] = (struct sphere){centre, 0.27f, COLOURS[i % 5], i % 3 ? CHALK : METAL};
    }
}

int main(int argc, char **argv) {
    static struct sphere spheres[SPHERES];
    static struct pixel picture[HEIGHT][WIDTH];
    int samples = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2;
    const char *path = argc > 2 ? argv[2] : "spheres.jpg";
    if (samples < 1)
        errx(2, "usage: path_tracer [SAMPLES [FILE]]");

    arrange(spheres);
    if (weft_run(render, weft_range(WIDTH, HEIGHT), samples, weft_array(spheres, SPHERES), SPHERES,
                 weft_array(picture, HEIGHT)) != WEFT_OK)
        errx(1, "%s", weft_last_error());

    for (int row = 0; row < HEIGHT; row += 20)
        for (int column = 0; column < WIDTH; column++) {
            struct pixel expected = shade(column, row, samples, spheres, SPHERES);
            if (memcmp(&expected, &picture[row][column], sizeof expected) != 0)
                errx(1, "pixel (%d, %d) differs from the host's", column, row);
        }
    if (!stbi_write_jpg(path, WIDTH, HEIGHT, 3, picture, 92))
        err(1, "cannot write %s", path);
    printf("%d samples a pixel on %s: %s\n", samples, weft_last_device(), path);
    return 0;
}
