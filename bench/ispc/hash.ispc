#include "part.isph"

export void hash_part(PART, uniform int rounds, const uniform int keys[], uniform uint32 hashes[]) {
    foreach (i = first ... end) {
        uint32 narrow = keys[i];
        uint64 wide = narrow;
        for (uniform int round = 0; round < rounds; round++) {
            narrow = (narrow ^ (narrow >> 16)) * 0x85ebca6bu;
            narrow = ((narrow << 13) | (narrow >> 19)) + round;
            wide = (wide ^ (wide >> 31)) * 0x9e3779b97f4a7c15ull + narrow;
        }
        hashes[i] = narrow ^ (uint32)(wide >> 32);
    }
}
