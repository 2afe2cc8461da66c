#include "base/os/forks.h"

#include <unistd.h>

/* The wait has an end, since a holder may need something that the forking thread has. */
enum { PAUSE_MICROSECONDS = 200, MOST_PAUSES = 100000 };

static pthread_mutex_t door = PTHREAD_MUTEX_INITIALIZER; /* held across a fork */
static _Atomic bool is_forking;
static _Atomic int holders;
static _Thread_local int depth;
static _Thread_local bool is_exempt;

static _Atomic bool has_driver;
bool drivers_are_lost;

static void enter(void) {
    if (depth++)
        return;
    for (holders++; is_forking; holders++) {
        holders--;
        pthread_mutex_lock(&door);
        pthread_mutex_unlock(&door);
    }
}

static void leave(void) {
    if (!--depth)
        holders--;
}

void lock_take(pthread_mutex_t *mutex) {
    enter();
    pthread_mutex_lock(mutex);
}

bool lock_try(pthread_mutex_t *mutex) {
    enter();
    bool taken = pthread_mutex_trylock(mutex) == 0;
    if (!taken)
        leave();
    return taken;
}

void lock_release(pthread_mutex_t *mutex) {
    pthread_mutex_unlock(mutex);
    leave();
}

void forks_need_not_wait_here(void) {
    is_exempt = true;
}

void forks_note_driver(void) {
    has_driver = true;
}

int process_number(void) {
    return getpid();
}

/* A holder that forks is a driver or a signal's handler, whose child only starts a program. */
static bool must_wait(void) {
    return !depth && !is_exempt;
}

static void before_fork(void) {
    if (!must_wait())
        return;
    pthread_mutex_lock(&door);
    is_forking = true;
    for (int pauses = 0; holders && pauses < MOST_PAUSES; pauses++)
        usleep(PAUSE_MICROSECONDS);
}

static void after_fork(void) {
    if (!must_wait())
        return;
    is_forking = false;
    pthread_mutex_unlock(&door);
}

static void after_fork_in_child(void) {
    holders = depth > 0;
    drivers_are_lost = has_driver;
    after_fork();
}

/* Handlers that are registered first prepare last, so the others may still wait for a holder. */
__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
