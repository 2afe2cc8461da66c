/* What a patterned kernel (generator/grammar.h) is written against. */
#pragma once

#include "../kernel.h"

enum array_name { ARRAY_a, ARRAY_b, ARRAY_out, ARRAY_twin, ARRAY_NAME_COUNT };

struct element_type {
    int size;
    int real_size; /* of the numbers in it, or 0 if they are integers */
};

#define ELEMENT(type, number) {sizeof(type), (number)0.5 != 0 ? sizeof(number) : 0}

struct patterned_kernel {
    struct random_kernel launch;
    int w, h, n;
    struct element_type elements[ARRAY_twin]; /* which has the type of `out` */
};

static const i16 primes[] = {2, 3, 5, 7, 11, 13, 17, 257, 263, 1009, 32749};

/* Each generated file defines these. */
extern const struct patterned_kernel patterned_kernels[];
extern const int patterned_kernel_count;

#ifdef WEFT_KERNEL_PASS
#define AT(array, index) (array)[index]
#define EITHER(first, a, b, index) ((first) ? (a) : (b))[index]
#else
#define AT(array, index) (*(__typeof__(array))reach_element(ARRAY_##array, (i32)(index), __LINE__))
#define EITHER(first, a, b, index) (*((first) ? &AT(a, index) : &AT(b, index)))
void *reach_element(enum array_name name, int index, int line);
#endif
