/* Launches a kernel on all threads, before and after a fork. */
#include "squares.h"

#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    print_squares("parent");
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        print_squares("child");
        return 0;
    }
    int status;
    return waitpid(child, &status, 0) != child || status != 0;
}
