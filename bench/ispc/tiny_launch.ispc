#include "part.isph"

export void tiny_launch_part(PART, uniform int step, uniform int numbers[]) {
    foreach (i = first ... end)
        numbers[i] = (numbers[i] + i + step) & 0xffff;
}
