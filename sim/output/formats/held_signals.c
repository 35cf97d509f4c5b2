#include "sim/output/formats/held_signals.h"

#include <stddef.h>

static const int SIGNALS[HELD_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};

/* It needs no variable to leave word in: that the signal is now ignored shows that it came. */
static void on_signal(int signal_number)
{
    signal(signal_number, SIG_IGN);
}

HeldSignals signals_hold(void)
{
    HeldSignals held;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < HELD_SIGNAL_COUNT; i++) {
        sigaction(SIGNALS[i], &action, &held.before[i]);
    }
    return held;
}

void signals_release(const HeldSignals *held)
{
    for (size_t i = 0; i < HELD_SIGNAL_COUNT; i++) {
        struct sigaction meanwhile;
        sigaction(SIGNALS[i], &held->before[i], &meanwhile);
        if (meanwhile.sa_handler == SIG_IGN) {
            raise(SIGNALS[i]);
        }
    }
}
