#include "runtime/recent_claims.h"

#include <string.h>

enum { REMEMBERED_KERNELS = 4, MOST_SLOTS = 32 };

/* Compared as bytes, and so without padding. */
struct question {
    struct digest kernel; /* unlike its address, never that of another kernel later */
    struct geometry geometry;
    struct box box;
    int32_t passes;
};
_Static_assert(sizeof(struct question) == 80, "a question has no padding");

struct answer {
    struct question question;
    uint64_t slots[MOST_SLOTS];
    uint64_t proved[BITS_WORDS(MAX_CLAIMS)];
};

void prove_claims(const struct kernel *kernel, const struct footprint_query *query,
                  size_t slot_count, uint64_t proved[BITS_WORDS(MAX_CLAIMS)]) {
    static _Thread_local struct answer recent[REMEMBERED_KERNELS];
    struct answer *answer = &recent[kernel->digest.low % REMEMBERED_KERNELS];
    struct question question = {kernel->digest, *query->geometry, query->box, query->passes};
    size_t slot_bytes = slot_count * sizeof *query->slots;
    bool fits = slot_count <= MOST_SLOTS;
    if (fits && memcmp(&answer->question, &question, sizeof question) == 0 &&
        memcmp(answer->slots, query->slots, slot_bytes) == 0) {
        memcpy(proved, answer->proved, sizeof answer->proved);
        return;
    }
    footprint_evaluate(kernel->prepared.footprint, query, proved, NULL);
    if (fits) {
        answer->question = question;
        memcpy(answer->slots, query->slots, slot_bytes);
        memcpy(answer->proved, proved, sizeof answer->proved);
    }
}
