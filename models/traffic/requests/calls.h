/* What requests do between their CPU and their I/O: they make their calls, wait for them, and try again. */
#pragma once

#include "models/traffic/requests/network.h"

/* Takes up all that the servers have posted, and all that follows from that at once. */
void calls_take_mail(Network *network, double now_s);

static inline double calls_next_timer_s(const Network *network)
{
    const double pause_s = heap_first_due(&network->pauses), deadline_s = heap_first_due(&network->deadlines);
    return MIN(pause_s, deadline_s);
}

/* Ends that pause, or lets the callers go whose time is up. */
void calls_run_timer(Network *network, double now_s);

/* Call after a change of the timeouts, or of the clock while no call is open. */
void calls_reset_deadlines(Network *network);
