/* Pointers keep their array and its bounds, whatever C does with them. */
#include "c_language.h"

static const int PRIMES[] = {2, 3, 5, 7, 11, 13, 17, 19};

static const int *find_above(const int *begin, const int *end, int limit) {
    for (const int *p = begin; p != end; p++)
        if (*p > limit)
            return p;
    return NULL;
}

SAME_AS_HOST(walking_and_subtracting) {
    const int *found = find_above(in + i, in + i + 3, 400);
    long sum = found ? found - in : -1;
    for (const int *p = in + i; p >= in; p -= 3)
        sum += *p;
    const int *prime = find_above(PRIMES, PRIMES + COUNT(PRIMES), i % 19);
    sum += (prime - PRIMES) * (&PRIMES[5] - PRIMES);
    return sum + (found == in + i) + ((const char *)(in + i) - (const char *)in);
}

static void swap(const int **a, const int **b) {
    const int *kept = *a;
    *a = *b;
    *b = kept;
}

SAME_AS_HOST(choosing_between_arrays) {
    int own[4] = {i, 2 * i, 3 * i, 4 * i};
    const int *front = own, *back = i % 3 ? in + 5 : PRIMES;
    for (int k = 0; k < i % 4; k++)
        swap(&front, &back);
    int a = 1, b = 2, *chosen = i & 1 ? &a : &b;
    *chosen += 10;
    return front[i % 4] * 1000 + back[1] + a * b + (front == own);
}

struct cursor {
    const int *at;
    int step;
};

SAME_AS_HOST(arrays_of_pointers) {
    int own[2] = {-i, i};
    const int *rows[] = {in + i, PRIMES + 2, own, NULL};
    struct cursor cursors[3], moved;
    for (int k = 0; k < 3; k++)
        cursors[k] = (struct cursor){rows[(i + k) % 3], k % 2};
    moved = cursors[i % 3];
    cursors[i % 2].at += cursors[i % 2].step;
    return *moved.at + 100 * *cursors[1].at + (rows[i % 4] ? rows[i % 4][1] : 77);
}

SAME_AS_HOST(pointers_copied_as_bytes) {
    const int *from[3] = {in, PRIMES, in + i}, *to[3] = {PRIMES, PRIMES, PRIMES};
    volatile size_t size = sizeof from[0] * (i % 3 + 1);
    memcpy(to, from, size + (size_t)i / 100);
    return to[0][1] + to[1][2] * 3 + to[2][3] * 5;
}

SAME_AS_HOST(linked_private_nodes) {
    struct node {
        int value;
        struct node *next;
    } nodes[6], *head = NULL;
    for (int k = 0; k <= i % 6; k++) {
        nodes[k] = (struct node){in[i + k], head};
        head = &nodes[k];
    }
    long sum = 0;
    for (; head; head = head->next)
        sum = sum * 3 + head->value;
    return sum;
}

struct __attribute__((packed)) unaligned {
    long value;
};

SAME_AS_HOST(casts_and_misalignment) {
    const unsigned char *bytes = (const unsigned char *)in;
    short half;
    memcpy(&half, bytes + 3 * i, sizeof half);
    return bytes[i] + half + ((const struct unaligned *)(bytes + i))->value % 100003;
}

static WEFT_KERNEL void transpose(int n, int m, const float from[n][m], float to[][8]) {
    int x = weft_global_id(0), y = weft_global_id(1);
    to[x][y] = from[y][x];
}

TEST(rows) {
    float from[8][5], to[5][8];
    for (int i = 0; i < 40; i++)
        from[i / 5][i % 5] = i;
    assert_runs(transpose, weft_range(5, 8), 8, 5, WHOLE(from), WHOLE(to));
    assert_each(i, 40, to[i % 5][i / 5], i);
    assert_faults(transpose, weft_range(5, 8), 8, 5, WHOLE(from), weft_array(to, 4));
    assert_error_has("out of bounds for to, of length 32");
}

