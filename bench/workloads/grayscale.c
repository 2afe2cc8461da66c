/* Interleaved red, green and blue bytes to one byte of brightness. */
#include "../workload.h"

HELPER uint8_t brightness(int red, int green, int blue) {
    return (77 * red + 150 * green + 29 * blue) >> 8;
}

WEFT_KERNEL void grayscale(const uint8_t *rgb, uint8_t *gray) {
    int i = weft_global_id(0);
    gray[i] = brightness(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
}

static int n;
static uint8_t *rgb, *gray;

static void set_up(int size) {
    n = size;
    rgb = random_bytes(3 * n);
    gray = NEW_OUTPUT(uint8_t, n, INTEGER_NUMBER);
}

static void launch(void) {
    LAUNCH(grayscale, weft_range(n), DATA(rgb), DATA(gray));
}

static void loop(void) {
    uint8_t *in = rgb, *out = gray;
    int count = n;
#pragma omp parallel for simd
    for (int i = 0; i < count; i++)
        out[i] = brightness(in[3 * i], in[3 * i + 1], in[3 * i + 2]);
}

static struct cost cost(void) {
    return cost_of(n, 4, 6);
}

WORKLOAD(grayscale, .sizes = {320 * 240, 3840 * 2160, 7680 * 4320})
