/* What observers may read of a run: the second half of observer.h. */
#include "sim/engine/autoscaler.h"
#include "sim/engine/metrics/resource_metrics.h"
#include "sim/engine/metrics/signals.h"
#include "sim/engine/nodes/nodes.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/usage.h"

WorkloadView world_workload(const World *world, size_t workload)
{
    const Workload *state = &world->workloads[workload];
    const WorkloadCounters counters = workload_counters(state);
    const TrafficTotals traffic = traffic_totals(state->traffic);
    return (WorkloadView){
        .spec = state->spec,
        .replicas = state->replicas,
        .pods = state->stats.active,
        .ready = state->stats.ready,
        .pending = state->stats.pending,
        .refused = state->refused,
        .rolling = state->sets->len > 1,
        .traffic = traffic,
        .backlog = signals_backlog(&state->spec->app.model, &traffic),
        .cpu_s = traffic.cpu_s + counters.fixed_cpu_s + workload_sidecar_cpu_s(state, traffic.served),
        .cpu_request_s = counters.cpu_request_s,
        .pod_s = counters.pod_s,
        .ready_s = counters.ready_s,
        .replica_s = counters.replica_s,
        .pending_s = counters.pending_s,
        .refused_s = counters.refused_s,
        .contended_s = counters.contended_s,
        .cost = counters.cost,
    };
}

CallTotals world_call(const World *world, size_t workload, size_t entry)
{
    return traffic_call_totals(world->workloads[workload].traffic, entry);
}

DependencyView world_dependency(const World *world, size_t dependency)
{
    const Traffic *traffic = world->dependencies[dependency];
    return (DependencyView){&world->spec->dependencies[dependency], traffic_totals(traffic),
                            traffic_connections(traffic)};
}

void world_take_dependency_latencies(const World *world, size_t dependency, Histogram *latencies)
{
    traffic_take_latencies(world->dependencies[dependency], latencies);
}

NodesView world_nodes(const World *world)
{
    return nodes_view(world->nodes);
}

GPtrArray *world_ready_nodes(const World *world)
{
    return nodes_ready_names(world->nodes);
}

bool world_served_metric(const World *world, size_t workload, MetricSample *sample)
{
    const Workload *state = &world->workloads[workload];
    const AttachedHpa *hpa = workload_hpa(state->spec);
    const HpaMetric *metric = hpa && hpa->spec.metric_count > 0 ? hpa->spec.metrics : NULL;
    if (!metric || metric->source != HPA_SOURCE_RESOURCE || metric->resource > RESOURCE_MEMORY) {
        return false;
    }
    *sample = resource_metrics_mean(state, metric);
    return true;
}

static void describe_pods(const Workload *workload, Snapshot *snapshot)
{
    const ServerModel *model = &workload->spec->app.model;
    int64_t request_milli = 0;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        snapshot->memory_bytes += pod_memory_bytes(pod);
        if (pod->terminating) {
            continue;
        }
        request_milli += usage_request_milli(pod->template);
        if (pod->ready && pod_is_listening(pod)) {
            const TrafficPodState state = usage_traffic_state(pod);
            snapshot->capacity_rps += capacity_rps(model, &state);
        }
    }
    const int32_t pods = workload->stats.active;
    snapshot->cpu_request_cores = request_milli > 0 ? (double)request_milli / 1000 / pods : NAN;
    snapshot->capacity_rps = isfinite(snapshot->capacity_rps) ? snapshot->capacity_rps : NAN;
}

static double true_first_metric(const Workload *workload, const Signals *signals)
{
    if (workload->spec->hpa_count == 0) {
        return NAN;
    }
    const AttachedHpa *hpa = workload_hpa(workload->spec);
    g_autofree double *memory_bytes =
        hpa->spec.metrics[0].resource == RESOURCE_MEMORY ? pod_memory_mean_bytes(workload) : NULL;
    return signals_hpa_value(signals, workload, hpa, 0, memory_bytes);
}

Snapshot world_snapshot(const World *world, size_t workload, const WorkloadView *before, TimeMs before_ms)
{
    const Workload *state = &world->workloads[workload];
    const WorkloadView now = world_workload(world, workload);
    const AutoscalerReading last = autoscalers_reading(state);
    Snapshot snapshot = {.t = time_to_s(world->clock.now_ms),
                         .replicas = now.replicas,
                         .ready = now.ready,
                         .pending = now.pending,
                         .hpa_sees = last.sees,
                         .hpa_proposes = last.proposes,
                         .p95_s = NAN,
                         .throttled_share = NAN,
                         .backlog = now.backlog,
                         .nodes = world->spec->cluster.present ? (double)world_nodes(world).ready : NAN};
    describe_pods(state, &snapshot);

    const double span_s = time_to_s(world->clock.now_ms - before_ms);
    Signals signals = state->before_run;
    double request_cores = state->stats.running_request_milli / 1000;
    snapshot.cpu_cores = signals.cores + state->stats.fixed_microcores / 1e6;
    if (span_s > 0) {
        signals = signals_between(before, &now, span_s);
        request_cores = (now.cpu_request_s - before->cpu_request_s) / span_s;
        snapshot.cpu_cores = (now.cpu_s - before->cpu_s) / span_s;
        snapshot.failed_rps = (now.traffic.failed - before->traffic.failed) / span_s;
        const double periods = now.traffic.periods - before->traffic.periods;
        const double throttled = now.traffic.throttled_periods - before->traffic.throttled_periods;
        snapshot.throttled_share = periods > 0 ? fmin(throttled / periods, 1) : NAN;
    }
    snapshot.rps = signals.offered_rps;
    snapshot.utilization = request_cores > 0 ? snapshot.cpu_cores / request_cores : NAN;
    snapshot.hpa_true = true_first_metric(state, &signals);
    return snapshot;
}
