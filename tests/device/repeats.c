/* A GPU replays launches that recur and skips copies that repeat, so these change a little each
 * time, and compare with the same done by the host. */
#include "harness.h"

#include <stdlib.h>

enum { SIZE = 70000, ROUNDS = 300 };

static uint8_t in[SIZE], out[SIZE], expected[SIZE];

static int random_below(int limit) {
    static unsigned seed;
    return rand_r(&seed) % limit;
}

struct part {
    int offset, count;
};

/* Of any alignment, and often only a few bytes. */
static struct part random_part(void) {
    int offset = random_below(40);
    return (struct part){offset, 1 + random_below(random_below(2) ? 40 : SIZE - offset)};
}

static void change_input(struct part part) {
    for (int i = part.offset; i < part.offset + part.count; i++)
        in[i] += 1 + i % 3;
}

static uint8_t mixed(uint8_t old, uint8_t other, int step) {
    return (uint8_t)(3 * old + other + step);
}

WEFT_KERNEL void mix(int step, const uint8_t *from, uint8_t *to) {
    int i = weft_global_id(0);
    to[i] = mixed(to[i], from[i], step);
}

static weft_range mix_on_host(int step, struct part part) {
    for (int i = part.offset; i < part.offset + part.count; i++)
        expected[i] = mixed(expected[i], in[i], step);
    return weft_origin(weft_range(part.count), part.offset);
}

TEST(each_launch_has_its_own_range_and_arguments) {
    for (int round = 0; round < ROUNDS; round++) {
        if (random_below(2))
            change_input(random_part());
        assert_runs(mix, mix_on_host(round, random_part()), round, WHOLE(in), WHOLE(out));
        assert_int_equal(memcmp(out, expected, SIZE), 0);
    }
}

TEST(puts_launches_and_gets_keep_their_order) {
    weft_buffer *from, *to;
    assert_ok(weft_buffer_create(WHOLE(in), &from));
    assert_ok(weft_buffer_create(WHOLE(out), &to));
    for (int round = 0; round < ROUNDS; round++) {
        for (int launches = random_below(12); launches; launches--) {
            struct part part = random_part();
            if (random_below(4) == 0) {
                change_input(part);
                assert_ok(weft_put_part(from, part.offset, part.count));
            }
            assert_runs(mix, mix_on_host(launches, random_part()), launches, from, to);
        }
        struct part part = random_part();
        assert_ok(weft_get_part(to, part.offset, part.count));
        assert_int_equal(memcmp(out + part.offset, expected + part.offset, part.count), 0);
    }
    assert_ok(weft_get(to));
    assert_int_equal(memcmp(out, expected, SIZE), 0);
    weft_buffer_free(from);
    weft_buffer_free(to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launch_has_its_own_range_and_arguments),
        cmocka_unit_test(puts_launches_and_gets_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
