#include "base/background.h"

#include "base/os/threads.h"

#include <pthread.h>
#include <time.h>

enum { STACK_BYTES = 8 << 20, FORK_PATIENCE_SECONDS = 10 };

static struct background {
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    struct chore *queue, *running;
    bool has_thread, is_closed;
} background = {.lock = PTHREAD_MUTEX_INITIALIZER, .progressed = PTHREAD_COND_INITIALIZER};

static _Thread_local bool runs_chores;

static void *run_chores(void *unused) {
    runs_chores = true;
    pthread_mutex_lock(&background.lock);
    while (background.queue) {
        struct chore *chore = background.running = background.queue;
        background.queue = chore->next;
        pthread_mutex_unlock(&background.lock);
        chore->run(chore->context);
        pthread_mutex_lock(&background.lock);
        background.running = NULL;
        pthread_cond_broadcast(&background.progressed);
    }
    background.has_thread = false;
    pthread_mutex_unlock(&background.lock);
    return unused;
}

/* The link that holds the chore, or else the one that ends the queue. */
static struct chore **link_to(const struct chore *chore) {
    struct chore **link = &background.queue;
    while (*link && *link != chore)
        link = &(*link)->next;
    return link;
}

void background_withdraw(struct chore *chore) {
    pthread_mutex_lock(&background.lock);
    struct chore **link = link_to(chore);
    if (*link)
        *link = chore->next;
    while (background.running == chore)
        pthread_cond_wait(&background.progressed, &background.lock);
    pthread_mutex_unlock(&background.lock);
}

static bool is_busy(void) {
    return background.running || (background.queue && background.has_thread);
}

void background_finish(void) {
    pthread_mutex_lock(&background.lock);
    while (is_busy())
        pthread_cond_wait(&background.progressed, &background.lock);
    pthread_mutex_unlock(&background.lock);
}

/* LLVM and the drivers must not be torn down under a chore. */
static void close_background(void) {
    pthread_mutex_lock(&background.lock);
    background.is_closed = true;
    background.queue = NULL;
    pthread_mutex_unlock(&background.lock);
    background_finish();
}

/* The child would wait for ever for what its chores were to make. The wait has an end since a chore
 * may need something that the forking thread holds. */
static void finish_before_fork(void) {
    struct timespec deadline = {time(NULL) + FORK_PATIENCE_SECONDS, 0};
    pthread_mutex_lock(&background.lock);
    while (!runs_chores && is_busy() &&
           pthread_cond_timedwait(&background.progressed, &background.lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&background.lock);
}

static void forget_chores(void) {
    background = (struct background){.lock = PTHREAD_MUTEX_INITIALIZER,
                                     .progressed = PTHREAD_COND_INITIALIZER};
}

static void set_up(void) {
    on_fork(finish_before_fork, forget_chores);
    on_exit_first(close_background);
}

void background_add(struct chore *chore) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    pthread_mutex_lock(&background.lock);
    if (!background.is_closed) {
        chore->next = NULL;
        *link_to(NULL) = chore;
        if (!background.has_thread)
            background.has_thread = thread_start(run_chores, STACK_BYTES);
    }
    pthread_mutex_unlock(&background.lock);
}
