/* Runs part of a test in the child of a fork, which reports by its exit status. */
#pragma once

#include "harness.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* ThreadSanitizer otherwise ends a child that starts threads after a threaded parent's fork. */
__attribute__((weak)) const char *__tsan_default_options(void) {
    return "die_after_fork=0";
}

/* It also takes a child's new thread for the parent's whose stack that has, so a test that forks
 * beside threads of its own calls this first. */
static inline void allow_forks_beside_threads(void) {
#ifdef __SANITIZE_THREAD__
    setenv("WEFT_THREADS", "1", 1);
#endif
}

static inline pid_t start_in_child(int (*work)(int argument), int argument) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    signal(SIGSEGV, SIG_DFL); /* cmocka would go on to the next case */
    alarm(120);
    _exit(work(argument));
}

/* What `work` returned, or minus the signal that ended it. */
static inline int result_of_child(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static inline int run_in_child(int (*work)(int argument), int argument) {
    return result_of_child(start_in_child(work, argument));
}
