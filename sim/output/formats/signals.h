/* All that the program does about signals to stop. One that is held is noted when it comes, and takes effect
 * on release; one that the program was started to ignore stays ignored.
 *
 * Holding is for the whole process. Blocking would not be: a signal then goes to another thread, such as
 * those that GLib keeps after it has run a program. One thread at a time may hold or release. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* At the start. A closed pipe or a file past its size limit becomes an error like any other. The first
 * process of a container gets no signal that it has no handler for, so there this installs handlers that end
 * it. */
void signals_set_up(void);

typedef enum {
    HOLD_ALL,    /* for work that nothing may cut short */
    HOLD_SEARCH, /* Ctrl-C and SIGTERM, for work that asks signals_came(); a second Ctrl-C ends the program */
} HoldKind;

enum {
    HELD_SIGNAL_COUNT = 5
};

typedef struct {
    struct sigaction before[HELD_SIGNAL_COUNT];
} HeldSignals;

HeldSignals signals_hold(HoldKind kind);
bool signals_came(void);
void signals_release(const HeldSignals *held);
