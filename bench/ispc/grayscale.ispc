#include "part.isph"

export void grayscale_part(PART, const uniform uint8 rgb[], uniform uint8 gray[]) {
    foreach (i = first ... end) {
        int red = rgb[3 * i], green = rgb[3 * i + 1], blue = rgb[3 * i + 2];
        gray[i] = (uint8)((77 * red + 150 * green + 29 * blue) >> 8);
    }
}
