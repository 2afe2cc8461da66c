/* What WEFT_LOG says of a split that does not go as it was named. */
#include "../device/capture.h"
#include "support/c_kernels.h"
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "base/os/clock.h"
#include "runtime/split/split.h"

enum { N = 64 };

static const char SOURCE[] =
    "#include <stdio.h>\n"
    "WEFT_KERNEL void plain(int *a) { a[weft_global_id(0)] = weft_local_id(0); }\n"
    "WEFT_KERNEL void counts(int *a) { weft_atomic_inc(a); }\n"
    "WEFT_KERNEL void prints(int *a) { if (a[0] < 0) puts(\"never\"); }\n";

enum { PLAIN, COUNTS, PRINTS };
static const char *const NAMES[] = {"plain", "counts", "prints"};
static struct kernel *kernels[COUNT(NAMES)];

static weft_status create_kernels(struct unit *unit, void *unused __attribute__((unused))) {
    image_list images = compile_c_kernels(unit, SOURCE);
    for (int i = 0; i < COUNT(NAMES); i++)
        assert_ok(kernel_create(find_image(&images, NAMES[i]), &kernels[i]));
    return WEFT_OK;
}

static int set_up(void **state __attribute__((unused))) {
    return unit_run(create_kernels, NULL);
}

static int tear_down(void **state __attribute__((unused))) {
    for (int i = 0; i < COUNT(NAMES); i++)
        kernel_free(kernels[i]);
    return 0;
}

static void assert_split_logs(int kernel, int group, const char *expected) {
    static int cells[N];
    struct device *members[] = {cpu_device(), separate_device(0)}, *split;
    assert_ok(split_find(members[0], members, (uint32_t[]){1, 1}, 2, clock_nanoseconds, &split));
    weft_range range = weft_groups(weft_range(N), group);
    struct value values[] = {host_ints(cells, N), {.kind = VALUE_NULL}}; /* and printf's log */
    struct capture capture = begin_capture(stderr);
    weft_status status =
        launch_run(&(struct launch_request){kernels[kernel], &range, values, split, NULL}, NULL);
    char *log = end_capture(capture);
    assert_ok(status);
    if (!strstr(log, expected))
        fail_msg("no \"%s\" in the log:\n%s", expected, log);
    free(log);
}

TEST(it_says_why_a_kernel_runs_whole) {
    assert_split_logs(COUNTS, 8, "counts cannot be split, and runs whole on cpu: it uses atomics");
    assert_split_logs(PRINTS, 8, "prints cannot be split, and runs whole on cpu: it prints");
    assert_split_logs(PLAIN, N, "runs whole on cpu: its range is a single group");
}

TEST(it_says_why_a_share_is_redone) {
    assert_split_logs(PLAIN, 8, "separate:0 ran 32 of 64 items");
    separate.fail_after = 1;
    assert_split_logs(PLAIN, 8, "the share of separate:0 is redone on the CPU: injected failure");
}

int main(void) {
    setenv("WEFT_LOG", "1", 1);
    const struct CMUnitTest tests[] = {
        SEPARATE_CASE(it_says_why_a_kernel_runs_whole),
        SEPARATE_CASE(it_says_why_a_share_is_redone),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
