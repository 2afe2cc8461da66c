/* Slow work that nobody waits for, done in order on one thread. A process that exits drops the
 * chores that have not begun, and lets the running one finish. One that forks first waits for all.
 */
#pragma once

/* Belongs to the caller, and lasts until it has run or is withdrawn. */
struct chore {
    void (*run)(void *context);
    void *context;
    struct chore *next;
};

void background_add(struct chore *chore);

/* Returns once the chore, which need not have been added, is neither queued nor running. */
void background_withdraw(struct chore *chore);

/* Returns once nothing is queued or running. */
void background_finish(void);
