/* Long constant tables of string literals, which the C front end pools. */
#include "harness.h"

#define TEN(row, s)                                                                                \
    row(s "0"), row(s "1x"), row(s "2"), row(s "3xyz"), row(s "4"), row(s "5"), row(s "6"),        \
        row(s "7"), row(s "8"), row(s "9")
#define FORTY(row, s) TEN(row, s "a"), TEN(row, s "bb"), TEN(row, s), TEN(row, s "d")
#define MANY(row, s) FORTY(row, s "A"), FORTY(row, s "B"), FORTY(row, s "C"), FORTY(row, s "D")
#define NAME(s) s
#define ENTRY(s) {sizeof(s), s, 0.5f}

struct entry {
    short size;
    const char *name;
    float weight;
};

static const char *const NAMES[] = {"", NULL, MANY(NAME, "+"), MANY(NAME, "-"), MANY(NAME, "=")};
static const struct entry ENTRIES[60] = {FORTY(ENTRY, "e")};

static unsigned hash(const char *text) {
    if (!text)
        return 1;
    unsigned sum = 0;
    const char *letter = text;
    while (*letter)
        sum = sum * 31 + (unsigned)*letter++;
    return sum + (unsigned)(letter - text);
}

static unsigned look_up(int i, const char *given) {
    struct entry entry = ENTRIES[i % COUNT(ENTRIES)];
    const char *kept[] = {NAMES[i], given, entry.name};
    return hash(NAMES[i]) + 3 * hash(kept[i % 3]) + (unsigned)(entry.size * entry.weight);
}

static unsigned copy_as_bytes(int i) {
    const char *copies[2];
    for (size_t byte = 0; byte < sizeof copies; byte++)
        ((char *)copies)[byte] = ((const char *)&NAMES[i / 2])[byte];
    return hash(copies[i % 2]);
}

WEFT_KERNEL void hashes(const char *given, unsigned *out) {
    out[weft_global_id(0)] = look_up(weft_global_id(0), given);
}

WEFT_KERNEL void copied_hashes(unsigned *out) {
    out[weft_global_id(0)] = copy_as_bytes(weft_global_id(0));
}

TEST(strings_read_as_on_the_host) {
    unsigned out[COUNT(NAMES)];
    assert_runs(hashes, weft_range(COUNT(out)), WHOLE("given"), WHOLE(out));
    assert_each(i, COUNT(out), out[i], look_up(i, "given"));
    assert_runs(copied_hashes, weft_range(COUNT(out)), WHOLE(out));
    assert_each(i, COUNT(out), out[i], copy_as_bytes(i));
}

WEFT_KERNEL void touch(int name, int index, bool writes, char *out) {
    if (writes)
        (name < 0 ? out : (char *)NAMES[name])[index] = 1;
    else
        *out = NAMES[name][index];
}

TEST(each_string_is_checked_by_its_own_length) {
    char out[1];
    assert_runs(touch, weft_range(1), 3, 4, false, WHOLE(out));
    assert_int_equal(out[0], 'x');
    assert_faults(touch, weft_range(1), 3, 6, false, WHOLE(out));
    assert_error_has("index 6 is out of bounds for its array, of length 6");
    assert_faults(touch, weft_range(1), 3, -1, false, WHOLE(out));
    assert_faults(touch, weft_range(1), 1, 0, false, WHOLE(out));
    assert_error_has("null");
    assert_faults(touch, weft_range(1), COUNT(NAMES), 0, false, WHOLE(out));
    assert_error_has("out of bounds for NAMES");
    assert_faults(touch, weft_range(1), 100, 0, true, WHOLE(out));
    assert_error_has("a write to a constant");
    assert_runs(touch, weft_range(1), -1, 0, true, WHOLE(out));
    assert_int_equal(out[0], 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_read_as_on_the_host),
        cmocka_unit_test(each_string_is_checked_by_its_own_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
