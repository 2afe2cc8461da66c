#include "base/os/threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Room for the 8,192 processors that Linux can be built for. */
struct affinity {
    cpu_set_t sets[8192 / CPU_SETSIZE];
};

static bool read_affinity(struct affinity *mask) {
    return sched_getaffinity(getpid(), sizeof *mask, mask->sets) == 0;
}

int processor_count(void) {
    struct affinity mask;
    return read_affinity(&mask) ? CPU_COUNT_S(sizeof mask, mask.sets) : 1;
}

/* A new thread starts with its creator's signal mask. */
static bool create_without_signals(pthread_t *thread, void *(*run)(void *), void *argument,
                                   size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    bool created = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return created;
}

bool thread_run(void *(*run)(void *), void *argument, size_t stack_bytes) {
    pthread_t thread;
    return create_without_signals(&thread, run, argument, stack_bytes) &&
           pthread_join(thread, NULL) == 0;
}

bool thread_start(void *(*run)(void *), size_t stack_bytes) {
    pthread_t thread;
    if (!create_without_signals(&thread, run, NULL, stack_bytes))
        return false;

    struct affinity mask;
    if (read_affinity(&mask))
        pthread_setaffinity_np(thread, sizeof mask, mask.sets);
    pthread_setname_np(thread, "weft");
    pthread_detach(thread);
    return true;
}

void on_fork_in_child(void (*reset)(void)) {
    pthread_atfork(NULL, NULL, reset);
}

void on_fork(void (*prepare)(void), void (*reset)(void)) {
    pthread_atfork(prepare, NULL, reset);
}

/* The C++ ABI's destructors of thread-local objects, which exit() runs before all else. */
extern int at_thread_exit(void (*destroy)(void *), void *object,
                          void *address_in_library) __asm__("__cxa_thread_atexit_impl");

static void call(void *function) {
    ((void (*)(void))function)();
}

void on_exit_first(void (*finish)(void)) {
    (void)atexit(finish);
    if (gettid() == getpid())
        at_thread_exit(call, (void *)finish, (void *)call);
}

void word_wait(_Atomic uint32_t *word, uint32_t value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void word_wake(_Atomic uint32_t *word, int sleepers) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, sleepers, NULL, NULL, 0);
}

void thread_yield(void) {
    sched_yield();
}
