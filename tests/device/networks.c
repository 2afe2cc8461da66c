/* Sorts and scans in local memory, as they are compiled once they are hot. The CPU then writes out
 * their rounds and keeps the array in registers. */
#include "harness.h"

#include <stdlib.h>

enum { GROUP = 32, LARGE_GROUP = 1024, GROUPS = 3 };

static int in[GROUPS * LARGE_GROUP], out[COUNT(in)];

static int fill(void **state) {
    (void)state;
    for (int i = 0; i < COUNT(in); i++)
        in[i] = (int)((uint32_t)i * 2654435761U >> 20) - 2000;
    return 0;
}

static void order(int *low, int *high, int rises) {
    int first = *low, second = *high;
    if ((first > second) == rises) {
        *low = second;
        *high = first;
    }
}

WEFT_KERNEL void sort_by_partners(const int *keys, int *sorted) {
    WEFT_LOCAL int shared[GROUP];
    int i = weft_local_id(0);
    shared[i] = keys[weft_global_id(0)];
    for (int run = 2; run <= GROUP; run *= 2)
        for (int gap = run / 2; gap; gap /= 2) {
            weft_barrier();
            if ((i ^ gap) > i)
                order(&shared[i], &shared[i ^ gap], !(i & run));
        }
    weft_barrier();
    sorted[weft_global_id(0)] = shared[i];
}

/* Each item has a pair of keys. */
WEFT_KERNEL void sort_by_pairs(const int *keys, int *sorted) {
    WEFT_LOCAL int shared[GROUP];
    int i = weft_local_id(0), first = weft_group_id(0) * GROUP;
    shared[i] = keys[first + i];
    shared[i + GROUP / 2] = keys[first + i + GROUP / 2];
    for (int run = 2; run <= GROUP; run *= 2)
        for (int gap = run / 2; gap; gap /= 2) {
            weft_barrier();
            int low = 2 * i - (i & (gap - 1));
            order(&shared[low], &shared[low + gap], !(low & run));
        }
    weft_barrier();
    sorted[first + 2 * i] = shared[2 * i];
    sorted[first + 2 * i + 1] = shared[2 * i + 1];
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void check_sort(weft_kernel kernel, int items) {
    int expected[GROUPS * GROUP];
    memcpy(expected, in, sizeof expected);
    for (int *keys = expected; keys < expected + COUNT(expected); keys += GROUP)
        qsort(keys, GROUP, sizeof *keys, compare);
    memset(out, 0, sizeof out);
    assert_runs(kernel, weft_groups(weft_range(GROUPS * items), items), WHOLE(in), WHOLE(out));
    assert_each(i, COUNT(expected), out[i], expected[i]);
}

TEST(bitonic_sorts) {
    check_sort((weft_kernel)sort_by_partners, GROUP);
    check_sort((weft_kernel)sort_by_pairs, GROUP / 2);
}

/* Up a tree and down again. */
WEFT_KERNEL void tree_scan(const int *numbers, int *sums) {
    WEFT_LOCAL int tree[LARGE_GROUP];
    int i = weft_local_id(0), size = weft_local_size(0);
    tree[i] = numbers[weft_global_id(0)];
    for (int gap = 1; gap < size; gap *= 2) {
        weft_barrier();
        if (2 * gap * (i + 1) <= size)
            tree[2 * gap * (i + 1) - 1] += tree[2 * gap * (i + 1) - 1 - gap];
    }
    for (int gap = size / 4; gap; gap /= 2) {
        weft_barrier();
        if (2 * gap * (i + 1) + gap <= size)
            tree[2 * gap * (i + 1) - 1 + gap] += tree[2 * gap * (i + 1) - 1];
    }
    weft_barrier();
    sums[weft_global_id(0)] = tree[i];
}

TEST(a_scan_by_a_tree) {
    for (int size = 128; size <= LARGE_GROUP; size *= 8) {
        assert_runs(tree_scan, weft_groups(weft_range(GROUPS * size), size), WHOLE(in), WHOLE(out));
        assert_each(i, GROUPS * size, out[i], in[i] + (i % size ? out[i - 1] : 0));
    }
}

/* Of the items that share a place, the data lets just one store to it. */
WEFT_KERNEL void one_of_four(const int *numbers, int *chosen) {
    WEFT_LOCAL int shared[GROUP / 4];
    int i = weft_local_id(0), id = weft_global_id(0);
    if ((numbers[id / 4] & 3) == i % 4)
        shared[i / 4] = id;
    weft_barrier();
    chosen[id] = shared[i / 4];
}

TEST(lanes_that_are_off_undo_no_store) {
    assert_runs(one_of_four, weft_groups(weft_range(GROUPS * GROUP), GROUP), WHOLE(in), WHOLE(out));
    assert_each(i, GROUPS * GROUP, out[i], (i & ~3) + (in[i / 4] & 3));
}

WEFT_KERNEL void broadcast(const int *numbers, int *chosen) {
    WEFT_LOCAL int shared[2];
    int i = weft_local_id(0), id = weft_global_id(0);
    if (i == 0)
        shared[0] = numbers[id];
    if (i == (numbers[weft_group_id(0)] & (GROUP - 1)))
        shared[1] = id;
    weft_barrier();
    chosen[id] = shared[0] ^ shared[1];
}

TEST(one_item_stores_for_its_group) {
    assert_runs(broadcast, weft_groups(weft_range(GROUPS * GROUP), GROUP), WHOLE(in), WHOLE(out));
    assert_each(i, GROUPS * GROUP, out[i],
                in[i - i % GROUP] ^ (i - i % GROUP + (in[i / GROUP] & (GROUP - 1))));
}

int main(void) {
    setenv("WEFT_SPECIALIZE", "always", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bitonic_sorts),
        cmocka_unit_test(a_scan_by_a_tree),
        cmocka_unit_test(lanes_that_are_off_undo_no_store),
        cmocka_unit_test(one_item_stores_for_its_group),
    };
    return cmocka_run_group_tests(tests, fill, NULL);
}
