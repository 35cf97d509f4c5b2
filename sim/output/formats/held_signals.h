/* A stretch of work that no signal to stop can cut short; one that comes takes effect at its end.
 *
 * It holds for the whole process. Blocking would not: a signal then goes to another thread, such as those
 * that GLib keeps after it has run a program. One thread at a time may use it. */
#pragma once

#include <signal.h>

enum {
    HELD_SIGNAL_COUNT = 5
};

typedef struct {
    struct sigaction before[HELD_SIGNAL_COUNT];
} HeldSignals;

HeldSignals signals_hold(void);
void signals_release(const HeldSignals *held);
