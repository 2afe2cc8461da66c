/* Which code a launch gets, and how often it is compiled. */
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "runtime/code/disk_cache.h"
#include "runtime/code/variants.h"
#include "runtime/range.h"

static uint64_t variants_made(void) {
    weft_statistics statistics = weft_get_statistics();
    return statistics.compilations + statistics.disk_cache_hits;
}

static struct executable *find(struct variant variant) {
    struct executable *executable;
    assert_ok(variant_code(variant_find(move_kernel, cpu_device(), &variant), &executable));
    return executable;
}

/* These claims are beyond the kernel's own, so they change nothing but the variant. */
static struct variant proving(uint64_t claims) {
    return (struct variant){.proved[BITS_WORDS(MAX_CLAIMS) - 1] = claims};
}

TEST(a_full_family_falls_back_to_the_closest_variant_that_assumes_less) {
    uint64_t before = variants_made();
    struct executable *first[MAX_VARIANTS];
    for (int i = 0; i < MAX_VARIANTS; i++)
        first[i] = find(proving(i + 1));
    assert_ptr_equal(find(proving(1)), first[0]);
    assert_ptr_equal(find(proving(16 | 7)), first[6]);
    assert_int_equal(variants_made() - before, MAX_VARIANTS);

    struct variant aliased = proving(1), wide = proving(1);
    aliased.aliased[0] = 3;
    wide.wide_buffers = 1;
    struct executable *general = find(proving(16));
    assert_ptr_equal(find(aliased), general);
    assert_ptr_equal(find(wide), general);
    assert_int_equal(variants_made() - before, MAX_VARIANTS + 1);

    assert_ptr_not_equal(find((struct variant){.group = {4, 1, 1}}), general);
}

TEST(a_failed_compilation_is_tried_again) {
    struct device device = *separate_device(0);
    device.target = "one that is never cached";
    struct executable *executable;
    for (int attempt = 0; attempt < 2; attempt++) {
        separate.fail_after = 1;
        assert_status(
            variant_code(variant_find(move_kernel, &device, &(struct variant){0}), &executable),
            WEFT_ERROR_DEVICE);
        assert_int_equal(separate.fail_after, 0);
    }
}

TEST(the_cache_key_covers_image_variant_and_target) {
    struct variant plain = {0}, other = proving(1);
    struct digest image = digest_of("a", 1), key = disk_cache_key(image, &plain, "x");
    assert_true(digest_equal(key, disk_cache_key(image, &plain, "x")));
    assert_false(digest_equal(key, disk_cache_key(digest_of("b", 1), &plain, "x")));
    assert_false(digest_equal(key, disk_cache_key(image, &other, "x")));
    assert_false(digest_equal(key, disk_cache_key(image, &plain, "y")));
}

TEST(a_chosen_group_divides_the_range_and_favours_a_long_x) {
    static const struct {
        int32_t size[3], group[3];
    } cases[] = {
        {{1 << 20, 1, 1}, {256, 1, 1}}, {{1000, 1, 1}, {250, 1, 1}},   {{480, 1, 1}, {160, 1, 1}},
        {{1200, 1, 1}, {240, 1, 1}},    {{1009, 1, 1}, {1, 1, 1}},     {{251, 1, 1}, {251, 1, 1}},
        {{64, 64, 1}, {64, 4, 1}},      {{1009, 600, 1}, {1, 200, 1}}, {{8, 8, 8}, {8, 8, 4}},
    };
    for (int c = 0; c < COUNT(cases); c++) {
        struct geometry geometry = {0};
        memcpy(geometry.size, cases[c].size, sizeof geometry.size);
        choose_group(&geometry, MAX_CHOSEN_GROUP_SIZE);
        assert_each(d, 3, geometry.group[d], cases[c].group[d]);
    }
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, create_move_kernel, free_move_kernel)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_full_family_falls_back_to_the_closest_variant_that_assumes_less),
        CASE(a_failed_compilation_is_tried_again),
        CASE(the_cache_key_covers_image_variant_and_target),
        CASE(a_chosen_group_divides_the_range_and_favours_a_long_x),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
