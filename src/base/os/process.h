/* Running other programs, for the `weft` command. */
#pragma once

#include <weft.h>

struct redirection {
    const char *input, *output, *errors; /* files; null leaves the stream as it is */
};

/* Finds the program as a shell would, and waits for it. `arguments` ends with null. One that a
 * signal ends has the exit code 128 + its number. */
weft_status process_run(const char *const *arguments, struct redirection redirection,
                        int *exit_code);

/* From now on, a signal that asks this process to end goes to the running child instead, and no
 * more are started. That leaves time to clean up before obey_deferred_signal. A second one
 * takes effect at once. */
void defer_ending_signals(void);
void obey_deferred_signal(void);

/* Replaces this process by the program, and first removes `folder`, which may hold it. */
weft_status process_become(const char *program, const char *const *arguments, const char *folder);
