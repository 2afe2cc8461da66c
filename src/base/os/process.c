#include "base/os/process.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_EXIT_CODE = 128 };

static volatile sig_atomic_t deferred_signal, running_child;

static void defer_signal(int number) {
    deferred_signal = number;
    signal(number, SIG_DFL);
    if (running_child)
        kill(running_child, number);
}

void defer_ending_signals(void) {
    static const int SIGNALS[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        if (signal(SIGNALS[i], defer_signal) == SIG_IGN)
            signal(SIGNALS[i], SIG_IGN);
}

void obey_deferred_signal(void) {
    if (deferred_signal)
        raise(deferred_signal);
}

static int start(const char *const *arguments, struct redirection redirection, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    const char *files[] = {redirection.input, redirection.output, redirection.errors};
    for (int stream = STDIN_FILENO; !error && stream <= STDERR_FILENO; stream++) {
        int flags = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
        if (files[stream])
            error = posix_spawn_file_actions_addopen(&actions, stream, files[stream], flags,
                                                     S_IRUSR | S_IWUSR);
    }
    if (!error)
        error =
            posix_spawnp(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static weft_status fail_to_run(const char *program, int error) {
    return fail(WEFT_ERROR_ARGUMENT, "cannot run %s: %s", program, strerror(error));
}

weft_status process_run(const char *const *arguments, struct redirection redirection,
                        int *exit_code) {
    if (deferred_signal) {
        *exit_code = SIGNAL_EXIT_CODE + deferred_signal;
        return WEFT_OK;
    }
    pid_t child;
    int error = start(arguments, redirection, &child);
    if (error)
        return fail_to_run(arguments[0], error);
    running_child = child;
    int status;
    bool ended = waitpid(child, &status, 0) == child;
    running_child = 0;
    if (!ended)
        return fail_to_run(arguments[0], errno);
    *exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_EXIT_CODE + WTERMSIG(status);
    return WEFT_OK;
}

weft_status process_become(const char *program, const char *const *arguments, const char *folder) {
    int file = open(program, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_to_run(program, errno);
    folder_remove(folder);
    obey_deferred_signal();
    fexecve(file, (char *const *)arguments, environ);
    int error = errno;
    close(file);
    return fail_to_run(program, error);
}
