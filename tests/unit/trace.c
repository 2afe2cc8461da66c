/* WEFT_TRACE, as a JSON parser reads it. Each case is traced by children, which start afresh. */
#include "../device/child.h"
#include "support/move_kernel.h"
#include "support/separate_device.h"

#include "base/os/clock.h"
#include "runtime/split/split.h"

#include <jansson.h>

#include <stdio.h>
#include <stdlib.h>

enum { N = 1024 };

static const char NAME[] = "a \"kernel\"\\\n},{ \xc3\xa9";
static char path[] = "/tmp/weft-test-XXXXXX";
static json_t *events;

/* A quarter of each launch goes to the separate device. */
static int launch_split(int launches) {
    static int in[N], out[N];
    struct device *members[] = {cpu_device(), separate_device(0)};
    struct move move = {.range = weft_range(N), .in = host_ints(in, N), .out = host_ints(out, N)};
    weft_status status =
        split_find(members[0], members, (uint32_t[]){3, 1}, 2, clock_nanoseconds, &move.device);
    move_kernel->image.name = NAME;
    for (int i = 0; status == WEFT_OK && i < launches; i++)
        status = run_move(&move);
    return status;
}

static void read_trace(void) {
    json_error_t error;
    json_decref(events);
    events = json_load_file(path, 0, &error);
    if (!json_is_array(events))
        fail_msg("line %d of the trace: %s", error.line, error.text);
}

static bool has_text(const json_t *object, const char *key, const char *text) {
    const char *found = json_string_value(json_object_get(object, key));
    return found && strcmp(found, text) == 0;
}

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static bool share_a_track(const json_t *a, const json_t *b) {
    return number_in(a, "pid") == number_in(b, "pid") && number_in(a, "tid") == number_in(b, "tid");
}

static bool is_on_track_of(const json_t *span, const char *device) {
    size_t i;
    json_t *event;
    json_array_foreach (events, i, event)
        if (has_text(event, "name", "thread_name") && share_a_track(event, span))
            return has_text(json_object_get(event, "args"), "name", device);
    return false;
}

/* Adds up a detail of the device's spans, or counts them for null. */
static int total(const char *device, const char *category, const char *name, const char *detail) {
    double sum = 0;
    size_t i;
    json_t *span;
    json_array_foreach (events, i, span)
        if (has_text(span, "ph", "X") && has_text(span, "cat", category) &&
            has_text(span, "name", name) && is_on_track_of(span, device)) {
            assert_true(number_in(span, "ts") > 0 && number_in(span, "dur") >= 0);
            sum += detail ? number_in(json_object_get(span, "args"), detail) : 1;
        }
    return (int)sum;
}

TEST(each_device_has_its_compiles_copies_and_launches) {
    assert_int_equal(run_in_child(launch_split, 2), WEFT_OK);
    read_trace();
    assert_int_equal(total("cpu", "compile", NAME, NULL), 1);
    assert_int_equal(total("separate:0", "compile", NAME, NULL), 1);
    assert_int_equal(total("cpu", "launch", NAME, "items"), 2 * N / 4 * 3);
    assert_int_equal(total("separate:0", "launch", NAME, "items"), 2 * N / 4);
    assert_int_equal(total("separate:0", "copy", "upload", "bytes"), 2 * N / 4 * sizeof(int));
    assert_int_equal(total("separate:0", "copy", "download", "bytes"), 2 * N / 4 * sizeof(int));
    assert_int_equal(total("cpu", "copy", "upload", NULL), 0);
}

static int launch_and_die(int launches) {
    return launch_split(launches) || raise(SIGKILL);
}

TEST(a_process_that_is_killed_leaves_a_whole_trace_in_place_of_the_last) {
    assert_int_equal(run_in_child(launch_split, 9), WEFT_OK);
    assert_int_equal(run_in_child(launch_and_die, 3), -SIGKILL);
    read_trace();
    assert_int_equal(total("cpu", "launch", NAME, NULL), 3);
}

static int launch_beside_own_child(int launches) {
    weft_status before = launch_split(1);
    pid_t child = start_in_child(launch_split, launches);
    return before || launch_split(launches) || result_of_child(child);
}

TEST(a_fork_adds_to_its_parents_trace) {
    assert_int_equal(run_in_child(launch_beside_own_child, 100), WEFT_OK);
    read_trace();
    assert_int_equal(total("separate:0", "launch", NAME, NULL), 201);
}

static int launch_with_no_file(int launches) {
    setenv("WEFT_TRACE", "/dev/null/trace.json", 1);
    return launch_split(launches);
}

TEST(a_trace_that_cannot_be_written_fails_no_launch) {
    assert_int_equal(run_in_child(launch_with_no_file, 2), WEFT_OK);
}

int main(void) {
    close(mkstemp(path));
    setenv("WEFT_TRACE", path, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_device_has_its_compiles_copies_and_launches),
        cmocka_unit_test(a_process_that_is_killed_leaves_a_whole_trace_in_place_of_the_last),
        cmocka_unit_test(a_fork_adds_to_its_parents_trace),
        cmocka_unit_test(a_trace_that_cannot_be_written_fails_no_launch),
    };
    int failures = cmocka_run_group_tests(tests, create_move_kernel, free_move_kernel);
    json_decref(events);
    unlink(path);
    return failures;
}
