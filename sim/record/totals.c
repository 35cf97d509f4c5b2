/* The figures of the whole run. The engine keeps the running sums, so most are read once, at the end. What
 * pods use is held against their requests along the way. */
#include "sim/engine/memory_view.h"
#include "sim/record/recorders.h"
#include "sim/spec/services.h"

#define GIB_BYTES 0x1p30

enum {
    USE_INTERVAL_MS = 5 * MINUTE_MS,
    BUSY_MEMORY_INTERVAL_MS = 15 * SECOND_MS, /* where requests in flight move the memory */
};

typedef struct {
    double cpu_s, cpu_request_s; /* at the start of the interval */
    double unrequested_cost;
    int32_t replicas;
    TimeMs replicas_since_ms;
} Use;

typedef struct {
    Result *result;
    Histogram *latencies; /* one for each workload */
    Use *use;             /* likewise */
    TimeMs cpu_read_ms, memory_read_ms;
} Totals;

static void follow_replicas(const Totals *totals, size_t index, int32_t replicas, TimeMs now_ms)
{
    const ScalingRange *range = &totals->result->spec->workloads[index].range;
    Use *use = &totals->use[index];
    if (range->by && range->max > range->min && use->replicas >= range->max) {
        totals->result->workloads[index].at_max_s += time_to_s(now_ms - use->replicas_since_ms);
    }
    use->replicas = replicas;
    use->replicas_since_ms = now_ms;
}

static void read_cpu(const Totals *totals, size_t index, const WorkloadView *view, TimeMs now_ms)
{
    Use *use = &totals->use[index];
    const double used_s = view->cpu_s - use->cpu_s, requested_s = view->cpu_request_s - use->cpu_request_s;
    use->unrequested_cost +=
        fmax(used_s - requested_s, 0) / time_to_s(HOUR_MS) * totals->result->spec->cluster.prices.cpu_hour;
    /* The few seconds that may be left at the end of a run are too noisy to be its peak. */
    if (used_s > 0 && (totals->cpu_read_ms == 0 || now_ms - totals->cpu_read_ms >= MINUTE_MS)) {
        double *peak = &totals->result->workloads[index].peak_utilization;
        *peak = fmax(*peak, requested_s > 0 ? used_s / requested_s : INFINITY);
    }
    use->cpu_s = view->cpu_s;
    use->cpu_request_s = view->cpu_request_s;
}

static void read_memory(const Totals *totals, size_t index, const World *world, TimeMs now_ms)
{
    const MemoryView memory = world_memory(world, index);
    const double hours = (double)(now_ms - totals->memory_read_ms) / (double)HOUR_MS;
    totals->use[index].unrequested_cost +=
        memory.unrequested_bytes / GIB_BYTES * hours * totals->result->spec->cluster.prices.gib_hour;
    double *peak = &totals->result->workloads[index].peak_memory_bytes;
    *peak = fmax(*peak, memory.most_main_bytes);
}

static void note_replicas(WorkloadResult *workload, int32_t replicas)
{
    workload->replicas_min = MIN(workload->replicas_min, replicas);
    workload->replicas_max = MAX(workload->replicas_max, replicas);
}

static void note_scaling(WorkloadResult *workload, const Event *event)
{
    note_replicas(workload, event->to);
    if (event->by != NULL) {
        workload->scale_ups += event->to > event->from;
        workload->scale_downs += event->to < event->from;
        workload->wakes += event->from == 0 && event->to > 0;
    }
}

static void on_event(void *context, const Event *event)
{
    if (event->workload == EVERY_WORKLOAD || event->at_ms < 0) {
        return;
    }
    const Totals *totals = context;
    WorkloadResult *workload = &totals->result->workloads[event->workload];
    workload->oom_kills += event->kind == EVENT_POD_OOM_KILLED;
    workload->restarts += event->kind == EVENT_POD_RESTARTED;
    workload->vpa_evictions += event->kind == EVENT_VPA_EVICTED;
    workload->vpa_resizes += event->kind == EVENT_VPA_RESIZED;
    workload->evictions += event->kind == EVENT_POD_EVICTED;
    if (event->kind == EVENT_SCALED) {
        note_scaling(workload, event);
        follow_replicas(totals, event->workload, event->to, event->at_ms);
    }
}

