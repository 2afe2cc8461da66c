#include "part.isph"

#define GROUP 256

export void scan_part(PART, const uniform int numbers[], uniform int totals[]) {
    uniform int partial[GROUP], earlier[GROUP];
    for (uniform int start = first; start < end; start += GROUP) {
        foreach (i = 0 ... GROUP)
            partial[i] = numbers[start + i];
        for (uniform int gap = 1; gap < GROUP; gap *= 2) {
            foreach (i = gap ... GROUP)
                earlier[i] = partial[i - gap];
            foreach (i = gap ... GROUP)
                partial[i] += earlier[i];
        }
        foreach (i = 0 ... GROUP)
            totals[start + i] = partial[i];
    }
}
