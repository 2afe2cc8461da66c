#include "part.isph"

#define GROUP 256

export void bitonic_sort_part(PART, const uniform int numbers[], uniform int sorted[]) {
    uniform int keys[GROUP];
    for (uniform int start = first; start < end; start += GROUP) {
        foreach (i = 0 ... GROUP)
            keys[i] = numbers[start + i];
        for (uniform int run = 2; run <= GROUP; run *= 2)
            for (uniform int gap = run / 2; gap > 0; gap /= 2)
                foreach (i = 0 ... GROUP) {
                    int partner = i ^ gap;
                    if (partner > i) {
                        int mine = keys[i], theirs = keys[partner];
                        if ((mine > theirs) == ((i & run) == 0)) {
                            keys[i] = theirs;
                            keys[partner] = mine;
                        }
                    }
                }
        foreach (i = 0 ... GROUP)
            sorted[start + i] = keys[i];
    }
}