static void served(void *context, size_t workload, const Histogram *latencies)
{
    Totals *totals = context;
    histogram_merge(&totals->latencies[workload], latencies);
}

static Latency latency_of(const Histogram *latencies, double sum_s, double count)
{
    if (count == 0) {
        return (Latency){NAN, NAN, NAN, NAN};
    }
    return (Latency){sum_s / count, histogram_quantile_s(latencies, 0.5),
                     histogram_quantile_s(latencies, 0.95), histogram_quantile_s(latencies, 0.99)};
}

static void close_workload(WorkloadResult *workload, const WorkloadView *view, const Histogram *latencies,
                           double duration_s)
{
    const TrafficTotals *traffic = &view->traffic;
    workload->requests = traffic->requests;
    workload->served = traffic->served;
    workload->failed = traffic->failed;
    workload->interrupted = traffic->interrupted;
    workload->unfinished = traffic->unfinished;
    for (size_t kind = 0; kind < FAILURE_KINDS; kind++) {
        workload->failed_by[kind] = traffic->failed_by[kind];
    }
    workload->latency = latency_of(latencies, traffic->latency_sum_s, traffic->served);
    workload->throttled_share =
        traffic->periods > 0 ? fmin(traffic->throttled_periods / traffic->periods, 1) : NAN;
    workload->replicas_final = view->replicas;
    workload->replicas_mean = view->replica_s / duration_s;
    workload->pod_hours = view->pod_s / time_to_s(HOUR_MS);
    workload->cost = view->cost;
}

static void close_calls(WorkloadResult *workload, const Spec *spec, const World *world, size_t index)
{
    const WorkloadView view = world_workload(world, index);
    const ServerModel *model = &view.spec->app.model;
    workload->call_count = model->call_count;
    workload->calls = g_new0(CallResult, model->call_count);
    for (size_t i = 0; i < model->call_count; i++) {
        const CallTotals totals = world_call(world, index, i);
        const double waited_s = view.traffic.inflight_s;
        workload->calls[i] = (CallResult){service_name(spec, model->calls[i].callee), totals,
                                          waited_s > 0 ? fmin(totals.latency_s / waited_s, 1) : NAN};
    }
}

static DependencyResult close_dependency(const World *world, size_t index, double duration_s)
{
    const DependencyView view = world_dependency(world, index);
    const TrafficTotals *traffic = &view.traffic;
    Histogram latencies = {0};
    world_take_dependency_latencies(world, index, &latencies);
    const double busy = traffic->cpu_s / duration_s;
    const int32_t most = view.spec->concurrency;
    return (DependencyResult){.name = view.spec->name,
                              .requests = traffic->requests,
                              .served = traffic->served,
                              .failed = traffic->failed,
                              .latency = latency_of(&latencies, traffic->latency_sum_s, traffic->served),
                              .busy_mean = busy,
                              .utilization = most == SERVER_UNLIMITED ? NAN : fmin(busy / most, 1),
                              .connections = view.connections};
}

/* With a cluster it is the nodes that are paid for. */
static void charge_nodes(Result *result, const NodesView *nodes)
{
    result->nodes_max = nodes->most;
    result->nodes_final = nodes->ready;
    result->node_hours = nodes->node_s / time_to_s(HOUR_MS);
    for (size_t i = 0; i < result->workload_count; i++) {
        WorkloadResult *workload = &result->workloads[i];
        const double share =
            result->cost > 0 ? workload->cost / result->cost : 1 / (double)result->workload_count;
        workload->cost = share * nodes->cost;
    }
    result->cost = nodes->cost;
}

/* For each workload, the tries that were sent to it. */
static double *tries_by_callee(const Result *result)
{
    double *tries = g_new0(double, service_count(result->spec));
    for (size_t i = 0; i < result->workload_count; i++) {
        const CallModel *calls = result->spec->workloads[i].app.model.calls;
        for (size_t k = 0; k < result->workloads[i].call_count; k++) {
            tries[calls[k].callee] += result->workloads[i].calls[k].totals.tries;
        }
    }
    return tries;
}

