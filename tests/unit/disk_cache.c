/* The kernel cache's size limit, and processes that share it or die as they write it. */
#include "../device/child.h"

#include "base/os/files.h"
#include "base/os/private_files.h"
#include "runtime/code/cache_folder.h"
#include "runtime/code/disk_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { LIMIT = 1 << 20, CODE_BYTES = 16000, FITTING = LIMIT / CODE_BYTES };
enum finding { FOUND, MISSING, WRONG };

static int set_up(void **state __attribute__((unused))) {
    return setenv("WEFT_CACHE_DIR", "cache", 1) | setenv("WEFT_CACHE_MB", "1", 1);
}

static int tear_down(void **state __attribute__((unused))) {
    folder_remove("cache");
    return 0;
}

static struct digest key_of(int number) {
    return digest_of(&number, sizeof number);
}

static void write_entry(int number) {
    uint8_t code[CODE_BYTES];
    disk_cache_write(key_of(number),
                     &(struct bytes){memset(code, number, sizeof code), sizeof code});
}

static enum finding read_entry(int number) {
    struct bytes code;
    uint8_t expected[CODE_BYTES];
    if (!disk_cache_read(key_of(number), &code))
        return MISSING;
    bool is_right = code.size == CODE_BYTES &&
                    memcmp(code.data, memset(expected, number, CODE_BYTES), CODE_BYTES) == 0;
    free(code.data);
    return is_right ? FOUND : WRONG;
}

static weft_cache_info describe(void) {
    weft_cache_info info;
    assert_ok(weft_cache_describe(&info));
    return info;
}

static void set_last_use(const char *path, time_t seconds) {
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{seconds, 0}, {seconds, 0}}, 0),
                     0);
}

/* A file that is older than every entry. Its path is valid until the next call. */
static const char *plant(const char *folder, const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "cache/%s/%s", folder, name);
    assert_true(private_file_publish(path, &(struct bytes){(uint8_t *)"text", 4}, 1));
    set_last_use(path, 1);
    return path;
}

static const char *plant_library(void) {
    char folder[32];
    snprintf(folder, sizeof folder, "native-%u", private_files_owner());
    return plant(folder, "libweft_jni-1-4.so");
}

TEST(the_least_recently_used_go_first) {
    const char *library = plant_library();
    for (int number = 0; number < 3 * FITTING; number++) {
        char path[PATH_MAX];
        write_entry(number);
        assert_true(cache_entry_path(key_of(number), path));
        set_last_use(path, 1000 + number);
        assert_int_equal(read_entry(0), FOUND);
        assert_in_range(describe().bytes, 0, LIMIT);
    }
    int others = (int)describe().kernels - 1;
    assert_in_range(others, FITTING * 3 / 4, FITTING);
    for (int number = 1; number < 3 * FITTING; number++)
        assert_int_equal(read_entry(number), number < 3 * FITTING - others ? MISSING : FOUND);
    assert_int_not_equal(access(library, F_OK), 0);
}

TEST(a_limit_of_zero_keeps_nothing) {
    setenv("WEFT_CACHE_MB", "0", 1);
    write_entry(1);
    assert_int_equal(read_entry(1), MISSING);
    setenv("WEFT_CACHE_MB", "much", 1);
    assert_status(weft_cache_describe(&(weft_cache_info){0}), WEFT_ERROR_DEVICE);
    assert_error_has("WEFT_CACHE_MB is \"much\", but must be a whole number");
    unsetenv("WEFT_CACHE_MB");
    assert_int_equal(describe().limit_bytes, 512 << 20);
}

TEST(clearing_removes_only_wefts_files) {
    assert_ok(weft_cache_clear());
    write_entry(1);
    plant_library();
    const char *users_file = plant(".", "d41d8cd98f00b204e9800998ecf8427e");
    assert_int_equal(describe().kernels, 1);
    assert_int_equal(describe().bytes, 16384 + 4096);
    assert_ok(weft_cache_clear());
    assert_int_equal(describe().bytes, 0);
    assert_int_equal(access(users_file, F_OK), 0);
}

static void kill_self(int number __attribute__((unused))) {
    raise(SIGKILL);
}

/* The write that finds the file at its limit brings a signal. */
static int die_while_writing(int bytes) {
    signal(SIGXFSZ, kill_self);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
    write_entry(1);
    return 0;
}

TEST(a_writer_that_is_killed_spoils_nothing) {
    assert_int_equal(run_in_child(die_while_writing, 0), -SIGKILL);
    assert_int_equal(read_entry(1), MISSING);
    write_entry(1);
    assert_int_equal(run_in_child(die_while_writing, CODE_BYTES), -SIGKILL);
    assert_int_equal(read_entry(1), FOUND);
    assert_ok(weft_cache_clear());
    assert_int_equal(describe().kernels, 0);
}

static int churn(int seed) {
    for (int step = 0; step < 100; step++) {
        int number = (seed * 37 + step * step) % (2 * FITTING);
        enum finding finding = read_entry(number);
        if (finding == WRONG || (step == seed && weft_cache_clear() != WEFT_OK))
            return WRONG;
        if (finding == MISSING)
            write_entry(number);
    }
    return FOUND;
}

TEST(sixteen_processes_read_write_evict_and_clear_at_once) {
    pid_t children[16];
    for (int i = 0; i < COUNT(children); i++)
        children[i] = start_in_child(churn, i);
    assert_each(i, COUNT(children), result_of_child(children[i]), FOUND);
    for (int number = 0; number < FITTING / 8; number++)
        write_entry(number);
    assert_in_range(describe().bytes, 1, LIMIT);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    char folder[] = "/tmp/weft-test-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        CASE(the_least_recently_used_go_first),
        CASE(a_limit_of_zero_keeps_nothing),
        CASE(clearing_removes_only_wefts_files),
        CASE(a_writer_that_is_killed_spoils_nothing),
        CASE(sixteen_processes_read_write_evict_and_clear_at_once),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(folder);
    return failures;
}
