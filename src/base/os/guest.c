#include "base/os/guest.h"

#include "base/numbers.h"
#include "base/os/float_mode.h"
#include "base/os/forks.h"
#include "base/os/threads.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { GUEST_STACK_BYTES = 64 << 20 }; /* for a compiler */

/* As they were before the first of the visits that are under way. */
static struct {
    pthread_mutex_t lock;
    int visits;
    struct sigaction actions[NSIG];
} host = {.lock = PTHREAD_MUTEX_INITIALIZER};

void guest_visit_begin(void) {
    pthread_mutex_lock(&host.lock);
    if (host.visits++ == 0)
        for (int number = 1; number < NSIG; number++)
            sigaction(number, NULL, &host.actions[number]);
    pthread_mutex_unlock(&host.lock);
}

void guest_visit_end(void) {
    pthread_mutex_lock(&host.lock);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != host.actions[number].sa_handler)
            sigaction(number, &host.actions[number], NULL);
    }
    host.visits--;
    pthread_mutex_unlock(&host.lock);
}

/* From now on, when this thread or a descendant sets a handler, that succeeds and does nothing.
 * Where the system has no filters, the end of the visit has to do. */
static void ignore_new_handlers(void) {
    enum { ACTION = offsetof(struct seccomp_data, args[1]), LOAD = BPF_LD | BPF_W | BPF_ABS };
    struct sock_filter steps[] = {
        BPF_STMT(LOAD, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigaction, 0, 5),
        BPF_STMT(LOAD, ACTION), /* a null action only asks */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 2),
        BPF_STMT(LOAD, ACTION + 4),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO), /* with an error number of 0 */
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0)
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(steps), steps});
}

struct call {
    void (*work)(void *);
    void *context;
};

static void *call_on_own_thread(void *argument) {
    const struct call *call = argument;
    use_standard_float_mode();
    forks_need_not_wait_here();
    /* Not always, since a filter also keeps a driver from running its setuid helper. */
    if (host.actions[SIGSEGV].sa_handler != SIG_DFL)
        ignore_new_handlers();
    stack_t signal_stack; /* a sanitizer frees whichever it finds as the thread ends */
    sigaltstack(NULL, &signal_stack);
    call->work(call->context);
    sigaltstack(&signal_stack, NULL);
    return NULL;
}

void guest_call(void (*work)(void *context), void *context) {
    guest_visit_begin();
    if (!thread_run(call_on_own_thread, &(struct call){work, context}, GUEST_STACK_BYTES))
        work(context);
    guest_visit_end();
}

size_t exchange_default_stack_size(size_t bytes) {
    pthread_attr_t attributes;
    size_t before = bytes;
    if (pthread_getattr_default_np(&attributes) != 0)
        return before;
    pthread_attr_getstacksize(&attributes, &before);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    return before;
}