/* A workload's own requests wait in the same queues as the calls to it, and so have the same latencies. */
static void add_up_front_doors(const Totals *totals, const World *world)
{
    Result *result = totals->result;
    g_autofree double *tries = tries_by_callee(result);
    Histogram latencies = {0};
    double served = 0, latency_sum_s = 0;
    for (size_t i = 0; i < result->workload_count; i++) {
        const WorkloadSpec *workload = &result->spec->workloads[i];
        const TrafficTotals traffic = world_workload(world, i).traffic;
        const double failed = traffic.failed - traffic.failed_calls;
        const bool internal = workload_is_internal(workload), is_queue = workload_is_queue(workload);
        if (traffic.requests == 0 || (internal && !is_queue)) {
            continue;
        }
        const double own = internal ? 0 : fmax(traffic.requests - tries[i], failed);
        const double share = own / traffic.requests;
        histogram_merge_share(&latencies, &totals->latencies[i], share);
        served += share * traffic.served;
        latency_sum_s += share * traffic.latency_sum_s;
        result->requests += is_queue ? traffic.requests : round(own);
        result->unfinished += is_queue ? traffic.unfinished : round(share * traffic.unfinished);
        result->failed += failed;
    }
    result->latency = latency_of(&latencies, latency_sum_s, served);
}

static void close_totals(const Totals *totals, const World *world)
{
    Result *result = totals->result;
    for (size_t i = 0; i < result->workload_count; i++) {
        const WorkloadView view = world_workload(world, i);
        close_workload(&result->workloads[i], &view, &totals->latencies[i], result->duration_s);
        const GArray *recommendations = world_recommendations(world, i);
        result->workloads[i].recommendations =
            recommendations ? g_array_copy((GArray *)recommendations) : NULL;
        close_calls(&result->workloads[i], result->spec, world, i);
        result->workloads[i].cost += result->spec->cluster.present ? 0 : totals->use[i].unrequested_cost;
        result->cost += result->workloads[i].cost;
    }
    add_up_front_doors(totals, world);
    result->failed_share = result->requests > 0 ? result->failed / result->requests : NAN;
    result->dependency_count = result->spec->dependency_count;
    result->dependencies = g_new0(DependencyResult, result->dependency_count);
    for (size_t i = 0; i < result->dependency_count; i++) {
        result->dependencies[i] = close_dependency(world, i, result->duration_s);
    }
    if (result->spec->cluster.present) {
        const NodesView nodes = world_nodes(world);
        charge_nodes(result, &nodes);
    }
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    Totals *totals = context;
    const bool last = now_ms == totals->result->spec->duration_ms;
    const bool ends_interval = last || now_ms % USE_INTERVAL_MS == 0;
    for (size_t i = 0; i < totals->result->workload_count; i++) {
        read_memory(totals, i, world, now_ms);
        if (ends_interval) {
            const WorkloadView view = world_workload(world, i);
            note_replicas(&totals->result->workloads[i], view.replicas);
            follow_replicas(totals, i, view.replicas, now_ms);
            read_cpu(totals, i, &view, now_ms);
        }
    }
    totals->memory_read_ms = now_ms;
    totals->cpu_read_ms = ends_interval ? now_ms : totals->cpu_read_ms;
    if (last) {
        close_totals(totals, world);
    }
}

static void totals_free(void *context)
{
    Totals *totals = context;
    g_free(totals->latencies);
    g_free(totals->use);
    g_free(totals);
}

static TimeMs sample_interval_ms(const Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (workload->app.containers[workload->pod.main].memory.per_request_bytes > 0) {
            return BUSY_MEMORY_INTERVAL_MS;
        }
    }
    return USE_INTERVAL_MS;
}

Recorder totals_recorder(Result *result)
{
    Totals *totals = g_new(Totals, 1);
    *totals = (Totals){.result = result,
                       .latencies = g_new0(Histogram, result->workload_count),
                       .use = g_new0(Use, result->workload_count)};
    for (size_t i = 0; i < result->workload_count; i++) {
        result->workloads[i].replicas_min = INT32_MAX;
    }
    return (Recorder){.observer = {.context = totals,
                                   .on_event = on_event,
                                   .tick_ms = sample_interval_ms(result->spec),
                                   .tick = tick,
                                   .served = served},
                      .release = totals_free};
}
