/* A caller posts its job with a number of seats, works, withdraws the seats that are still free,
 * and waits only for the helpers that took one. Idle helpers watch a count of postings: they spin
 * on it for a moment and then sleep on it. There is no lock, so a fork can happen at any time. */
#include "base/pool.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/threads.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_THREADS = 1024,
    MAX_JOBS = 64, /* further callers work alone */
    STACK_BYTES = 8 << 20,
    CACHE_LINE = 64,
    SPIN_NANOSECONDS = 100000,
    RETRY_NANOSECONDS = 1000000000, /* after a thread could not be started */
    /* Each wake-up costs the waker microseconds, so those woken wake the rest. */
    WAKE_FAN_OUT = 4,
};

enum { SEAT_BITS = 16, TAKEN_MASK = (1 << SEAT_BITS) - 1, CALLER_ASLEEP = 1 << SEAT_BITS };

struct job {
    alignas(CACHE_LINE) _Atomic bool in_use;
    _Atomic uint32_t seats;    /* those offered, above SEAT_BITS, and those taken; 0 when closed */
    _Atomic uint32_t finished; /* helpers that have returned, plus CALLER_ASLEEP */
    void (*work)(void *context, int worker);
    void *context;
};

static struct {
    alignas(CACHE_LINE) _Atomic uint32_t postings;
    _Atomic int jobs_used; /* none from this index on has ever been posted */
    alignas(CACHE_LINE) _Atomic int started;
    _Atomic int sleeping;
    _Atomic int64_t retry_time;
    alignas(CACHE_LINE) _Atomic int working;
    struct job jobs[MAX_JOBS];
} pool;

static int thread_count;

static void forget_threads(void) {
    memset(&pool, 0, sizeof pool);
}

static int choose_thread_count(void) {
    const char *text = getenv("WEFT_THREADS");
    if (text && *text) {
        char *end;
        long wanted = strtol(text, &end, 10);
        if (wanted > 0 && !*end)
            return (int)MIN(wanted, MAX_THREADS);
        log_line("ignoring WEFT_THREADS=%s, which is not a positive number", text);
    }
    int processors = processor_count();
    return MIN(processors, MAX_THREADS);
}

static void set_up(void) {
    thread_count = choose_thread_count();
    on_fork_in_child(forget_threads);
}

int pool_thread_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return thread_count;
}

/* Whether the word left `value` before the deadline. */
static bool spin_for_change(_Atomic uint32_t *word, uint32_t value, int64_t deadline) {
    do {
        for (int i = 0; i < 32; i++) {
            if (atomic_load(word) != value)
                return true;
            processor_relax();
        }
    } while (clock_nanoseconds() < deadline);
    return false;
}

/* Wakes sleepers for the seats that the helpers who are spinning will not fill. */
static void wake_helpers(int free_seats) {
    int sleeping = pool.sleeping;
    if (sleeping == 0)
        return;
    int spinning = pool.started - sleeping - pool.working;
    if (free_seats > spinning)
        word_wake(&pool.postings, MIN(free_seats - spinning, WAKE_FAN_OUT));
}

static bool try_to_help(struct job *job) {
    uint32_t seats = job->seats;
    do {
        if ((seats & TAKEN_MASK) == seats >> SEAT_BITS)
            return false;
    } while (!atomic_compare_exchange_weak(&job->seats, &seats, seats + 1));

    int worker = (int)(seats & TAKEN_MASK) + 1;
    pool.working++;
    wake_helpers((int)(seats >> SEAT_BITS) - worker);
    job->work(job->context, worker);
    pool.working--;
    if (job->finished++ & CALLER_ASLEEP)
        word_wake(&job->finished, 1);
    return true;
}

static void *run_helper(void *unused) {
    int64_t bedtime = clock_nanoseconds() + SPIN_NANOSECONDS;
    for (;;) {
        uint32_t postings = pool.postings;
        for (int i = 0; i < pool.jobs_used; i++)
            if (try_to_help(&pool.jobs[i]))
                bedtime = clock_nanoseconds() + SPIN_NANOSECONDS;
        if (spin_for_change(&pool.postings, postings, bedtime))
            continue;
        pool.sleeping++;
        word_wait(&pool.postings, postings);
        pool.sleeping--;
        bedtime = clock_nanoseconds() + SPIN_NANOSECONDS;
    }
    return unused;
}

/* Starts threads until `wanted` of them are free to help, or the pool is full. */
static void start_helpers(int wanted) {
    int started = pool.started;
    while (started < thread_count - 1 && started - pool.working < wanted &&
           clock_nanoseconds() >= pool.retry_time) {
        if (!atomic_compare_exchange_strong(&pool.started, &started, started + 1))
            continue;
        if (!thread_start(run_helper, STACK_BYTES)) {
            pool.started--;
            pool.retry_time = clock_nanoseconds() + RETRY_NANOSECONDS;
            log_line("cannot start a thread; going on with %d", started + 1);
        }
        started = pool.started;
    }
}

static struct job *claim_job(void) {
    for (int i = 0; i < MAX_JOBS; i++) {
        if (pool.jobs[i].in_use || atomic_exchange(&pool.jobs[i].in_use, true))
            continue;
        int used = pool.jobs_used;
        while (used <= i && !atomic_compare_exchange_weak(&pool.jobs_used, &used, i + 1))
            continue;
        return &pool.jobs[i];
    }
    return NULL;
}

static void wait_for_helpers(struct job *job, uint32_t helpers) {
    for (uint32_t seen; ((seen = job->finished) & TAKEN_MASK) != helpers;) {
        if (spin_for_change(&job->finished, seen, clock_nanoseconds() + SPIN_NANOSECONDS))
            continue;
        if (atomic_compare_exchange_strong(&job->finished, &seen, seen | CALLER_ASLEEP))
            word_wait(&job->finished, seen | CALLER_ASLEEP);
    }
}

void pool_run(int threads, void (*work)(void *context, int worker), void *context) {
    int most = threads > 1 ? pool_thread_count() : 1;
    int seats = MIN(threads, most) - 1;
    struct job *job = seats > 0 ? claim_job() : NULL;
    if (!job) {
        work(context, 0);
        return;
    }
    start_helpers(seats);
    job->work = work;
    job->context = context;
    atomic_store_explicit(&job->finished, 0, memory_order_relaxed);
    atomic_store_explicit(&job->seats, (uint32_t)seats << SEAT_BITS, memory_order_release);
    pool.postings++;
    wake_helpers(seats);

    work(context, 0);

    wait_for_helpers(job, atomic_exchange(&job->seats, 0) & TAKEN_MASK);
    atomic_store_explicit(&job->in_use, false, memory_order_release);
}
