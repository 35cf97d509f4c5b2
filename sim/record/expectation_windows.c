/* Finds the worst window of each check that has one. A latency is INFINITY if there were requests and none
 * was served. */
#include "sim/record/recorders.h"
#include "sim/record/window.h"

/* A window slides in this many steps, so it is never out of line with an outage by over 2.5% of its length.
 */
enum {
    FEWEST_STEPS = 20,
    MOST_STEPS = 60,
};

static const double QUANTILES[] = {[STAT_P50] = 0.5, [STAT_P95] = 0.95, [STAT_P99] = 0.99};

/* The checks of one workload that have windows of one length. */
typedef struct {
    double window_s;
    TimeMs step_ms;
    Window *window;
    GPtrArray *bounds; /* of Expectation, borrowed */
} Watch;

enum {
    WATCHES_EACH = 2 /* the top level's window, and the workload's own */
};

typedef struct {
    const Spec *spec;
    Watch watches[]; /* so many for each workload; `window` is NULL in those that are unused */
} Watches;

/* Windows are large, and a cluster may hold many workloads that nothing is sent to. */
static bool needs_watch(const Spec *spec, const Check *check)
{
    return !isnan(check->outcome.window_s) &&
           (workload_has_traffic(&spec->workloads[check->workload]) || spec->event_count > 0);
}

bool expectations_have_windows(const Result *result)
{
    for (guint i = 0; i < result->checks->len; i++) {
        if (needs_watch(result->spec, &g_array_index(result->checks, Check, i))) {
            return true;
        }
    }
    return false;
}

static double value_in_window(StatKind kind, const WindowView *view)
{
    if (kind == STAT_FAILED) {
        const double ended = view->served + view->failed;
        return ended > 0 ? view->failed / ended : NAN;
    }
    if (view->served > 0) {
        return histogram_quantile_s(view->latencies, QUANTILES[kind]);
    }
    return view->failed + view->unfinished_at_start > 0 ? INFINITY : NAN;
}

static void step(const Watch *watch, const TrafficTotals *totals, TimeMs now_ms, bool last)
{
    const WindowView view = window_step(watch->window, now_ms, totals);
    if (!window_is_full(watch->window) && !last) {
        return;
    }
    for (guint i = 0; i < watch->bounds->len; i++) {
        Expectation *bound = watch->bounds->pdata[i];
        const double value = value_in_window(bound->kind, &view);
        if (value > bound->value || (isnan(bound->value) && !isnan(value))) {
            bound->value = value;
            bound->window_start_s = time_to_s(view.start_ms);
        }
    }
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    const Watches *all = context;
    const bool last = now_ms == all->spec->duration_ms;
    for (size_t i = 0; i < all->spec->workload_count * WATCHES_EACH && now_ms > 0; i++) {
        const Watch *watch = &all->watches[i];
        if (watch->window && (last || now_ms % watch->step_ms == 0)) {
            const TrafficTotals totals = world_workload(world, i / WATCHES_EACH).traffic;
            step(watch, &totals, now_ms, last);
        }
    }
}

static void served(void *context, size_t workload, const Histogram *latencies)
{
    const Watches *all = context;
    for (size_t i = 0; i < WATCHES_EACH; i++) {
        Window *window = all->watches[workload * WATCHES_EACH + i].window;
        if (window) {
            window_add_latencies(window, latencies);
        }
    }
}

/* A step that divides the window if there is one; else the window comes out a little short, so stricter. */
static int64_t step_s_of(int64_t window_s)
{
    for (int64_t steps = FEWEST_STEPS; steps <= MOST_STEPS; steps++) {
        if (window_s % steps == 0) {
            return window_s / steps;
        }
    }
    return MAX(window_s / MOST_STEPS, 1);
}

static Watch watch_new(double window_s)
{
    const int64_t whole_s = MAX((int64_t)window_s, 1);
    const int64_t step_s = step_s_of(whole_s);
    return (Watch){window_s, step_s * SECOND_MS, window_new((size_t)(whole_s / step_s)), g_ptr_array_new()};
}

static TimeMs common_step_ms(TimeMs a_ms, TimeMs b_ms)
{
    return b_ms == 0 ? a_ms : common_step_ms(b_ms, a_ms % b_ms);
}

static void watches_free(void *context)
{
    Watches *all = context;
    for (size_t i = 0; i < all->spec->workload_count * WATCHES_EACH; i++) {
        g_clear_pointer(&all->watches[i].window, window_free);
        g_clear_pointer(&all->watches[i].bounds, g_ptr_array_unref);
    }
    g_free(all);
}

Recorder expectation_windows_recorder(Result *result)
{
    const Spec *spec = result->spec;
    Watches *all = g_malloc0(sizeof(Watches) + spec->workload_count * WATCHES_EACH * sizeof(Watch));
    all->spec = spec;
    TimeMs tick_ms = 0;
    for (guint i = 0; i < result->checks->len; i++) {
        Check *check = &g_array_index(result->checks, Check, i);
        if (!needs_watch(spec, check)) {
            continue;
        }
        Watch *watch = &all->watches[check->workload * WATCHES_EACH];
        if (watch->window && watch->window_s != check->outcome.window_s) {
            watch++;
        }
        if (!watch->window) {
            *watch = watch_new(check->outcome.window_s);
        }
        g_ptr_array_add(watch->bounds, &check->outcome);
        tick_ms = common_step_ms(tick_ms, watch->step_ms);
    }
    return (Recorder){.observer = {.context = all, .tick_ms = tick_ms, .tick = tick, .served = served},
                      .release = watches_free};
}
