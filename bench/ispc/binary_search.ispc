#include "part.isph"

export void binary_search_part(PART, uniform int length, const uniform int sorted[],
                               const uniform int keys[], uniform int places[]) {
    foreach (i = first ... end) {
        int key = keys[i], low = 0, high = length;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < key)
                low = middle + 1;
            else
                high = middle;
        }
        places[i] = low;
    }
}