struct body {
    float position[3], mass;
};

enum stray {
    STRUCT_MEMBER,
    STRUCT_ROW,
    MEMBER_ARRAY,
    STRUCT_COPY,
    CHOSEN,
    STORED,
    NULL_POINTER,
    UNSET_POINTER,
    BEYOND_SCALAR,
    CONSTANT_INDEX,
    PARTIAL_WORD,
    LONG_COPY,
    TABLE_READ,
    TABLE_WRITE,
    CHOSEN_TABLE_WRITE,
    WRAPPING_ROW,
    WRAPPING_VARIABLE_ROW,
    WRAPPING_CAST,
    MISALIGNED_ATOMIC,
    STRAY_COUNT,
};

static int element_of(const int *array, int index) {
    return array[index];
}

/* NOLINTBEGIN(clang-analyzer-*): these are the faults under test */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
static WEFT_KERNEL void stray(enum stray how, int five, long huge, struct body *bodies, int *words,
                              char *bytes) {
    int scalar = 1, own[4] = {0}, *unset, *rows[] = {own, words, NULL};
    int(*grid)[five - 1] = (void *)words;
    switch (how) {
    case STRUCT_MEMBER: bodies[five].mass = 1; break;
    case STRUCT_ROW: bodies[five].position[five - 4] = 1; break;
    case MEMBER_ARRAY: bodies[0].position[five - 2] = 1; break;
    case STRUCT_COPY: bodies[0] = bodies[-five]; break;
    case CHOSEN: (five ? own : words)[five] = 1; break;
    case STORED: rows[five - 4][five + 3] = 1; break;
    case NULL_POINTER: *rows[five - 3] = 1; break;
    case UNSET_POINTER: *unset = 1; break;
    case BEYOND_SCALAR: words[0] = element_of(&scalar, 1); break;
    case CONSTANT_INDEX: words[0] = (&scalar)[-1]; break;
    case PARTIAL_WORD: ((int *)bytes)[five - 3] = 1; break;
    case LONG_COPY: memcpy(own, words, five * sizeof *words); break;
    case TABLE_READ: words[0] = PRIMES[five * 2]; break;
    case TABLE_WRITE: ((int *)PRIMES)[five] = 1; break;
    case CHOSEN_TABLE_WRITE: (five ? (int *)PRIMES : words)[0] = 1; break;
    case WRAPPING_ROW: ((int(*)[4])words)[huge][1] = 1; break;
    case WRAPPING_VARIABLE_ROW: grid[huge][1] = 1; break;
    case WRAPPING_CAST: ((int *)bytes)[huge] = 1; break;
    default: weft_atomic_inc((int *)(bytes + five));
    }
    words[1] = own[five - 5];
}
#pragma GCC diagnostic pop
/* NOLINTEND(clang-analyzer-*) */

TEST(every_stray_access_is_reported) {
    static const char *const errors[STRAY_COUNT] = {
        [STRUCT_MEMBER] = "index 5 is out of bounds for bodies, of length 2",
        [STRUCT_ROW] = "index 5 is out of bounds for bodies, of length 2",
        [MEMBER_ARRAY] = "index 3 is out of bounds for an array inside bodies, of length 3",
        [STRUCT_COPY] = "index -5 is out of bounds for bodies, of length 2",
        [CHOSEN] = "index 5 is out of bounds for own or words, of length 4",
        [STORED] = "of length 8",
        [NULL_POINTER] = "a pointer is null",
        [UNSET_POINTER] = "null",
        [BEYOND_SCALAR] = "index 1 is out of bounds for scalar, of length 1",
        [CONSTANT_INDEX] = "index -1 is out of bounds for scalar, of length 1",
        [PARTIAL_WORD] = "index 11 is out of bounds for bytes, of length 11",
        [LONG_COPY] = "index 4 is out of bounds for own, of length 4",
        [TABLE_READ] = "index 10 is out of bounds for PRIMES, of length 8",
        [TABLE_WRITE] = "a write to the constant PRIMES",
        [CHOSEN_TABLE_WRITE] = "a write to the constant PRIMES",
        [WRAPPING_ROW] = "overflows",
        [WRAPPING_VARIABLE_ROW] = "overflows",
        [WRAPPING_CAST] = "overflows",
        [MISALIGNED_ATOMIC] = "align",
    };
    for (int how = 0; how < STRAY_COUNT; how++) {
        struct body bodies[2] = {0};
        int words[8] = {0};
        _Alignas(int) char bytes[11] = {0};
        assert_faults(stray, weft_range(1), how, 5, 1L << 62, WHOLE(bodies), WHOLE(words),
                      WHOLE(bytes));
        assert_error_has(errors[how]);
        assert_each(i, COUNT(words), words[i] + bytes[i] + bodies[i % 2].mass, 0);
    }
}

