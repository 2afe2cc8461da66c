/* What the system gives the thread pool. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many processors the process's affinity mask allows. At least 1. */
int processor_count(void);

/* Starts a detached thread that may run on all those processors, whichever the caller is tied to,
 * and that takes no signal but those of its own faults. False if the system refuses. */
bool thread_start(void *(*run)(void *), size_t stack_bytes);
/* Starts a thread that takes no other signals either, and waits for it. */
bool thread_run(void *(*run)(void *), void *argument, size_t stack_bytes);

/* Has `reset` called in the child of every later fork, where the other threads are gone. */
void on_fork_in_child(void (*reset)(void));
/* Also has the forking thread call `prepare` before the fork. */
void on_fork(void (*prepare)(void), void (*reset)(void));

/* Has `finish`, which may be called twice, run when the process exits. If this is the main thread
 * and it is the one to exit, that is before any library is torn down. */
void on_exit_first(void (*finish)(void));

/* Sleeps if the word holds `value`, until it is woken. It may also return for no reason. */
void word_wait(_Atomic uint32_t *word, uint32_t value);
void word_wake(_Atomic uint32_t *word, int sleepers);

/* Lets another thread have this processor, if one is waiting for it. */
void thread_yield(void);

/* One step of a busy wait. */
static inline void processor_relax(void) {
    __builtin_ia32_pause();
}
