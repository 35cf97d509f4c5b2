/* Holds a run to its `expect` tables, at the top and within each app. Until it is judged, a latency is
 * INFINITY if there were requests and none was served. */
#include "sim/record/recorders.h"
#include "sim/record/window.h"

/* A window slides in this many steps, so it is never out of line with an outage by over 2.5% of its length.
 */
enum {
    FEWEST_STEPS = 20,
    MOST_STEPS = 60,
};

static const double QUANTILES[] = {[EXPECT_P50] = 0.5, [EXPECT_P95] = 0.95, [EXPECT_P99] = 0.99};

/* The bounds of one `expect` table that has a window. */
typedef struct {
    size_t workload; /* an index, or EVERY_WORKLOAD */
    TimeMs step_ms;
    Window *window;
    Expectation *bounds;
    size_t bound_count;
} Watch;

typedef struct {
    const Spec *spec;
    Watch watches[]; /* one for each workload, then the top level's; `window` is NULL where there is none */
} Watches;

static bool is_windowed(const Expect *expect, ExpectKind kind)
{
    return expect->window_ms > 0 && expect->has[kind] && (kind <= EXPECT_P99 || kind == EXPECT_FAILED);
}

static size_t windowed_count(const Expect *expect)
{
    size_t count = 0;
    for (ExpectKind kind = 0; kind < EXPECT_KINDS; kind++) {
        count += is_windowed(expect, kind);
    }
    return count;
}

bool expectations_have_windows(const Spec *spec)
{
    size_t count = windowed_count(&spec->expect);
    for (size_t i = 0; i < spec->workload_count; i++) {
        count += windowed_count(&spec->workloads[i].expect);
    }
    return count > 0;
}

static void list_table(GArray *expectations, const Expect *expect, const char *workload)
{
    for (ExpectKind kind = 0; kind < EXPECT_KINDS; kind++) {
        if (expect->has[kind]) {
            const Expectation expectation = {
                .kind = kind,
                .workload = workload,
                .limit = expect->limit[kind],
                .value = NAN,
                .window_s = is_windowed(expect, kind) ? time_to_s(expect->window_ms) : NAN,
                .window_start_s = NAN,
            };
            g_array_append_val(expectations, expectation);
        }
    }
}

void expectations_list(Result *result)
{
    const Spec *spec = result->spec;
    list_table(result->expectations, &spec->expect, NULL);
    for (size_t i = 0; i < spec->workload_count; i++) {
        list_table(result->expectations, &spec->workloads[i].expect, spec->workloads[i].name);
    }
}

static double value_in_window(ExpectKind kind, const WindowView *view)
{
    if (kind == EXPECT_FAILED) {
        const double ended = view->served + view->failed;
        return ended < SOME_REQUESTS ? NAN : view->failed / ended;
    }
    if (view->served >= SOME_REQUESTS) {
        return histogram_quantile_s(view->latencies, QUANTILES[kind]);
    }
    /* A trickle leaves less than a request in a window, and yet is served. */
    return view->failed + view->unfinished_at_start - view->served >= SOME_REQUESTS ? INFINITY : NAN;
}

static void step(const Watch *watch, const TrafficTotals *totals, TimeMs now_ms, bool last)
{
    const WindowView view = window_step(watch->window, now_ms, totals);
    if (!window_is_full(watch->window) && !last) {
        return;
    }
    for (size_t i = 0; i < watch->bound_count; i++) {
        Expectation *bound = &watch->bounds[i];
        if (isnan(bound->window_s)) {
            continue;
        }
        const double value = value_in_window(bound->kind, &view);
        if (value > bound->value || (isnan(bound->value) && !isnan(value))) {
            bound->value = value;
            bound->window_start_s = time_to_s(view.start_ms);
        }
    }
}

static TrafficTotals watched_totals(const Watch *watch, const World *world, size_t workload_count)
{
    if (watch->workload != EVERY_WORKLOAD) {
        return world_workload(world, watch->workload).traffic;
    }
    TrafficTotals all = {0};
    for (size_t i = 0; i < workload_count; i++) {
        const TrafficTotals one = world_workload(world, i).traffic;
        all.served += one.served;
        all.failed += one.failed;
        all.unfinished += one.unfinished;
    }
    return all;
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    const Watches *all = context;
    const bool last = now_ms == all->spec->duration_ms;
    for (size_t i = 0; i <= all->spec->workload_count && now_ms > 0; i++) {
        const Watch *watch = &all->watches[i];
        if (watch->window && (last || now_ms % watch->step_ms == 0)) {
            const TrafficTotals totals = watched_totals(watch, world, all->spec->workload_count);
            step(watch, &totals, now_ms, last);
        }
    }
}

