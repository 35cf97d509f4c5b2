/* Long work as the command line shows it: a bar on standard error if that is a terminal, and a way to stop.
 *
 * Ctrl-C and SIGTERM are held (signals.h) only once work has asked about them. */
#pragma once

#include "sim/study/runner.h"

typedef struct {
    Progress progress;
    bool on_terminal;
    bool logs; /* without a terminal, it writes a line now and then */
    gsize listening;
    gint64 started_us;
    gint64 drawn_us; /* 0: there is no bar on the screen */
} ProgressBar;

/* There may be only one, since a process has one handler for a signal. */
ProgressBar progress_bar_new(bool logs);
