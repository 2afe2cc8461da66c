/* Running out of host memory gives an error, after which all works as before. */
#include "../device/child.h"
#include "allocator/failing.h"
#include "support/c_kernels.h"
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "base/os/clock.h"
#include "runtime/split/split.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { N = 256, MIB = 1 << 20 };
enum outcome { RIGHT, REFUSED, WRONG };

static const char SOURCE[] = "WEFT_KERNEL void mirror(const int *order, int *data) {\n"
                             "    WEFT_LOCAL int tile[16];\n"
                             "    tile[weft_local_id(0)] = weft_global_id(0);\n"
                             "    weft_barrier();\n"
                             "    data[order[weft_global_id(0)]] = tile[15 - weft_local_id(0)];\n"
                             "}\n";

static struct bytes encoded;
static int order[N], data[N];

static weft_status encode(struct unit *unit, void *unused __attribute__((unused))) {
    image_list images = compile_c_kernels(unit, SOURCE);
    return image_encode(find_image(&images, "mirror"), &encoded);
}

static int set_up(void **state __attribute__((unused))) {
    count_from(0, order, N);
    return unit_run(encode, NULL);
}

static int tear_down(void **state __attribute__((unused))) {
    free(encoded.data);
    return 0;
}

static weft_status launch_on_buffer(struct kernel *kernel, struct device *device) {
    weft_buffer *buffer;
    weft_status status = buffer_create(BUFFER_COPIED, WHOLE(data), device, NULL, &buffer);
    if (status != WEFT_OK)
        return status;
    struct value values[] = {host_ints(order, N), buffer_value(buffer)};
    weft_range range = weft_groups(weft_range(N), 16);
    status = launch_run(
        &(struct launch_request){
            .kernel = kernel, .range = &range, .values = values, .device = device},
        NULL);
    if (status == WEFT_OK)
        status = buffer_get(buffer, NULL, 0, N);
    weft_buffer_free(buffer);
    return status;
}

static enum outcome outcome_of(weft_status status) {
    if (status != WEFT_OK)
        return status == WEFT_ERROR_MEMORY && strstr(weft_last_error(), "memory") ? REFUSED : WRONG;
    for (int i = 0; i < N; i++)
        if (data[i] != (i ^ 15))
            return WRONG;
    return RIGHT;
}

/* From the kernel's image to its results, trying again with what is left of a failure. */
static enum outcome run_twice(struct device *device, void (*recover)(void)) {
    struct kernel *kernel = NULL;
    enum outcome outcomes[2];
    for (int i = 0; i < 2; i++) {
        memset(data, 0, sizeof data);
        weft_status status = kernel ? WEFT_OK : kernel_decode(encoded.data, encoded.size, &kernel);
        outcomes[i] = outcome_of(status == WEFT_OK ? launch_on_buffer(kernel, device) : status);
        recover();
    }
    kernel_free(kernel);
    return outcomes[1] == RIGHT ? outcomes[0] : WRONG;
}

static bool has_failed;

static void stop_failing(void) {
    has_failed |= allocations_until_failure == 0;
    allocations_until_failure = INT32_MAX;
}

TEST(each_allocation_may_fail) {
    struct device *members[] = {cpu_device(), separate_device(0)}, *split;
    assert_ok(split_find(members[0], members, NULL, 2, clock_nanoseconds, &split));
    int allocation = 0, refusals = 0;
    do {
        has_failed = false;
        allocations_until_failure = ++allocation;
        enum outcome outcome = run_twice(split, stop_failing);
        if (outcome == WRONG)
            fail_msg("allocation %d: %s", allocation, weft_last_error());
        refusals += outcome == REFUSED;
        assert_int_equal(reset_separate_devices(NULL), 0);
    } while (has_failed);
    assert_true(refusals > 10);
}

static void limit_address_space(rlim_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    setrlimit(RLIMIT_AS, &limit);
}

static void lift_limit(void) {
    limit_address_space(RLIM_INFINITY);
}

static int run_with_room_for(int mebibytes) {
    char pages[32] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!sizes)
        return WRONG;
    bool has_size = fgets(pages, sizeof pages, sizes);
    (void)fclose(sizes);
    limit_address_space(strtoull(pages, NULL, 10) * getpagesize() + (rlim_t)mebibytes * MIB);
    return has_size ? run_twice(cpu_device(), lift_limit) : WRONG;
}

TEST(a_limit_on_address_space_never_ends_the_process) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* a sanitizer's own allocator would end it */
#endif
    assert_int_equal(run_in_child(run_with_room_for, 0), REFUSED);
    for (int mebibytes = 2; mebibytes < 40; mebibytes += 3)
        assert_in_range(run_in_child(run_with_room_for, mebibytes), RIGHT, REFUSED);
    assert_int_equal(run_in_child(run_with_room_for, 200), RIGHT);
}

int main(void) {
    setenv("WEFT_CACHE_DIR", "/dev/null", 1); /* so that every round compiles */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_on_address_space_never_ends_the_process),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
