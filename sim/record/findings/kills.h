/* The kills of one cause, and the back-off that followed them. */
#pragma once

#include "sim/record/findings/interval.h"

/* Zeroed: none. */
typedef struct {
    int64_t count;
    Periods periods;
    TimeMs backoff_ms, longest_backoff_ms; /* the first is a sum over pods */
} Kills;

/* Takes any event, and counts those of `cause` and the restarts after them. */
void kills_note(Kills *kills, const Event *event, EventKind cause);

/* Ends the latest finding's message with the back-off, and with the requests that dead pods cost. */
void report_kills(Report *report, const Kills *kills);
