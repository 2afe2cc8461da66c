#include "part.isph"

#define GROUP 256

export void group_sum_part(PART, const uniform int numbers[], uniform int sums[]) {
    uniform int partial[GROUP];
    for (uniform int start = first; start < end; start += GROUP) {
        foreach (i = 0 ... GROUP)
            partial[i] = numbers[start + i];
        for (uniform int stride = GROUP / 2; stride > 0; stride /= 2)
            foreach (i = 0 ... stride)
                partial[i] += partial[i + stride];
        sums[start / GROUP] = partial[0];
    }
}
