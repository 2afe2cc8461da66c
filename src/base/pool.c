/* A caller posts its job, works, closes the job, and waits only for the helpers that have joined.
 *
 * A helper always gets the same worker number from the same caller, so the data of a repeated job
 * stays in its cache. It joins by writing to its own cache line and then looking again whether the
 * job is open, so helpers never contend. Idle ones watch a count of postings for a moment and then
 * sleep. There is no lock, so a fork can happen at any time. */
#include "base/pool.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/machine.h"
#include "base/os/threads.h"
#include "base/settings.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>

enum {
    MAX_THREADS = 1024,
    MAX_JOBS = 64, /* further callers work alone */
    STACK_BYTES = 8 << 20,
    SPIN_NANOSECONDS = 100000,
    RETRY_NANOSECONDS = 1000000000, /* after a thread could not be started */
    /* Each wake-up costs the waker microseconds, so those woken wake the rest. */
    WAKE_FAN_OUT = 4,
};

/* What a helper is doing: one of these, or FIRST_JOB plus a job's index. */
enum { IDLE, ASLEEP, FIRST_JOB, CALLER_ASLEEP = 1 << 16 };

struct helper {
    alignas(CACHE_LINE_BYTES) _Atomic uint32_t state;
};

struct job {
    /* The number of the posting above 16 bits, and of the helpers wanted below; 0 when closed. */
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t offer;
    void (*work)(void *context, int worker);
    void *context;
    /* Of all jobs, counted in the first, so that the usual offer arrives with the news of it. */
    _Atomic uint32_t all_postings;
    alignas(CACHE_LINE_BYTES) _Atomic bool in_use;
    uint64_t postings;
};

static struct {
    alignas(
        CACHE_LINE_BYTES) _Atomic int jobs_used; /* none from this index on has ever been posted */
    alignas(CACHE_LINE_BYTES) _Atomic int started;
    _Atomic int sleeping, unclaimed_helper;
    _Atomic int64_t retry_time;
    struct job jobs[MAX_JOBS];
    struct helper helpers[MAX_THREADS];
} pool;

static int thread_count;
static _Thread_local struct pool_want expected[POOL_MOST_WANTS];

static void forget_threads(void) {
    memset(&pool, 0, sizeof pool);
}

static void set_up(void) {
    int processors = processor_count();
    thread_count =
        (int)setting_number("WEFT_THREADS", 1, MAX_THREADS, MIN(processors, MAX_THREADS));
    on_fork_in_child(forget_threads);
}

int pool_thread_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return thread_count;
}

/* Jobs that run at once take their first helpers from different parts of the pool. */
static int first_helper(int job) {
    enum { GOLDEN_FRACTION = 40503 }; /* of 65,536 */
    return (job * GOLDEN_FRACTION % 65536) * (thread_count - 1) / 65536;
}

static int helper_number(int job, int worker) {
    int number = first_helper(job) + worker - 1;
    return number < thread_count - 1 ? number : number - (thread_count - 1);
}