static WEFT_KERNEL void compare(const int *a, const int *b, const void *absent, bool *out) {
    out[0] = a + 2 == b;
    out[1] = a + 3 > b;
    out[2] = absent == NULL;
    out[3] = a != NULL;
}

TEST(overlapping_and_null_arguments_compare_as_on_the_host) {
    int array[8] = {0};
    bool out[4] = {0};
    assert_runs(compare, weft_range(1), WHOLE(array), weft_array(array + 2, 4), NULL, WHOLE(out));
    assert_each(i, COUNT(out), out[i], true);
}

static WEFT_KERNEL void subtract(const int *a, const int *b, long *out) {
    int i = weft_global_id(0);
    out[i] = &b[i] - (a + 1);
}

TEST(overlapping_arguments_subtract_as_on_the_host) {
    static int array[100000];
    long out[3];
    assert_runs(subtract, weft_range(3), WHOLE(array), weft_array(array + 77777, 4), WHOLE(out));
    assert_each(i, COUNT(out), out[i], 77776 + (long)i);
    assert_runs(subtract, weft_range(3), weft_array(array + 5, 4), WHOLE(array), WHOLE(out));
    assert_each(i, COUNT(out), out[i], (long)i - 6);
    assert_faults(subtract, weft_range(3), weft_array(array, 4), weft_array(array + 4, 4),
                  WHOLE(out));
    assert_error_has("pointers into different arrays");
}

struct branch {
    int key;
    struct branch *sides[2];
};

SAME_AS_HOST(pointers_to_pointer_variables) {
    struct branch pool[12], *root = NULL;
    int depths = 0;
    for (int n = 0; n < 12; n++) {
        struct branch **link = &root;
        for (; *link; depths++)
            link = &(*link)->sides[in[i + n] > (*link)->key];
        pool[n] = (struct branch){.key = in[i + n]};
        *link = &pool[n];
    }
    return depths + root->key;
}

/* clang gives a union the type of its first member, and moves the others as that. */
#define TAGGED_UNION_TEST(name, ...)                                                               \
    struct name {                                                                                  \
        int tag;                                                                                   \
        union {                                                                                    \
            __VA_ARGS__;                                                                           \
        };                                                                                         \
    };                                                                                             \
    static double value_of_##name(struct name v) {                                                 \
        return v.tag == 0 ? *v.pointer : v.tag == 1 ? v.real : (double)v.whole;                    \
    }                                                                                              \
    SAME_AS_HOST(name) {                                                                           \
        struct name all[] = {{0, .pointer = in + i}, {1, .real = i / 3.}, {2, .whole = -7L * i}};  \
        struct name chosen = i % 2 ? all[i % 3] : (struct name){1, .real = 0.1}, kept = all[1];    \
        for (int n = 0; n < i % 4; n++)                                                            \
            kept = n % 2 ? (struct name){0, .pointer = in + n} : (struct name){2, .whole = n - i}; \
        all[i % 2] = all[(i + 1) % 3];                                                             \
        all[2] = kept;                                                                             \
        return value_of_##name(chosen) + 3 * value_of_##name(all[0]) +                             \
               5 * value_of_##name(all[1 + i % 2]);                                                \
    }

