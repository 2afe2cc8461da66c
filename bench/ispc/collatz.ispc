#include "part.isph"

export void collatz_part(PART, uniform int steps[]) {
    foreach (i = first ... end) {
        int64 value = i + 1;
        int count = 0;
        while (value != 1) {
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
            count++;
        }
        steps[i] = count;
    }
}
