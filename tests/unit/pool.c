/* The thread pool. Its size is fixed at first use, so each case runs in a process of its own. */
#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { THREADS = 7, SHARES = 64, CALLERS = 80, NOBODY = 65534 };

/* ThreadSanitizer otherwise ends a child that starts threads after a threaded parent's fork. */
const char *__tsan_default_options(void) {
    return "die_after_fork=0";
}

static bool holds_in_child(bool (*scenario)(void), const char *threads) {
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        if (threads)
            setenv("WEFT_THREADS", threads, true);
        _exit(scenario() ? 0 : 1);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

struct tally {
    _Atomic int next;
    int done[SHARES], calls[THREADS];
};

static void claim_shares(void *context, int worker) {
    struct tally *tally = context;
    tally->calls[worker]++;
    for (int share; (share = tally->next++) < SHARES;)
        tally->done[share]++;
}

static bool does_each_share_once(void) {
    bool right = true;
    for (int round = 0; round < 500; round++) {
        struct tally tally = {0};
        int threads = 1 + round % THREADS;
        pool_run(threads, claim_shares, &tally);
        for (int share = 0; share < SHARES; share++)
            right &= tally.done[share] == 1;
        for (int worker = 1; worker < THREADS; worker++)
            right &= tally.calls[worker] <= (worker < threads);
        right &= tally.calls[0] == 1;
    }
    return right;
}

struct meeting {
    _Atomic int present;
    bool well_set_up[THREADS];
};

static bool is_set_up_as_helper(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    pthread_attr_t attributes;
    size_t stack_bytes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    pthread_attr_destroy(&attributes);
    return sigismember(&blocked, SIGINT) && stack_bytes >= 8 << 20;
}

/* Helpers stay on for long enough that the caller goes to sleep. */
static void meet(void *context, int worker) {
    struct meeting *meeting = context;
    meeting->present++;
    while (meeting->present < THREADS)
        usleep(100);
    if (worker > 0)
        usleep(2000);
    meeting->well_set_up[worker] = is_set_up_as_helper() == (worker > 0);
}

static bool all_threads_join(void) {
    bool right = true;
    for (int round = 0; round < 3; round++) {
        struct meeting meeting = {0};
        pool_run(THREADS + 5, meet, &meeting);
        for (int worker = 0; worker < THREADS; worker++)
            right &= meeting.well_set_up[worker];
        usleep(5000); /* the next round has to wake them */
    }
    return right;
}

static void *call_pool(void *right) {
    *(bool *)right = does_each_share_once();
    return NULL;
}

static bool serves_many_callers(void) {
    pthread_t callers[CALLERS];
    bool right[CALLERS], all_right = true;
    for (int i = 0; i < CALLERS; i++)
        if (pthread_create(&callers[i], NULL, call_pool, &right[i]) != 0)
            return false;
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
        all_right &= right[i];
    }
    return all_right;
}

static bool restarts_after_fork(void) {
    return all_threads_join() && holds_in_child(all_threads_join, NULL);
}

static bool works_alone_without_threads(void) {
    if (getuid() == 0 && setuid(NOBODY) != 0) /* the limit does not bind root */
        return false;
    return setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}) == 0 && does_each_share_once();
}

static bool counts_one_processor_in_mask(void) {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    return sched_setaffinity(0, sizeof mask, &mask) == 0 && pool_thread_count() == 1;
}

static bool counts_threads_asked_for(void) {
    return pool_thread_count() == THREADS;
}

static void size_follows_variable_then_mask(void **state) {
    (void)state;
    assert_true(holds_in_child(counts_threads_asked_for, "7"));
    assert_true(holds_in_child(counts_one_processor_in_mask, ""));
    assert_true(holds_in_child(counts_one_processor_in_mask, "0"));
    assert_true(holds_in_child(counts_one_processor_in_mask, "3 or so"));
}

static void run_scenario(void **scenario) {
    assert_true(holds_in_child((bool (*)(void))*scenario, "7"));
}

#define SCENARIO(function) {.name = #function, .test_func = run_scenario, .initial_state = function}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(size_follows_variable_then_mask),
        SCENARIO(does_each_share_once),
        SCENARIO(all_threads_join),
        SCENARIO(serves_many_callers),
        SCENARIO(restarts_after_fork),
        SCENARIO(works_alone_without_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
