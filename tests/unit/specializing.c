/* Which values steer a kernel, when they count as stable, and the code that launches then get. */
#include "../device/child.h"
#include "support/c_kernels.h"
#include "support/move_kernel.h"

#include "base/background.h"
#include "runtime/code/variants.h"
#include "runtime/execute.h"
#include "runtime/hot/specializer.h"
#include "runtime/hot/stability.h"

#include <stdlib.h>

static const char SOURCE[] =
    "#define I weft_global_id(0)\n"
    "WEFT_KERNEL void sum(int taps, int width, int added, int *out) {\n"
    "    for (int k = 0; k < taps; k++) out[I] = out[I] * 3 + I / width + added + weft_pass();\n"
    "}\n"
    "WEFT_KERNEL void mixed(int n, float scale, int stride, char mode, int *out) {\n"
    "    if (I < n) out[I * stride] = mode ? (int)(I * scale) : I % weft_global_size(1);\n"
    "}\n"
    "WEFT_KERNEL void turn(int *out) {\n"
    "    int next = out[I ^ 1];\n"
    "    weft_barrier();\n"
    "    out[I] = next;\n"
    "}\n"
    "WEFT_KERNEL void loose_turn(int *out) {\n"
    "#pragma clang fp reassociate(on)\n"
    "    float next = out[I ^ 1] * 0.7f;\n"
    "    weft_barrier();\n"
    "    out[I] = next / weft_global_size(0) + I % weft_global_size(0);\n"
    "}\n";

enum { ITEMS = 4096, HOT = 10000000, TAPS = 1, WIDTH = 2, BOTH = TAPS | WIDTH };

static struct kernel *sum, *mixed, *turn, *loose_turn;
static int out[ITEMS];

static weft_status create_kernels(struct unit *unit, void *unused) {
    (void)unused;
    image_list images = compile_c_kernels(unit, SOURCE);
    assert_ok(kernel_create(find_image(&images, "sum"), &sum));
    assert_ok(kernel_create(find_image(&images, "turn"), &turn));
    assert_ok(kernel_create(find_image(&images, "loose_turn"), &loose_turn));
    return kernel_create(find_image(&images, "mixed"), &mixed);
}

static int set_up(void **state) {
    (void)state;
    return unit_run(create_kernels, NULL);
}

static int tear_down(void **state) {
    (void)state;
    kernel_free(sum);
    kernel_free(mixed);
    kernel_free(turn);
    kernel_free(loose_turn);
    return 0;
}

static uint64_t source_set(const struct kernel *kernel) {
    uint64_t set = 0;
    for (unsigned i = 0; i < kernel->prepared.steering.count; i++)
        bits_add(&set, kernel->prepared.steering.sources[i] < SIZE_SOURCE
                           ? kernel->prepared.steering.sources[i]
                           : 32 + kernel->prepared.steering.sources[i] - SIZE_SOURCE);
    return set;
}

TEST(bounds_divisors_strides_and_modes_steer) {
    assert_int_equal(source_set(sum), 1 | 2);
    assert_int_equal(source_set(mixed), 4 | 8 | UINT64_C(1) << 33);
}

/* The values that are fixed at the last of these launches to bring a verdict. */
static uint64_t fixed_after(int launches, int64_t nanoseconds, int period) {
    struct stability stability = {.count = 2, .hot_nanoseconds = HOT};
    uint64_t which = 0;
    for (int i = 0; i < launches; i++)
        if (stability_note(&stability, (uint64_t[]){5, i % period}, nanoseconds, true))
            which = stability_verdict(&stability).which;
    return which;
}

TEST(each_value_is_judged_alone) {
    assert_int_equal(fixed_after(9, HOT / 10, 1), 0);
    assert_int_equal(fixed_after(10, HOT / 10, 1), BOTH);
    assert_int_equal(fixed_after(1, HOT, 1), BOTH);
    assert_int_equal(fixed_after(100, HOT / 10, 2), BOTH);
    assert_int_equal(fixed_after(100, HOT / 10, 20), TAPS);
    assert_int_equal(fixed_after(2, 5 * (int64_t)HOT, 20), TAPS);
}

static struct plan plan;

static struct executable *prepare_sum(struct kernel *kernel, int taps, int width, int passes) {
    static weft_range range;
    static struct value values[4];
    static struct launch_request request = {.range = &range, .values = values};
    range = weft_passes(weft_range(ITEMS), passes);
    values[0] = (struct value){.kind = VALUE_SCALAR, .bits = (uint32_t)taps};
    values[1] = (struct value){.kind = VALUE_SCALAR, .bits = (uint32_t)width};
    values[2] = (struct value){.kind = VALUE_SCALAR, .bits = 7};
    values[3] =
        (struct value){.kind = VALUE_HOST, .handle = out, .count = ITEMS, .element_size = 4};
    request.kernel = kernel;
    assert_ok(plan_launch(&request, &plan));
    assert_ok(prepare_on(&plan, cpu_device()));
    return plan.launch.executable;
}

