/* Signals that come while files are being replaced. What is expected is the promise of signals.h. */
#include "sim/output/formats/signals.h"

#include <criterion/criterion.h>
#include <glib.h>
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

Test(signals, one_that_reaches_another_thread_waits_too)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        const HeldSignals held = signals_hold(HOLD_ALL);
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

Test(signals, a_search_outlasts_sigterm_and_one_ctrl_c_but_not_a_second)
{
    int alive[2];
    cr_assert_eq(pipe(alive), 0);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        close(STDERR_FILENO);
        signals_hold(HOLD_SEARCH);
        const bool early = signals_came();
        raise(SIGINT);
        raise(SIGTERM);
        const HeldSignals writing = signals_hold(HOLD_ALL);
        raise(SIGTERM);
        signals_release(&writing);
        if (!early && signals_came()) {
            G_GNUC_UNUSED const ssize_t written = write(alive[1], "!", 1);
            raise(SIGINT);
        }
        _exit(1);
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    close(alive[1]);
    cr_assert_eq(read(alive[0], (char[1]){0}, 1), 1, "it ended before the second Ctrl-C");
}
