#include "part.isph"

export void gather_part(PART, const uniform float table[], const uniform int places[],
                        uniform float found[]) {
    foreach (i = first ... end)
        found[i] = table[places[i]];
}
