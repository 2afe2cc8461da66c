/* Ids and sizes of groups, whether the launch gives their shape or Weft chooses it. */
#include "harness.h"

#include <stdlib.h>

struct ids {
    int local_id[3], local_size[3], group_id[3], group_count[3];
};

WEFT_KERNEL void record_ids(int x0, int y0, int z0, struct ids *all) {
    int x = weft_global_id(0) - x0, y = weft_global_id(1) - y0, z = weft_global_id(2) - z0;
    struct ids *ids = &all[(z * weft_global_size(1) + y) * weft_global_size(0) + x];
    for (int d = 0; d < 3; d++) {
        ids->local_id[d] = weft_local_id(d);
        ids->local_size[d] = weft_local_size(d);
        ids->group_id[d] = weft_group_id(d);
        ids->group_count[d] = weft_group_count(d);
    }
}

/* Returns the first item's view, for the shape that it saw. */
static struct ids check_ids(weft_range range) {
    int count = (int)(range.size[0] * range.size[1] * range.size[2]), stride = 1;
    struct ids *all = calloc(count, sizeof *all);
    assert_runs(record_ids, range, range.origin[0], range.origin[1], range.origin[2],
                weft_array(all, count));
    struct ids first = all[0];
    for (int d = 0; d < 3; d++) {
        int size = (int)range.size[d];
        int group = range.group[d] ? (int)range.group[d] : first.local_size[d];
        assert_true(group > 0 && size % group == 0);
        assert_each(i, count, all[i].local_size[d], group);
        assert_each(i, count, all[i].group_count[d], (int)(size / group));
        assert_each(i, count, all[i].local_id[d], i / stride % size % group);
        assert_each(i, count, all[i].group_id[d], (int)(i / stride % size / group));
        stride *= size;
    }
    assert_in_range(first.local_size[0] * first.local_size[1] * first.local_size[2], 1, 1024);
    free(all);
    return first;
}

TEST(one_dimension) {
    check_ids(weft_groups(weft_range(70001), 1));
    check_ids(weft_groups(weft_range(35), 7));
    check_ids(weft_groups(weft_range(640), 64));
    check_ids(weft_groups(weft_range(300), 100));
    check_ids(weft_groups(weft_range(1021), 1021));
    check_ids(weft_groups(weft_range(3072), 1024));
}

TEST(two_dimensions) {
    check_ids(weft_groups(weft_range(64, 96), 32, 32));
    check_ids(weft_groups(weft_range(8, 12), 4, 4));
    check_ids(weft_groups(weft_range(15, 14), 5, 7));
    check_ids(weft_groups(weft_range(34, 9), 17, 3));
}

TEST(three_dimensions) {
    check_ids(weft_groups(weft_range(16, 16, 32), 8, 8, 16));
    check_ids(weft_groups(weft_range(6, 15, 14), 3, 5, 7));
}

TEST(thin_shapes) {
    check_ids(weft_groups(weft_range(3, 2048), 1, 1024));
    check_ids(weft_groups(weft_range(2, 2, 1024), 1, 1, 1024));
    check_ids(weft_groups(weft_range(4, 1, 1000), 2, 1, 500));
    check_ids(weft_groups(weft_range(2, 70001), 2, 1));
    check_ids(weft_groups(weft_range(2, 1, 70001), 2, 1, 1));
}

TEST(origin_moves_only_global_ids) {
    check_ids(weft_origin(weft_groups(weft_range(35), 7), 3));
    check_ids(weft_origin(weft_groups(weft_range(6, 15, 14), 3, 5, 7), 100, 1, 9));
}

TEST(chosen_shape_is_the_same_on_every_device) {
    const weft_range ranges[] = {weft_range(4096), weft_range(1031), weft_range(60, 50),
                                 weft_range(7, 9, 20)};
    for (int k = 0; k < COUNT(ranges); k++) {
        struct ids here = check_ids(ranges[k]), on_cpu = check_ids(weft_on(ranges[k], "cpu"));
        assert_each(d, 3, here.local_size[d], on_cpu.local_size[d]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dimension),
        cmocka_unit_test(two_dimensions),
        cmocka_unit_test(three_dimensions),
        cmocka_unit_test(thin_shapes),
        cmocka_unit_test(origin_moves_only_global_ids),
        cmocka_unit_test(chosen_shape_is_the_same_on_every_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