static bool sum_is_right(struct kernel *kernel, int taps, int width, int passes) {
    struct fault fault;
    memset(out, 0, sizeof out);
    prepare_sum(kernel, taps, width, passes);
    bool is_right = execute(&plan, &fault) == WEFT_OK;
    for (int i = 0; i < ITEMS; i++) {
        uint32_t expected = 0;
        for (int k = 0; k < taps * passes; k++)
            expected = expected * 3 + i / width + 7 + k / taps;
        is_right &= out[i] == (int)expected;
    }
    return is_right;
}

static void heat(int taps, int width) {
    prepare_sum(sum, taps, width, 1);
    if (plan.specializer)
        specializer_note(&plan, (int64_t)HOT << 20, true);
}

TEST(a_hot_kernel_gets_code_for_its_values_up_to_a_limit) {
    struct executable *general = prepare_sum(sum, 3, 100, 1);
    for (int i = 0; i <= MAX_SPECIALIZATIONS; i++) {
        heat(3, 100 + i);
        background_finish();
        assert_int_equal(prepare_sum(sum, 3, 100 + i, 1) != general, i < MAX_SPECIALIZATIONS);
        assert_int_equal(!plan.specializer, i < MAX_SPECIALIZATIONS);
        assert_true(sum_is_right(sum, 3, 100 + i, 1));
    }
    assert_ptr_equal(prepare_sum(sum, 4, 100, 1), general);
}

static struct executable *prepare_turn(struct kernel *kernel, int group) {
    static weft_range range;
    static struct value array = {
        .kind = VALUE_HOST, .handle = out, .count = ITEMS, .element_size = 4};
    static struct launch_request request = {.range = &range, .values = &array};
    range = weft_groups(weft_range(16 * group), group);
    request.kernel = kernel;
    assert_ok(plan_launch(&request, &plan));
    assert_ok(prepare_on(&plan, cpu_device()));
    return plan.launch.executable;
}

TEST(a_group_that_could_be_one_gang_gets_thorough_code_later) {
    struct executable *general = prepare_turn(turn, 64);
    for (int times_hot = 1; times_hot <= 4; times_hot++) {
        specializer_note(&plan, HOT, true);
        background_finish();
        assert_int_equal(prepare_turn(turn, 64) != general, times_hot == 4);
    }
    assert_null(plan.specializer);
    prepare_turn(turn, 100);
    assert_null(plan.specializer);
}

TEST(a_kernel_with_fast_math_keeps_its_code) {
    prepare_turn(loose_turn, 64);
    assert_null(plan.specializer);
}

TEST(the_cache_gives_specialized_code_at_once) {
    heat(3, 101);
    background_finish();
    struct kernel *later;
    assert_ok(kernel_create(&sum->image, &later));
    assert_true(sum_is_right(later, 3, 101, 1));
    assert_null(plan.specializer);
    assert_null(later->variants->executable);
    kernel_free(later);
}

TEST(a_first_launch_in_pieces_runs_each_pass_once) {
    assert_true(sum_is_right(sum, 2, 9, 77));
}

static int lacks_specialized_sum(int width) {
    return !sum_is_right(sum, 5, width, 1) || plan.specializer;
}

TEST(a_process_may_fork_while_it_compiles) {
    heat(5, 33);
    assert_int_equal(run_in_child(lacks_specialized_sum, 33), 0);
}

TEST(a_fixed_divisor_of_zero_still_faults) {
    struct fault fault;
    setenv("WEFT_SPECIALIZE", "always", 1);
    prepare_sum(sum, 1, 0, 1);
    unsetenv("WEFT_SPECIALIZE");
    assert_null(sum->variants->executable);
    assert_status(execute(&plan, &fault), WEFT_ERROR_FAULT);
    assert_int_equal(sum->image.sites[fault.site].kind, SITE_DIVISION);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(bounds_divisors_strides_and_modes_steer),
        cmocka_unit_test(each_value_is_judged_alone),
        CASE(a_hot_kernel_gets_code_for_its_values_up_to_a_limit),
        CASE(a_group_that_could_be_one_gang_gets_thorough_code_later),
        CASE(a_kernel_with_fast_math_keeps_its_code),
        CASE(the_cache_gives_specialized_code_at_once),
        CASE(a_first_launch_in_pieces_runs_each_pass_once),
        CASE(a_fixed_divisor_of_zero_still_faults),
        CASE(a_process_may_fork_while_it_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
