/* The encoded form of kernel images, which programs that are already built rely on. */
#include "ir/image.h"
#include "base/os/files.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION_OFFSET = 4, CHECKSUM_OFFSET = 8, HEADER_SIZE = 16 };

struct scale {
    short factor;
    WEFT_SPAN(const int) input;
};

/* The first release's image of this kernel. It must never be regenerated.
 *
 *     WEFT_KERNEL void scaled(struct scale scale, int *output) {
 *         WEFT_LOCAL int tile[4];
 *         tile[weft_local_id(0)] = scale.input.data[weft_global_id(0)];
 *         weft_barrier();
 *         output[weft_global_id(0)] = tile[3 - weft_local_id(0)] * scale.factor;
 *     } */
static struct bytes stored;

/* The same, for the format that added printing.
 *
 *     WEFT_KERNEL void greet(const char *name) {
 *         printf("%d: %*s %.1f\n", weft_global_id(0), 5, name, 0.5);
 *     } */
static struct bytes stored_with_printing;

static weft_status read_stored(struct arena *arena, void *context) {
    (void)context;
    const char *stem = arena_format(arena, "%.*s/data/version",
                                    (int)(strrchr(__FILE__, '/') - __FILE__), __FILE__);
    weft_status status = file_read(arena, arena_format(arena, "%s-1.image", stem), &stored);
    if (status != WEFT_OK)
        return status;
    return file_read(arena, arena_format(arena, "%s-2.image", stem), &stored_with_printing);
}

static weft_status recode(struct arena *arena, void *context) {
    struct bytes *encoded = context;
    struct kernel_image image;
    weft_status status = image_decode(arena, encoded->data, encoded->size, &image);
    return status == WEFT_OK ? image_encode(&image, encoded) : status;
}

/* Returns whether the data decodes. If so, it must encode to the same bytes, or to fewer where a
 * name now holds a zero byte. */
static bool decodes(struct bytes data) {
    struct arena arena = {0};
    struct bytes again = data;
    weft_status status = arena_guard(&arena, recode, &again);
    arena_release(&arena);
    if (status != WEFT_OK) {
        assert_int_equal(status, WEFT_ERROR_KERNEL);
        return false;
    }
    assert_in_range(again.size, HEADER_SIZE, data.size);
    if (again.size == data.size)
        assert_memory_equal(again.data, data.data, data.size);
    free(again.data);
    return true;
}

static struct bytes copy_of_stored(size_t size) {
    struct bytes copy;
    assert_int_equal(bytes_copy(stored.data, size, &copy), WEFT_OK);
    return copy;
}

static void correct_checksum(struct bytes image) {
    uint64_t checksum = XXH64(image.data + HEADER_SIZE, image.size - HEADER_SIZE, 0);
    memcpy(image.data + CHECKSUM_OFFSET, &checksum, sizeof checksum);
}

static void scaled(void) {
}

static void version_1_still_runs(void **state) {
    (void)state;
    assert_true(decodes(stored));
    weft_register_kernel(scaled, stored.data, stored.size);
    int input[] = {1, 2, 3, 4}, output[4], expected[] = {-12, -9, -6, -3};
    struct scale scale = {-3, weft_span(input, 4)};
    weft_range range = weft_groups(weft_range(4), 4);
    assert_int_equal(weft_run(scaled, range, scale, weft_array(output, 4)), WEFT_OK);
    assert_memory_equal(output, expected, sizeof output);
    assert_int_equal(weft_run(scaled, range, scale, weft_array(output, 3)), WEFT_ERROR_FAULT);
    assert_non_null(strstr(weft_last_error(), "scaled.c:7"));
    weft_unregister_kernel(scaled, stored.data);
}

static void greet(void) {
}

static void version_2_still_prints(void **state) {
    (void)state;
    assert_true(decodes(stored_with_printing));
    weft_register_kernel(greet, stored_with_printing.data, stored_with_printing.size);
    char text[64] = "";
    FILE *real = stdout;
    stdout = fmemopen(text, sizeof text, "w");
    weft_status status = weft_run(greet, weft_range(2), weft_array("you", 4));
    fclose(stdout);
    stdout = real;
    assert_int_equal(status, WEFT_OK);
    assert_string_equal(text, "0:   you 0.5\n1:   you 0.5\n");
    weft_unregister_kernel(greet, stored_with_printing.data);
}

static void any_damage_is_noticed(void **state) {
    (void)state;
    for (size_t i = 0; i < stored.size; i++) {
        struct bytes changed = copy_of_stored(stored.size), cut = copy_of_stored(i);
        changed.data[i] ^= 1 << i % 8;
        assert_false(decodes(changed));
        assert_false(decodes(cut));
        free(changed.data);
        free(cut.data);
    }
}

static void lengths_are_not_trusted(void **state) {
    (void)state;
    size_t refused = 0;
    for (size_t i = HEADER_SIZE; i < stored.size; i++) {
        struct bytes changed = copy_of_stored(stored.size), cut = copy_of_stored(i);
        changed.data[i] ^= 0xF0;
        correct_checksum(changed);
        correct_checksum(cut);
        refused += !decodes(changed);
        assert_false(decodes(cut));
        free(changed.data);
        free(cut.data);
    }
    assert_true(refused > 0);
}

static void a_later_format_is_named(void **state) {
    (void)state;
    struct bytes later = copy_of_stored(stored.size);
    later.data[VERSION_OFFSET] = 200;
    assert_false(decodes(later));
    assert_non_null(strstr(weft_last_error(), "a later Weft"));
    free(later.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_still_runs),    cmocka_unit_test(version_2_still_prints),
        cmocka_unit_test(any_damage_is_noticed),   cmocka_unit_test(lengths_are_not_trusted),
        cmocka_unit_test(a_later_format_is_named),
    };
    struct arena arena = {0};
    int failures = arena_guard(&arena, read_stored, NULL) != WEFT_OK ||
                   cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}
