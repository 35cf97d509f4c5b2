#include "sim/cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "sim/output/formats/signals.h"
#include "sim/spec/format.h"

enum {
    BAR_CELLS = 24,
    REDRAW_US = 100000,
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
    return (ProgressBar){.progress = {show, interrupted},
                         .on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}
