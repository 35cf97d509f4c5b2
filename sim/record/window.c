#include "sim/record/window.h"

#include <assert.h>

typedef struct {
    TimeMs at_ms;
    double served, failed, unfinished;
} Mark;

/* Keeps only the buckets in use, in single precision: a thousand workloads each have a window. */
typedef struct {
    Mark start;
    int first, end, room;
    float *weights;
} Step;

struct Window {
    Histogram under_way;
    Histogram sum; /* of the steps */
    Mark last;
    size_t taken, length;
    Step steps[];
};

Window *window_new(size_t steps)
{
    g_assert(steps > 0);
    Window *window = g_malloc0(sizeof(Window) + steps * sizeof(Step));
    window->length = steps;
    return window;
}

void window_free(Window *window)
{
    for (size_t i = 0; i < window->length; i++) {
        g_free(window->steps[i].weights);
    }
    g_free(window);
}

void window_add_latencies(Window *window, const Histogram *latencies)
{
    histogram_merge(&window->under_way, latencies);
}

static void forget(Histogram *sum, const Step *step)
{
    double *restrict buckets = &sum->buckets[step->first];
    const float *restrict weights = step->weights;
    const int count = step->end - step->first;
    for (int i = 0; i < count; i++) {
        buckets[i] = fabs(buckets[i] - (double)weights[i]); /* rounding may leave a trace below 0 */
    }
}

/* Several sums side by side, so that no addition waits for the one before it. */
static double total_weight(const Histogram *histogram)
{
    static_assert(HISTOGRAM_BUCKETS % 4 == 0, "the buckets are read in fours");
    double sums[4] = {0};
    for (int i = histogram->first / 4 * 4; i < histogram->end; i += 4) {
        for (int lane = 0; lane < 4; lane++) {
            sums[lane] += histogram->buckets[i + lane];
        }
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Rounds `latencies` to what the step holds, so that the sum later loses just what it gains. */
static void keep(Step *step, Histogram *latencies)
{
    step->first = latencies->first;
    step->end = latencies->end;
    if (step->end - step->first > step->room) {
        step->room = step->end - step->first;
        step->weights = g_renew(float, step->weights, (size_t)step->room);
    }
    double *restrict buckets = &latencies->buckets[step->first];
    float *restrict weights = step->weights;
    const int count = step->end - step->first;
    for (int i = 0; i < count; i++) {
        weights[i] = (float)buckets[i];
        buckets[i] = weights[i];
    }
}

WindowView window_step(Window *window, TimeMs now_ms, const TrafficTotals *totals)
{
    Histogram *sum = &window->sum;
    Step *step = &window->steps[window->taken++ % window->length];
    forget(sum, step);
    keep(step, &window->under_way);
    histogram_merge(sum, &window->under_way);
    histogram_clear(&window->under_way);
    sum->weight = total_weight(sum);

    step->start = window->last;
    window->last = (Mark){now_ms, totals->served, totals->failed, totals->unfinished};
    const Mark *start = &window->steps[window_is_full(window) ? window->taken % window->length : 0].start;
    return (WindowView){.start_ms = start->at_ms,
                        .end_ms = now_ms,
                        .served = totals->served - start->served,
                        .failed = totals->failed - start->failed,
                        .unfinished_at_start = start->unfinished,
                        .latencies = sum};
}

bool window_is_full(const Window *window)
{
    return window->taken >= window->length;
}
