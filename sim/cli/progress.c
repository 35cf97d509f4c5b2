#include "sim/cli/progress.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sim/spec/format.h"

enum {
    BAR_CELLS = 24,
    REDRAW_US = 100000,
    STATUS_SIGNAL_BASE = 128, /* as a shell reports a program that a signal ended */
};

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};

typedef void (*SignalHandler)(int signal_number);

static SignalHandler handler_of(int signal_number)
{
    struct sigaction action;
    sigaction(signal_number, NULL, &action);
    return action.sa_handler;
}

static void set_handler(int signal_number, SignalHandler handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(signal_number, &action, NULL);
}

static void handle_stop_signals(SignalHandler handler)
{
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++) {
        if (handler_of(STOP_SIGNALS[i]) != SIG_IGN) {
            set_handler(STOP_SIGNALS[i], handler);
        }
    }
}

static void end_now(int signal_number)
{
    _exit(STATUS_SIGNAL_BASE + signal_number);
}

/* `timeout` sends SIGTERM twice, and whoever sends it follows with SIGKILL; so only Ctrl-C insists. */
static void on_further_signal(int signal_number)
{
    if (signal_number == SIGINT) {
        set_handler(SIGINT, getpid() == 1 ? end_now : SIG_DFL);
        raise(SIGINT);
    }
}

/* It needs no variable to leave word in: the change of handler shows that the signal came. */
static void on_first_signal(int signal_number)
{
    static const char NOTICE[] =
        "\nFinishing the current runs. Ctrl-C again stops at once, without a result.\n";
    const int errno_before = errno;
    set_handler(signal_number, on_further_signal);
    if (signal_number == SIGINT) {
        G_GNUC_UNUSED const ssize_t written = write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1);
    }
    errno = errno_before;
}

static bool interrupted(Progress *progress)
{
    ProgressBar *bar = (ProgressBar *)progress;
    if (g_once_init_enter(&bar->listening)) {
        handle_stop_signals(on_first_signal);
        bar->started_us = g_get_monotonic_time();
        g_once_init_leave(&bar->listening, 1);
    }
    bool came = false;
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++) {
        came |= handler_of(STOP_SIGNALS[i]) == on_further_signal;
    }
    return came;
}

static void draw(size_t done, size_t count, double spent_s)
{
    g_autoptr(GString) cells = g_string_new(NULL);
    for (size_t i = 0; i < BAR_CELLS; i++) {
        g_string_append(cells, i < done * BAR_CELLS / count ? "█" : "░");
    }
    const double left_s = ceil(spent_s / (double)done * (double)(count - done));
    fprintf(stderr, "\r%s %zu/%zu, %s left\033[K", cells->str, done, count, format_duration(left_s).text);
}

static void show(Progress *progress, size_t done, size_t count)
{
    ProgressBar *bar = (ProgressBar *)progress;
    if (!bar->on_terminal) {
        return;
    }
    const gint64 now_us = g_get_monotonic_time();
    if (done == count) {
        fputs(bar->drawn_us ? "\r\033[K" : "", stderr);
        bar->started_us = now_us;
        bar->drawn_us = 0;
    } else if (done > 0 && now_us - MAX(bar->drawn_us, bar->started_us) >= REDRAW_US) {
        draw(done, count, (double)(now_us - bar->started_us) / G_USEC_PER_SEC);
        bar->drawn_us = now_us;
    }
}

ProgressBar progress_bar_new(void)
{
    if (getpid() == 1) {
        handle_stop_signals(end_now);
    }
    return (ProgressBar){.progress = {show, interrupted},
                         .on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}
