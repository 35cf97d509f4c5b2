/* A row for each dependency at each sample, made as a workload's is in timeline.c. */
#include "sim/record/recorders.h"

typedef struct {
    Result *result;
    TrafficTotals before[];
} DependencyTimelines;

static double limit_or_none(int32_t limit)
{
    return limit == SERVER_UNLIMITED ? (double)NAN : limit;
}

static void take_rates(DependencySample *row, const TrafficTotals *before, const TrafficTotals *after,
                       double span_s)
{
    const double served = after->served - before->served;
    row->rps = (after->requests - before->requests) / span_s;
    row->failed_rps = (after->failed - before->failed) / span_s;
    row->latency_mean_s = served > 0 ? (after->latency_sum_s - before->latency_sum_s) / served : NAN;
    row->busy = (after->cpu_s - before->cpu_s) / span_s;
    row->utilization = row->busy / row->concurrency;
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    DependencyTimelines *timelines = context;
    const Result *result = timelines->result;
    for (size_t i = 0; i < result->spec->dependency_count; i++) {
        GArray *rows = result->dependency_timelines->pdata[i];
        const DependencyView view = world_dependency(world, i);
        if (now_ms > 0) {
            DependencySample *last = &g_array_index(rows, DependencySample, rows->len - 1);
            take_rates(last, &timelines->before[i], &view.traffic, time_to_s(now_ms) - last->t);
        }
        if (now_ms < result->spec->duration_ms) {
            const DependencySample row = {
                .t = time_to_s(now_ms),
                .waiting = view.traffic.waiting,
                .connections = (double)view.connections.open,
                .connections_wanted = (double)(view.connections.open + view.connections.lacking),
                .concurrency = limit_or_none(view.spec->concurrency),
                .max_connections = limit_or_none(view.spec->model.max_connections),
            };
            g_array_append_val(rows, row);
        }
        timelines->before[i] = view.traffic;
    }
}

Recorder dependency_timeline_recorder(Result *result)
{
    const size_t count = result->spec->dependency_count;
    DependencyTimelines *timelines = g_malloc0(sizeof(DependencyTimelines) + count * sizeof(TrafficTotals));
    timelines->result = result;
    result->dependency_timelines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(result->dependency_timelines, g_array_new(FALSE, FALSE, sizeof(DependencySample)));
    }
    return (Recorder){
        .observer = {.context = timelines, .tick_ms = time_from_s(result->sample_s), .tick = tick},
        .release = g_free};
}
