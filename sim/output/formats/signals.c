#include "sim/output/formats/signals.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

enum {
    STOP_SIGNAL_COUNT = 2,    /* the first of SIGNALS */
    STATUS_SIGNAL_BASE = 128, /* as a shell reports a program that a signal ended */
};

static const int SIGNALS[HELD_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};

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
    if (handler_of(signal_number) != SIG_IGN) {
        sigaction(signal_number, &action, NULL);
    }
}

static void end_now(int signal_number)
{
    _exit(STATUS_SIGNAL_BASE + signal_number);
}

/* No variable records a signal: its first handler hands over to one of the next two. `timeout` sends SIGTERM
 * twice, and whoever sends it follows with SIGKILL; so only Ctrl-C insists. */
static void on_repeat(G_GNUC_UNUSED int signal_number)
{
}

static void on_second_interrupt(int signal_number)
{
    set_handler(signal_number, getpid() == 1 ? end_now : SIG_DFL);
    raise(signal_number);
}

static void on_first(int signal_number)
{
    set_handler(signal_number, on_repeat);
}

static void on_first_interrupt(int signal_number)
{
    static const char NOTICE[] =
        "\nFinishing the current runs. Ctrl-C again stops at once, without a result.\n";
    const int errno_before = errno;
    set_handler(signal_number, on_second_interrupt);
    G_GNUC_UNUSED const ssize_t written = write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1);
    errno = errno_before;
}

void signals_set_up(void)
{
    set_handler(SIGPIPE, SIG_IGN);
    set_handler(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < STOP_SIGNAL_COUNT && getpid() == 1; i++) {
        set_handler(SIGNALS[i], end_now);
    }
}

HeldSignals signals_hold(HoldKind kind)
{
    HeldSignals held;
    for (size_t i = 0; i < HELD_SIGNAL_COUNT; i++) {
        sigaction(SIGNALS[i], NULL, &held.before[i]);
        if (kind == HOLD_ALL || i < STOP_SIGNAL_COUNT) {
            set_handler(SIGNALS[i],
                        kind == HOLD_SEARCH && SIGNALS[i] == SIGINT ? on_first_interrupt : on_first);
        }
    }
    return held;
}

static bool shows_arrival(SignalHandler handler)
{
    return handler == on_repeat || handler == on_second_interrupt;
}

bool signals_came(void)
{
    return shows_arrival(handler_of(SIGINT)) || shows_arrival(handler_of(SIGTERM));
}

void signals_release(const HeldSignals *held)
{
    for (size_t i = 0; i < HELD_SIGNAL_COUNT; i++) {
        struct sigaction meanwhile;
        sigaction(SIGNALS[i], &held->before[i], &meanwhile);
        if (shows_arrival(meanwhile.sa_handler)) {
            raise(SIGNALS[i]);
        }
    }
}
