#include "base/os/guest.h"

#include <pthread.h>

/* As they were before the first of the visits that are under way. */
static struct {
    pthread_mutex_t lock;
    int visits;
    struct sigaction actions[NSIG];
} host = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct guest_visit guest_visit_begin(void) {
    pthread_mutex_lock(&host.lock);
    if (host.visits++ == 0)
        for (int number = 1; number < NSIG; number++)
            sigaction(number, NULL, &host.actions[number]);
    pthread_mutex_unlock(&host.lock);
    struct guest_visit visit = {.float_mode = use_standard_float_mode()};
    sigaltstack(NULL, &visit.signal_stack);
    return visit;
}

void guest_visit_end(struct guest_visit visit) {
    pthread_mutex_lock(&host.lock);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != host.actions[number].sa_handler)
            sigaction(number, &host.actions[number], NULL);
    }
    host.visits--;
    pthread_mutex_unlock(&host.lock);
    sigaltstack(&visit.signal_stack, NULL);
    restore_float_mode(visit.float_mode);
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