static void served(void *context, size_t workload, const Histogram *latencies)
{
    const Watches *all = context;
    Window *windows[] = {all->watches[workload].window, all->watches[all->spec->workload_count].window};
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        if (windows[i]) {
            window_add_latencies(windows[i], latencies);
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

static Watch watch_new(const Expect *expect, size_t workload, Expectation *bounds)
{
    Watch watch = {.workload = workload, .bounds = bounds, .bound_count = expect_bound_count(expect)};
    if (windowed_count(expect) > 0) {
        const int64_t window_s = MAX(expect->window_ms / SECOND_MS, 1);
        const int64_t step_s = step_s_of(window_s);
        watch.step_ms = step_s * SECOND_MS;
        watch.window = window_new((size_t)(window_s / step_s));
    }
    return watch;
}

static TimeMs common_step_ms(TimeMs a_ms, TimeMs b_ms)
{
    return b_ms == 0 ? a_ms : common_step_ms(b_ms, a_ms % b_ms);
}

static void watches_free(void *context)
{
    Watches *all = context;
    for (size_t i = 0; i <= all->spec->workload_count; i++) {
        g_clear_pointer(&all->watches[i].window, window_free);
    }
    g_free(all);
}

Recorder expectation_windows_recorder(Result *result)
{
    const Spec *spec = result->spec;
    Watches *all = g_malloc(sizeof(Watches) + (spec->workload_count + 1) * sizeof(Watch));
    all->spec = spec;
    const Watch top =
        watch_new(&spec->expect, EVERY_WORKLOAD, &g_array_index(result->expectations, Expectation, 0));
    all->watches[spec->workload_count] = top;
    Expectation *bounds = top.bounds + top.bound_count;
    TimeMs tick_ms = top.step_ms;
    for (size_t i = 0; i < spec->workload_count; i++) {
        all->watches[i] = watch_new(&spec->workloads[i].expect, i, bounds);
        bounds += all->watches[i].bound_count;
        tick_ms = common_step_ms(tick_ms, all->watches[i].step_ms);
    }
    return (Recorder){.observer = {.context = all, .tick_ms = tick_ms, .tick = tick, .served = served},
                      .release = watches_free};
}

static double value_of_run(ExpectKind kind, const WorkloadResult *of)
{
    const bool unserved = of->served < SOME_REQUESTS && of->requests - of->served >= SOME_REQUESTS;
    const double values[EXPECT_KINDS] = {
        [EXPECT_P50] = unserved ? INFINITY : of->latency.p50_s,
        [EXPECT_P95] = unserved ? INFINITY : of->latency.p95_s,
        [EXPECT_P99] = unserved ? INFINITY : of->latency.p99_s,
        [EXPECT_FAILED] = of->requests > 0 ? of->failed / of->requests : NAN,
        [EXPECT_BACKLOG] = of->backlog_max,
        [EXPECT_SCALE_EVENTS] = (double)(of->scale_ups + of->scale_downs),
        [EXPECT_COST] = of->cost,
    };
    return values[kind];
}

static WorkloadResult all_together(const Result *result)
{
    WorkloadResult all = {
        .latency = result->latency, .backlog_max = result->backlog_max, .cost = result->cost};
    for (size_t i = 0; i < result->workload_count; i++) {
        const WorkloadResult *one = &result->workloads[i];
        all.requests += one->requests;
        all.served += one->served;
        all.failed += one->failed;
        all.scale_ups += one->scale_ups;
        all.scale_downs += one->scale_downs;
    }
    return all;
}

/* Judges the bounds of one table, which start at `*next`. */
static void judge_table(Result *result, const Expect *expect, const WorkloadResult *of, size_t *next)
{
    for (size_t left = expect_bound_count(expect); left > 0; left--) {
        Expectation *bound = &g_array_index(result->expectations, Expectation, (*next)++);
        /* What breaks a bound over the whole run breaks it in some window, even if each had too few
         * requests to be judged. */
        const double whole = value_of_run(bound->kind, of);
        if (isnan(bound->value) || (whole > bound->limit && bound->value <= bound->limit)) {
            bound->value = whole;
            bound->window_s = bound->window_start_s = NAN;
        }
        /* Flow's expected failures are never quite 0; `failed = 0` means that none is likely. */
        if (bound->kind == EXPECT_FAILED && bound->limit == 0 && bound->value > 0 &&
            of->failed < SOME_REQUESTS) {
            bound->value = 0;
        }
        bound->met = !(bound->value > bound->limit);
        if (isinf(bound->value)) {
            bound->value = NAN;
        }
        result->meets = result->meets && bound->met;
    }
}

void expectations_judge(Result *result)
{
    const Spec *spec = result->spec;
    const WorkloadResult all = all_together(result);
    size_t next = 0;
    result->meets = true;
    judge_table(result, &spec->expect, &all, &next);
    for (size_t i = 0; i < spec->workload_count; i++) {
        judge_table(result, &spec->workloads[i].expect, &result->workloads[i], &next);
    }
}
