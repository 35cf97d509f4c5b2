/* Signals that come while files are being replaced. What is expected is the promise of held_signals.h. */
#include "sim/output/formats/held_signals.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

static void *signal_itself_twice(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    raise(SIGTERM);
    raise(SIGTERM);
    return unused;
}

Test(held_signals, one_that_reaches_another_thread_waits_too)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        const HeldSignals held = signals_hold();
        pthread_t thread;
        pthread_create(&thread, NULL, signal_itself_twice, NULL);
        pthread_join(thread, NULL);
        const bool told = write(ends[1], "!", 1) == 1;
        signals_release(&held);
        _exit(told);
    }
    close(ends[1]);
    char word = 0;
    int status = 0;
    cr_assert_eq(read(ends[0], &word, 1), 1, "the work was cut short");
    cr_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}
