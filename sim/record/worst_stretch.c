/* Each workload's worst five minutes, to the minute. */
#include "sim/record/recorders.h"
#include "sim/record/window.h"

enum {
    STRETCH_MINUTES = 5
};

typedef struct {
    Result *result;
    Window *windows[]; /* one for each workload */
} WorstStretches;

static void served(void *context, size_t workload, const Histogram *latencies)
{
    const WorstStretches *worst = context;
    window_add_latencies(worst->windows[workload], latencies);
}

/* By a margin, so that of stretches that differ only by rounding the first is named. */
static bool is_worse(const Stretch *stretch, const Stretch *than)
{
    const double margin = 1 + 1e-6;
    if (stretch->failed > 0 || than->failed > 0) {
        return stretch->failed > than->failed * margin;
    }
    return stretch->p95_s > than->p95_s * margin || isnan(than->p95_s);
}

static void consider(WorkloadResult *workload, const WindowView *view)
{
    const Stretch stretch = {
        .start_s = time_to_s(view->start_ms),
        .end_s = time_to_s(view->end_ms),
        .requests = view->served + view->failed,
        .failed = view->failed,
        .p95_s = view->served == 0 ? NAN : histogram_quantile_s(view->latencies, 0.95),
    };
    if (stretch.requests > 0 && (!workload->has_worst || is_worse(&stretch, &workload->worst))) {
        workload->has_worst = true;
        workload->worst = stretch;
    }
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    const WorstStretches *worst = context;
    Result *result = worst->result;
    for (size_t i = 0; i < result->workload_count && now_ms > 0; i++) {
        const WorkloadView workload = world_workload(world, i);
        const WindowView view = window_step(worst->windows[i], now_ms, &workload.traffic);
        if (window_is_full(worst->windows[i]) || now_ms == result->spec->duration_ms) {
            consider(&result->workloads[i], &view);
        }
    }
}

static void worst_stretches_free(void *context)
{
    WorstStretches *worst = context;
    for (size_t i = 0; i < worst->result->workload_count; i++) {
        window_free(worst->windows[i]);
    }
    g_free(worst);
}

Recorder worst_stretch_recorder(Result *result)
{
    WorstStretches *worst = g_malloc(sizeof(WorstStretches) + result->workload_count * sizeof(Window *));
    worst->result = result;
    for (size_t i = 0; i < result->workload_count; i++) {
        worst->windows[i] = window_new(STRETCH_MINUTES);
    }
    return (Recorder){.observer = {.context = worst, .tick_ms = MINUTE_MS, .tick = tick, .served = served},
                      .release = worst_stretches_free};
}
