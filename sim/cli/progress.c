#include "sim/cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "sim/output/formats/signals.h"
#include "sim/spec/format.h"

enum {
    BAR_CELLS = 24,
    REDRAW_US = 100000,
    LOG_US = 10000000,
};

static bool interrupted(Progress *progress)
{
    ProgressBar *bar = (ProgressBar *)progress;
    if (g_once_init_enter(&bar->listening)) {
        signals_hold(HOLD_SEARCH); /* to the end, so that what is finished gets written */
        bar->started_us = g_get_monotonic_time();
        g_once_init_leave(&bar->listening, 1);
    }
    return signals_came();
}

static ShortText time_left(size_t done, size_t count, double spent_s)
{
    return format_duration(ceil(spent_s / (double)done * (double)(count - done)));
}

static void draw(size_t done, size_t count, double spent_s)
{
    g_autoptr(GString) cells = g_string_new(NULL);
    for (size_t i = 0; i < BAR_CELLS; i++) {
        g_string_append(cells, i < done * BAR_CELLS / count ? "█" : "░");
    }
    fprintf(stderr, "\r%s %zu/%zu, %s left\033[K", cells->str, done, count,
            time_left(done, count, spent_s).text);
}

static void show(Progress *progress, size_t done, size_t count)
{
    ProgressBar *bar = (ProgressBar *)progress;
    if (!bar->on_terminal && !bar->logs) {
        return;
    }
    const gint64 now_us = g_get_monotonic_time();
    const double spent_s = (double)(now_us - bar->started_us) / G_USEC_PER_SEC;
    if (done == count) {
        fputs(bar->on_terminal && bar->drawn_us ? "\r\033[K" : "", stderr);
        bar->started_us = now_us;
        bar->drawn_us = 0;
    } else if (done > 0 &&
               now_us - MAX(bar->drawn_us, bar->started_us) >= (bar->on_terminal ? REDRAW_US : LOG_US)) {
        if (bar->on_terminal) {
            draw(done, count, spent_s);
        } else {
            fprintf(stderr, "%zu of %zu done, %s left\n", done, count, time_left(done, count, spent_s).text);
        }
        bar->drawn_us = now_us;
    }
}

ProgressBar progress_bar_new(bool logs)
{
    return (ProgressBar){.progress = {show, interrupted},
                         .on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
                         .logs = logs};
}
