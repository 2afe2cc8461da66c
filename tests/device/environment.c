/* The disk cache and the environment's settings. Each case starts this program again, as a child
 * that launches one kernel and tells how it went by its exit status. */
#define _GNU_SOURCE
#include "harness.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum outcome { COMPILED = 10, CACHED, NO_DEVICE, DRIVER_LOADED, WRONG };

WEFT_KERNEL void square(int *values) {
    values[weft_global_id(0)] *= values[weft_global_id(0)];
}

static bool driver_is_loaded(void) {
    return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) ||
           dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD);
}

static enum outcome be_child(void) {
    bool had_driver = driver_is_loaded(); /* as under compute-sanitizer */
    int values[] = {3, 4};
    weft_status status = weft_run(square, weft_range(1), WHOLE(values));
    if (status == WEFT_ERROR_DEVICE && strstr(weft_last_error(), "WEFT_DEVICE"))
        return NO_DEVICE;
    const char *device = getenv("WEFT_DEVICE");
    if ((!device || strcmp(device, "cpu") == 0) && !had_driver && driver_is_loaded())
        return DRIVER_LOADED;
    weft_statistics statistics = weft_get_statistics();
    if (status != WEFT_OK || values[0] != 9 || values[1] != 4 ||
        statistics.compilations + statistics.disk_cache_hits != 1)
        return WRONG;
    return statistics.compilations ? COMPILED : CACHED;
}

static char *program;

static pid_t start_child(void) {
    pid_t child;
    char *arguments[] = {program, "child", NULL};
    assert_int_equal(posix_spawn(&child, program, NULL, NULL, arguments, environ), 0);
    return child;
}

static int outcome_of(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int run_child(void) {
    return outcome_of(start_child());
}

static char folder[32];

/* Valid until the next call. */
static const char *in_folder(const char *name) {
    static char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static const char *only_file(const char *pattern) {
    glob_t found;
    assert_int_equal(glob(in_folder(pattern), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const char *path = in_folder(found.gl_pathv[0] + strlen(folder) + 1);
    globfree(&found);
    return path;
}

static struct stat status_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status;
}

static int make_folder(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/weft-test-XXXXXX");
    return mkdtemp(folder) ? setenv("WEFT_CACHE_DIR", in_folder("new/cache"), 1) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TEST(a_second_process_compiles_nothing) {
    assert_int_equal(run_child(), COMPILED);
    assert_int_equal(run_child(), CACHED);
    assert_int_equal(status_of(in_folder("new/cache")).st_mode & 0777, 0700);
    assert_int_equal(status_of(only_file("new/cache/*")).st_mode & 0777, 0600);
}

TEST(a_damaged_or_untrusted_entry_is_a_miss_and_is_replaced) {
    assert_int_equal(run_child(), COMPILED);
    const char *entry = only_file("new/cache/*");
    int file = open(entry, O_WRONLY);
    assert_int_equal(pwrite(file, "damage", 6, status_of(entry).st_size / 2), 6);
    close(file);
    assert_int_equal(run_child(), COMPILED);
    assert_int_equal(truncate(entry, 3), 0);
    assert_int_equal(run_child(), COMPILED);
    assert_int_equal(chmod(entry, 0666), 0);
    assert_int_equal(run_child(), COMPILED);
    assert_int_equal(run_child(), CACHED);
}

TEST(sixteen_processes_share_one_cache) {
    setenv("WEFT_DEVICE", "cpu", 1);
    pid_t children[16];
    for (int i = 0; i < COUNT(children); i++)
        children[i] = start_child();
    for (int i = 0; i < COUNT(children); i++)
        assert_in_range(outcome_of(children[i]), COMPILED, CACHED);
    only_file("new/cache/*");
    assert_int_equal(run_child(), CACHED);
}

TEST(a_cleared_cache_fills_again) {
    assert_int_equal(run_child(), COMPILED);
    weft_cache_info cache;
    assert_ok(weft_cache_describe(&cache));
    assert_string_equal(cache.folder, in_folder("new/cache"));
    assert_int_equal(cache.kernels, 1);
    assert_ok(weft_cache_clear());
    assert_int_equal(run_child(), COMPILED);
}

TEST(an_unwritable_folder_is_no_error) {
    setenv("WEFT_CACHE_DIR", "/dev/null/cache", 1);
    assert_int_equal(run_child(), COMPILED);
}

TEST(a_home_that_is_read_only_or_unset_is_no_error) {
    setenv("WEFT_DEVICE", "cpu", 1);
    unsetenv("WEFT_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", "/proc/self", 1); /* which not even root can write to */
    assert_int_equal(run_child(), COMPILED);
    unsetenv("HOME");
    assert_int_equal(run_child(), COMPILED);
}

TEST(the_default_folder_is_the_users) {
    unsetenv("WEFT_CACHE_DIR");
    setenv("HOME", folder, 1);
    setenv("XDG_CACHE_HOME", in_folder("xdg"), 1);
    assert_int_equal(run_child(), COMPILED);
    only_file("xdg/weft/*");
    unsetenv("XDG_CACHE_HOME");
    assert_int_equal(run_child(), COMPILED);
    only_file(".cache/weft/*");
}

TEST(weft_device_chooses_the_device) {
    setenv("WEFT_DEVICE", "cpu", 1);
    assert_int_equal(run_child(), COMPILED);
    setenv("WEFT_DEVICE", "cuda:999", 1);
    assert_int_equal(run_child(), NO_DEVICE);
    unsetenv("WEFT_DEVICE");
    assert_int_equal(run_child(), CACHED);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)

int main(int count, char **arguments) {
    if (count > 1)
        return be_child();
    program = arguments[0];
    const struct CMUnitTest tests[] = {
        CASE(a_second_process_compiles_nothing),
        CASE(a_damaged_or_untrusted_entry_is_a_miss_and_is_replaced),
        CASE(an_unwritable_folder_is_no_error),
        CASE(the_default_folder_is_the_users),
        CASE(a_cleared_cache_fills_again),
        /* From here on, WEFT_DEVICE is changed. */
        CASE(weft_device_chooses_the_device),
        CASE(sixteen_processes_share_one_cache),
        CASE(a_home_that_is_read_only_or_unset_is_no_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
