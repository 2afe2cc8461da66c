/* Launches split between the CPU and the last device of WEFT_DEVICE, with each kind of share
 * forced, give what the CPU gives alone. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { GROUP = 64, GROUPS = 32, N = GROUP * GROUPS };

/* The other device's groups. */
static const int SHARES[] = {0, 1, GROUPS / 2, GROUPS - 1, GROUPS};

static const char *other;
static int order[N];

static weft_range shared(weft_range range, int groups) {
    static char name[64];
    snprintf(name, sizeof name, "cpu=%d+%s=%d", GROUPS - groups, other, groups);
    return weft_on(range, name);
}

static weft_range grouped(void) {
    return weft_groups(weft_range(N), GROUP);
}

/* The kernel takes `order`, and an array of any type. */
#define assert_as_on_cpu(kernel, range) compare_with_cpu((weft_kernel)(kernel), range)
#define BYTES(array) weft_array((void *)(array), sizeof(array))

static void compare_with_cpu(weft_kernel kernel, weft_range range) {
    static _Alignas(int) unsigned char start[8 * N], expected[8 * N], data[8 * N];
    for (int i = 0; i < COUNT(start); i++)
        start[i] = (unsigned char)(i * 7 / 3);
    memcpy(expected, start, sizeof start);
    assert_runs(kernel, weft_on(range, "cpu"), BYTES(order), BYTES(expected));
    for (int s = 0; s < COUNT(SHARES); s++) {
        memcpy(data, start, sizeof start);
        assert_runs(kernel, shared(range, SHARES[s]), BYTES(order), BYTES(data));
        assert_memory_equal(data, expected, sizeof data);

        weft_buffer *buffer;
        memcpy(data, start, sizeof start);
        assert_ok(weft_buffer_create(BYTES(data), &buffer));
        data[0]++; /* never put */
        assert_runs(kernel, shared(range, SHARES[s]), BYTES(order), buffer);
        assert_memory_equal(data + 1, start + 1, sizeof data - 1);
        assert_ok(weft_get(buffer));
        assert_memory_equal(data, expected, sizeof data);
        weft_buffer_free(buffer);
    }
}

WEFT_KERNEL void describe(int *out) {
    int i = weft_global_id(0) - 5;
    out[i] = i + 3 * weft_group_id(0) + 5 * weft_global_size(0) + 7 * weft_local_id(0);
}

TEST(each_device_does_its_share_with_the_ids_of_the_whole_range) {
    static int out[N];
    for (int s = 0; s < COUNT(SHARES); s++) {
        memset(out, 0, sizeof out);
        uint64_t before = weft_get_statistics().bytes_downloaded;
        assert_runs(describe, shared(weft_origin(grouped(), 5), SHARES[s]), WHOLE(out));
        assert_int_equal(weft_get_statistics().bytes_downloaded - before,
                         SHARES[s] * GROUP * sizeof(int));
        assert_each(i, N, out[i], (int)(i + 3 * (i / GROUP) + 5 * N + 7 * (i % GROUP)));
    }
}

TEST(measured_shares_leave_each_device_some_work) {
    static int out[N];
    for (int i = 0; i < 20; i++) {
        uint64_t before = weft_get_statistics().bytes_downloaded;
        assert_runs(describe, weft_origin(grouped(), 5), WHOLE(out));
        assert_in_range(weft_get_statistics().bytes_downloaded - before, GROUP * sizeof(int),
                        (N - GROUP) * sizeof(int));
        assert_non_null(strchr(weft_last_device(), '+'));
    }
}

WEFT_KERNEL void transpose(const int *unused, unsigned char *data) {
    (void)unused;
    data[weft_local_id(0) * GROUPS + weft_group_id(0)] += (unsigned char)weft_global_id(0);
}

TEST(neighbouring_bytes_come_from_different_devices) {
    assert_as_on_cpu(transpose, grouped());
}

WEFT_KERNEL void scatter(const int *targets, unsigned char *data) {
    int i = weft_global_id(0);
    if (targets[i] % 3)
        data[targets[i]] = (unsigned char)i;
}

TEST(the_data_decides_where_stores_go) {
    assert_as_on_cpu(scatter, grouped());
}

/* The shifts cancel, but leave a target that may be anything, whose offset only the guard bounds.
 */
WEFT_KERNEL void scatter_past_header(const int *targets, int *data) {
    uint64_t target = (uint64_t)targets[weft_global_id(0)] << 32 >> (32 + targets[0]);
    if (target * sizeof *data > 1 + (uint64_t)weft_pass())
        data[target] = ~weft_global_id(0);
}

TEST(a_guard_on_bytes_cuts_no_element_in_two) {
    assert_as_on_cpu(scatter_past_header, grouped());
}

WEFT_KERNEL void shuffle(const int *sources, unsigned char *data) {
    int i = weft_global_id(0), *halves = (int *)data, odd = weft_pass() % 2;
    halves[(1 - odd) * N + i] = halves[odd * N + sources[i]] * 3 + i;
}

TEST(each_pass_sees_what_the_other_device_wrote) {
    assert_as_on_cpu(shuffle, weft_passes(grouped(), 5));
}

WEFT_KERNEL void mirror_tiles(const int *values, unsigned char *data) {
    WEFT_LOCAL int tile[8][8];
    int x = weft_local_id(0), y = weft_local_id(1);
    int at = weft_global_id(1) * weft_global_size(0) + weft_global_id(0);
    tile[y][x] = values[at];
    weft_barrier();
    data[at] = (unsigned char)tile[x][y];
}

TEST(groups_stay_whole_in_either_dimension) {
    assert_as_on_cpu(mirror_tiles, weft_groups(weft_range(8, N / 8), 8, 8));
    assert_as_on_cpu(mirror_tiles, weft_groups(weft_range(N / 16, 16), 8, 8));
}

WEFT_KERNEL void tally(const int *values, unsigned char *data) {
    weft_atomic_add((int *)data + values[weft_global_id(0)] % 4, 1);
}

TEST(global_atomics_stay_on_one_device) {
    assert_as_on_cpu(tally, grouped());
    static _Alignas(int) unsigned char counts[16];
    assert_runs(tally, grouped(), WHOLE(order), WHOLE(counts));
    assert_null(strchr(weft_last_device(), '+'));
}

int main(void) {
    const char *device = getenv("WEFT_DEVICE");
    if (!device || !strchr(device, '+'))
        return 77;
    other = strrchr(device, '+') + 1;
    for (int i = 0; i < N; i++)
        order[i] = i * 205 % N;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_device_does_its_share_with_the_ids_of_the_whole_range),
        cmocka_unit_test(measured_shares_leave_each_device_some_work),
        cmocka_unit_test(neighbouring_bytes_come_from_different_devices),
        cmocka_unit_test(the_data_decides_where_stores_go),
        cmocka_unit_test(a_guard_on_bytes_cuts_no_element_in_two),
        cmocka_unit_test(each_pass_sees_what_the_other_device_wrote),
        cmocka_unit_test(groups_stay_whole_in_either_dimension),
        cmocka_unit_test(global_atomics_stay_on_one_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