TAGGED_UNION_TEST(union_led_by_pointer, const int *pointer; double real; long whole)
TAGGED_UNION_TEST(union_led_by_double, double real; const int *pointer; long whole)
TAGGED_UNION_TEST(union_led_by_integer, long whole; double real; const int *pointer)

struct filter {
    double weights[3];
    int steps[3];
    WEFT_SPAN(const double) in;
    WEFT_SPAN(double) out;
    WEFT_SPAN(int) chosen;
};

static WEFT_KERNEL void apply_filter(struct filter filter) {
    int i = weft_global_id(0);
    double *weights = filter.weights;
    const int *steps = filter.steps;
    weights[i % 3] *= 2;
    filter.out.data[i] = weights[i % 3] * filter.in.data[i];
    filter.chosen.data[i] = steps[i % 3];
}

TEST(numbers_beside_spans_do_not_confuse_them) {
    static const double in[] = {1, 2, 3, 4};
    double out[4];
    int chosen[4];
    struct filter filter = {
        {5, 6, 7}, {8, 9, 10}, weft_span(in, 4), weft_span(out, 4), weft_span(chosen, 4)};
    assert_runs(apply_filter, weft_range(4), filter);
    assert_each(i, 4, out[i], 2 * in[i] * filter.weights[i % 3]);
    assert_each(i, 4, chosen[i], filter.steps[i % 3]);
    filter.out.count = 3;
    assert_faults(apply_filter, weft_range(4), filter);
    assert_error_has("out of bounds for filter.out, of length 3");
}

struct named {
    const char *name;
    long rank;
    void *more;
};

/* Sorts a run of four, and then fills and clears two more. */
static void rearrange(struct named *all, int i) {
    struct named own[4], least = all[0];
    memcpy(own, all, sizeof own);
    for (int k = 0; k < 4; k++) {
        all[own[k].rank] = own[k];
        least = own[k].rank < least.rank ? own[k] : least;
    }
    all[4] = least;
    memset(&all[5], 0xA0 + i, sizeof *all);
    all[6] = (struct named){.rank = i};
}

static WEFT_KERNEL void rearrange_rows(struct named (*rows)[7]) {
    rearrange(rows[weft_global_id(0)], weft_global_id(0));
}

TEST(the_hosts_pointers_are_copied_with_their_structs) {
    struct named rows[ITEMS][7], expected[ITEMS][7];
    for (int i = 0; i < ITEMS; i++) {
        for (int k = 0; k < 7; k++)
            rows[i][k] = expected[i][k] = (struct named){&"abcdefg"[k], (i + k) % 4, rows[i]};
        rearrange(expected[i], i);
    }
    assert_runs(rearrange_rows, weft_range(ITEMS), WHOLE(rows));
    assert_memory_equal(rows, expected, sizeof rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_pointers_are_copied_with_their_structs),
        cmocka_unit_test(walking_and_subtracting),
        cmocka_unit_test(choosing_between_arrays),
        cmocka_unit_test(arrays_of_pointers),
        cmocka_unit_test(pointers_copied_as_bytes),
        cmocka_unit_test(linked_private_nodes),
        cmocka_unit_test(casts_and_misalignment),
        cmocka_unit_test(rows),
        cmocka_unit_test(every_stray_access_is_reported),
        cmocka_unit_test(overlapping_and_null_arguments_compare_as_on_the_host),
        cmocka_unit_test(overlapping_arguments_subtract_as_on_the_host),
        cmocka_unit_test(pointers_to_pointer_variables),
        cmocka_unit_test(union_led_by_pointer),
        cmocka_unit_test(union_led_by_double),
        cmocka_unit_test(union_led_by_integer),
        cmocka_unit_test(numbers_beside_spans_do_not_confuse_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
