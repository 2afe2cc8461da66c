/* Lets the child of a fork go on using Weft. It has only the forking thread, so a lock that another
 * held would stay locked for ever, in Weft or in LLVM. A fork therefore waits for them to be free.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* For a mutex that a child may need. They nest. */
void lock_take(pthread_mutex_t *mutex);
bool lock_try(pthread_mutex_t *mutex);
void lock_release(pthread_mutex_t *mutex);

/* For a thread on which a driver works, and may start a helper, for one that holds such a mutex. */
void forks_need_not_wait_here(void);

/* A GPU's driver has threads and mappings that a child lacks, and cannot be started twice. */
void forks_note_driver(void);
extern bool drivers_are_lost;

int process_number(void);