static int worker_number(int job, int helper) {
    int rank = helper - first_helper(job);
    return 1 + (rank < 0 ? rank + thread_count - 1 : rank);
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

/* Workers form a tree, in which each wakes its children, and theirs if a child is away. */
static void wake_children(int job, int worker, int helpers) {
    int first = worker * WAKE_FAN_OUT + 1;
    for (int child = first; child < first + WAKE_FAN_OUT && child <= helpers; child++) {
        if (!pool.sleeping)
            return;
        _Atomic uint32_t *state = &pool.helpers[helper_number(job, child)].state;
        uint32_t seen = ASLEEP;
        if (atomic_compare_exchange_strong(state, &seen, IDLE))
            word_wake(state, 1);
        else if (seen != IDLE && (seen & ~(uint32_t)CALLER_ASLEEP) != FIRST_JOB + (uint32_t)job)
            wake_children(job, child, helpers);
    }
}

static void fetch(struct pool_want want) {
    uintptr_t line = (uintptr_t)want.start / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    for (; line < (uintptr_t)want.start + want.bytes; line += CACHE_LINE_BYTES) {
        if (want.writes)
            prefetch_for_writing((const void *)line);
        else
            __builtin_prefetch((const void *)line);
    }
}

void pool_fetch(unsigned place, struct pool_want want) {
    expected[place] = want;
    fetch(want);
}

/* `served` is the job's offer that this helper last took up. */
static bool try_to_help(int helper, int index, uint64_t *served) {
    struct job *job = &pool.jobs[index];
    uint64_t offer = job->offer;
    int worker = worker_number(index, helper), helpers = (uint16_t)offer;
    if (offer == *served || worker > helpers)
        return false;
    *served = offer;
    _Atomic uint32_t *state = &pool.helpers[helper].state;
    for (size_t i = 0; i < POOL_MOST_WANTS; i++)
        fetch(expected[i]);
    *state = FIRST_JOB + (uint32_t)index;
    if (job->offer == offer) {
        wake_children(index, worker, helpers);
        job->work(job->context, worker);
    }
    if (atomic_exchange(state, IDLE) & CALLER_ASLEEP)
        word_wake(state, MAX_JOBS);
    return true;
}

/* Returns whether it was woken. */
static bool sleep_until_posting(_Atomic uint32_t *state, uint32_t postings) {
    pool.sleeping++;
    *state = ASLEEP;
    if (pool.jobs[0].all_postings == postings)
        word_wait(state, ASLEEP);
    pool.sleeping--;
    return atomic_exchange(state, IDLE) != ASLEEP;
}

static void *run_helper(void *unused) {
    int helper = pool.unclaimed_helper++;
    uint64_t served[MAX_JOBS] = {0};
    int64_t bedtime = clock_nanoseconds() + SPIN_NANOSECONDS;
    for (;;) {
        uint32_t postings = pool.jobs[0].all_postings;
        for (int i = 0; i < pool.jobs_used; i++)
            if (try_to_help(helper, i, &served[i]))
                bedtime = clock_nanoseconds() + SPIN_NANOSECONDS;
        /* Postings for other helpers must not keep this one up. */
        if (clock_nanoseconds() < bedtime &&
            spin_for_change(&pool.jobs[0].all_postings, postings, bedtime))
            continue;
        if (sleep_until_posting(&pool.helpers[helper].state, postings))
            bedtime = clock_nanoseconds() + SPIN_NANOSECONDS;
    }
    return unused;
}

static void start_helpers(int wanted) {
    int started = pool.started;
    while (started < wanted && clock_nanoseconds() >= pool.retry_time) {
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

/* Returns its index, or -1. */
static int claim_job(void) {
    for (int i = 0; i < MAX_JOBS; i++) {
        if (pool.jobs[i].in_use || atomic_exchange(&pool.jobs[i].in_use, true))
            continue;
        int used = pool.jobs_used;
        while (used <= i && !atomic_compare_exchange_weak(&pool.jobs_used, &used, i + 1))
            continue;
        return i;
    }
    return -1;
}

static void wait_for_helper(_Atomic uint32_t *state, int job) {
    uint32_t working = FIRST_JOB + (uint32_t)job;
    for (uint32_t seen; ((seen = *state) & ~(uint32_t)CALLER_ASLEEP) == working;) {
        if (spin_for_change(state, seen, clock_nanoseconds() + SPIN_NANOSECONDS))
            continue;
        if (atomic_compare_exchange_strong(state, &seen, seen | CALLER_ASLEEP))
            word_wait(state, seen | CALLER_ASLEEP);
    }
}

void pool_run(int threads, void (*work)(void *context, int worker), void *context) {
    int most = threads > 1 ? pool_thread_count() : 1;
    int helpers = MIN(threads, most) - 1;
    int index = helpers > 0 ? claim_job() : -1;
    if (index < 0) {
        work(context, 0);
        return;
    }
    start_helpers(MIN(first_helper(index) + helpers, most - 1));
    struct job *job = &pool.jobs[index];
    job->work = work;
    job->context = context;
    atomic_store_explicit(&job->offer, ++job->postings << 16 | (uint64_t)helpers,
                          memory_order_release);
    pool.jobs[0].all_postings++;
    wake_children(index, 0, helpers);

    work(context, 0);

    job->offer = 0;
    /* Asked for together, the helpers' lines arrive in the time of one. */
    for (int worker = 1; worker <= helpers; worker++)
        __builtin_prefetch(&pool.helpers[helper_number(index, worker)]);
    for (int worker = 1; worker <= helpers; worker++)
        wait_for_helper(&pool.helpers[helper_number(index, worker)].state, index);
    atomic_store_explicit(&job->in_use, false, memory_order_release);
}
