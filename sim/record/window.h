/* A window that slides over a run in equal steps, with the requests that ended in it. Its memory is in
 * proportion to its steps, and a step costs the same however many there are. */
#pragma once

#include "models/traffic/traffic.h"

typedef struct Window Window;

typedef struct {
    TimeMs start_ms, end_ms;
    double served, failed;
    double unfinished_at_start;
    const Histogram *latencies; /* valid until the next step */
} WindowView;

Window *window_new(size_t steps);
void window_free(Window *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Window, window_free)

/* Adds to the step under way. */
void window_add_latencies(Window *window, const Histogram *latencies);

/* Ends that step at `now_ms`, after time 0, given the totals of that moment. Until the window has taken all
 * its steps, the view starts at time 0. */
WindowView window_step(Window *window, TimeMs now_ms, const TrafficTotals *totals);
bool window_is_full(const Window *window);
