#include "runtime/code/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digest digest_of(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (struct digest){hash.high64, hash.low64};
}
