/* Launches so large that a GPU gives each thread several items and each block its own tallies, and
 * so many that it leaves them queued. The answers are the same on every device. */
#include "fault_message.h"

#include <pthread.h>

enum { WIDTH = 1283, HEIGHT = 1025, ITEMS = WIDTH * HEIGHT, BINS = 77 };

static int numbers[ITEMS + 1], results[ITEMS + 1];

static int fill(void **state) {
    (void)state;
    for (int i = 0; i <= ITEMS; i++) {
        numbers[i] = (int)((uint32_t)i * 2654435761U >> 8);
        results[i] = i;
    }
    return 0;
}

WEFT_KERNEL void accumulate(int width, const int *in, int *out) {
    int i = weft_global_id(1) * width + weft_global_id(0);
    out[i] += in[i];
}

TEST(each_item_runs_once) {
    assert_runs(accumulate, weft_range(WIDTH, HEIGHT), WIDTH, WHOLE(numbers), WHOLE(results));
    assert_runs(accumulate, weft_origin(weft_range(ITEMS - 5), 5), 0, WHOLE(numbers),
                WHOLE(results));
    assert_each(i, ITEMS + 1, results[i], i + numbers[i] * (i == ITEMS ? 0 : i < 5 ? 1 : 2));
}

TEST(arrays_that_return_bring_each_change) {
    enum { ROUNDS = 12, PLACES = 3 };
    for (int count = ITEMS; count > 1000; count /= 200) {
        const int places[PLACES] = {0, count / 2, count - 1};
        for (int round = 0; round < ROUNDS; round++) {
            numbers[places[round % PLACES]] += round % 2;
            if (round % 4 == 3)
                results[places[round % PLACES]] = round;
            int before[PLACES];
            for (int k = 0; k < PLACES; k++)
                before[k] = results[places[k]];
            assert_runs(accumulate, weft_range(count), 0, weft_array(numbers, count),
                        weft_array(results, count));
            assert_each(k, PLACES, results[places[k]], before[k] + numbers[places[k]]);
        }
    }
}

WEFT_KERNEL void write_then_read(int *first, int *second) {
    int i = weft_global_id(0);
    first[i] = 3 * i;
    second[i] += 1;
}

TEST(an_item_sees_its_own_store_through_another_name) {
    assert_runs(write_then_read, weft_range(ITEMS), WHOLE(results), WHOLE(results));
    assert_each(i, ITEMS, results[i], 3 * i + 1);
}

WEFT_KERNEL void tally(const int *in, int *counts, int64_t *least, uint32_t *bits) {
    int number = in[weft_global_id(0)];
    weft_atomic_inc(&counts[number % BINS]);
    weft_atomic_min(&least[number & 3], (int64_t)number * -1000);
    weft_atomic_and(bits, (uint32_t)number | 0x0f0f0f0f);
}

TEST(tallies_join_what_was_there) {
    int counts[BINS] = {0}, expected_counts[BINS] = {0};
    int64_t least[5] = {0, INT64_MIN, 0, 0, 9}, expected_least[5] = {0, INT64_MIN, 0, 0, 9};
    uint32_t bits = ~1U;
    counts[3] = expected_counts[3] = 1000;
    for (int i = 0; i < ITEMS; i++) {
        expected_counts[numbers[i] % BINS]++;
        if (numbers[i] * INT64_C(-1000) < expected_least[numbers[i] & 3])
            expected_least[numbers[i] & 3] = numbers[i] * INT64_C(-1000);
    }
    assert_runs(tally, weft_range(ITEMS), WHOLE(numbers), WHOLE(counts), WHOLE(least),
                weft_array(&bits, 1));
    assert_each(k, BINS, counts[k], expected_counts[k]);
    assert_each(k, COUNT(least), least[k], expected_least[k]);
    assert_int_equal(bits, 0x0f0f0f0e);

    numbers[ITEMS - 40] = -2;
    assert_faults(tally, weft_range(ITEMS), WHOLE(numbers), WHOLE(counts), WHOLE(least),
                  weft_array(&bits, 1));
    assert_int_equal(reported_fault().item[0], ITEMS - 40);
    assert_int_equal(reported_fault().index, -2);
}

enum { FEW = 300, LAUNCHES = 150 };

WEFT_KERNEL void fold_in(const int *step, int *values) {
    values[weft_global_id(0)] = values[weft_global_id(0)] * 3 + *step;
}

static void *get_buffer(void *buffer) {
    return weft_get(buffer) == WEFT_OK ? buffer : NULL;
}

TEST(short_launches_and_puts_keep_their_order) {
    int step = 0, values[FEW] = {0};
    uint32_t expected = 0;
    weft_buffer *step_buffer, *buffer;
    assert_ok(weft_buffer_create(weft_array(&step, 1), &step_buffer));
    assert_ok(weft_buffer_create(WHOLE(values), &buffer));
    for (step = 0; step < LAUNCHES; step++) {
        assert_ok(weft_put(step_buffer));
        assert_runs(fold_in, weft_range(FEW), step_buffer, buffer);
        expected = expected * 3 + step;
    }
    weft_buffer_free(step_buffer);
    pthread_t other;
    void *got;
    assert_int_equal(pthread_create(&other, NULL, get_buffer, buffer), 0);
    assert_int_equal(pthread_join(other, &got), 0);
    assert_non_null(got);
    assert_each(i, FEW, values[i], (int)expected);
    weft_buffer_free(buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_item_runs_once, fill),
        cmocka_unit_test_setup(an_item_sees_its_own_store_through_another_name, fill),
        cmocka_unit_test_setup(tallies_join_what_was_there, fill),
        cmocka_unit_test_setup(arrays_that_return_bring_each_change, fill),
        cmocka_unit_test(short_launches_and_puts_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
