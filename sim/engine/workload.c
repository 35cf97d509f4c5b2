#include "sim/engine/workload.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/metrics/signals.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/replica_set.h"
#include "sim/engine/pods/rollout.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

#define GIB (1024.0 * 1024 * 1024)

/* A kubelet's latest sample is at most two housekeeping periods old, under any version of the spec. */
static TimeMs history_ms(const Spec *spec)
{
    TimeMs longest_ms = spec->control.housekeeping_ms;
    for (size_t i = 0; i < spec->event_count; i++) {
        if (spec->events[i].kind == TIMED_SET) {
            longest_ms = MAX(longest_ms, spec->events[i].version->control.housekeeping_ms);
        }
    }
    return time_floor(2 * longest_ms) + 2 * SECOND_MS;
}

static bool scales_on_inflight(const WorkloadSpec *spec)
{
    bool reads = spec->app.autoscaler || autoscaler_load_target(spec).signal != SIGNAL_RPS;
    for (size_t i = 0; i < spec->hpa_count; i++) {
        const AttachedHpa *hpa = &spec->hpas[i];
        for (size_t m = 0; m < hpa->spec.metric_count; m++) {
            const Signal signal = hpa->sources[m].signal;
            reads |= !hpa_metric_is_resource(&hpa->spec.metrics[m]) && signal != SIGNAL_RPS &&
                     signal != SIGNAL_SCHEDULE;
        }
    }
    return reads;
}

void workload_init(Workload *workload, World *world, size_t index)
{
    const WorkloadSpec *spec = &world->spec->workloads[index];
    *workload = (Workload){.world = world,
                           .index = index,
                           .spec = spec,
                           .random = random_stream(random_key(world->seed, spec->name, "pods")),
                           .traffic_setup = {.seed = world->seed,
                                             .workload = spec->name,
                                             .starts_at_unix_s = world->spec->starts_at_unix_s,
                                             .history_ms = history_ms(world->spec),
                                             .request_allowance = &world->request_allowance,
                                             .tables = world->spec->steady_tables,
                                             .table_requests = world->table_requests,
                                             .scales_on_inflight = scales_on_inflight(spec)},
                           .sets = g_ptr_array_new_with_free_func(g_free),
                           .pods = g_ptr_array_new(),
                           .hpa_pods = g_array_new(FALSE, FALSE, sizeof(HpaPod)),
                           .outage_until_ms = -TIME_NEVER,
                           .collectors = g_ptr_array_new(),
                           .watches = g_ptr_array_new()};
    workload->traffic = traffic_new(world->engine, &spec->app.model, &workload->traffic_setup);
    rollout_begin(workload);
}

void workload_clear(Workload *workload)
{
    autoscalers_free(workload);
    for (guint i = 0; i < workload->pods->len; i++) {
        pod_discard(workload_pod(workload, i));
    }
    g_ptr_array_unref(workload->pods);
    g_ptr_array_unref(workload->sets);
    g_ptr_array_unref(workload->collectors);
    g_ptr_array_unref(workload->watches);
    g_array_unref(workload->hpa_pods);
    traffic_free(workload->traffic);
}

void workload_populate(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    const double offered_rps = traffic_offered_rps(&spec->app.model, &workload->traffic_setup, 0);
    if (spec->app.start == START_FRESH) {
        workload->replicas = spec->replicas;
        workload->before_run = signals_steady(spec, offered_rps, 0);
        return;
    }
    workload->replicas =
        spec->app.start == START_COUNT ? spec->app.start_replicas : autoscalers_settle(workload, offered_rps);
    workload->before_run = signals_steady(spec, offered_rps, workload->replicas);
    replica_set_settle(rollout_size_only_set(workload));
    /* A quota or the nodes may have left it with fewer. */
    workload->before_run = signals_steady(spec, offered_rps, workload->stats.ready);
}

void workload_prefetch(const Workload *workload)
{
    for (guint i = 0; i < MIN(workload->pods->len, (guint)FEW_PODS); i++) {
        pod_prefetch(workload_pod(workload, i));
    }
}

void workload_advance(Workload *workload)
{
    World *world = workload->world;
    traffic_advance(workload->traffic, world->clock.now_ms);
    if (world->request_allowance < 0) {
        world_fail(world,
                   "%s: %s takes the run past its limit of %s simulated requests in flight at one time, "
                   "expected %sless load or shorter requests",
                   workload->spec->origin, workload->spec->name, format_number(LIMIT_REQUESTS_KEPT).text,
                   world->engine == TRAFFIC_REQUESTS ? "--engine flow, " : "");
    }
}

void workload_scale(Workload *workload, int32_t replicas, const Autoscaler *by, bool applied)
{
    const int32_t from = workload->replicas;
    if (replicas == from) {
        return;
    }
    workload_update_counters(workload);
    workload->replicas = replicas;
    workload->resized = true;
    rollout_notify(workload);
    world_announce(workload->world, (Event){.kind = EVENT_SCALED,
                                            .workload = workload->index,
                                            .from = from,
                                            .to = replicas,
                                            .by = by,
                                            .applied = applied});
}

double workload_sidecar_cpu_s(const Workload *workload, double served)
{
    const WorkloadSpec *spec = workload->spec;
    double per_request_s = 0;
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        per_request_s += i == spec->pod.main ? 0 : spec->app.containers[i].cpu_per_request_s;
    }
    return workload->sidecar_cpu_s + (served - workload->sidecar_served) * per_request_s;
}

double *workload_mean_memory_bytes(const Workload *workload)
{
    const size_t count = workload->spec->pod.container_count;
    double *bytes = g_new0(double, count);
    int32_t pods = 0;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        if (pod->ready && !pod->terminating && pod->template->container_count == count) {
            pods++;
            for (size_t container = 0; container < count; container++) {
                bytes[container] += pod_memory_container_now_bytes(pod, container);
            }
        }
    }
    for (size_t container = 0; container < count; container++) {
        bytes[container] = pods > 0 ? bytes[container] / pods : NAN;
    }
    return bytes;
}

void workload_reconfigure(Workload *workload)
{
    const WorkloadSpec *old = workload->spec;
    const WorkloadSpec *spec = &workload->world->spec->workloads[workload->index];
    workload_advance(workload);
    const double served = traffic_totals(workload->traffic).served;
    workload->sidecar_cpu_s = workload_sidecar_cpu_s(workload, served);
    workload->sidecar_served = served;

    workload->spec = spec;
    traffic_configure(workload->traffic, &spec->app.model);
    for (guint i = 0; i < workload->sets->len; i++) {
        ReplicaSet *set = g_ptr_array_index(workload->sets, i);
        if (set->spec->template_hash == spec->template_hash &&
            set->spec->pod.container_count == spec->pod.container_count) {
            set->spec = spec;
        }
    }
    if (workload_newest_set(workload)->spec != spec) {
        rollout_begin(workload);
    }
    for (guint i = 0; i < workload->pods->len; i++) {
        pod_reconfigure(workload_pod(workload, i));
    }
    if (spec->has_replicas && (!old->has_replicas || spec->replicas != old->replicas)) {
        workload_scale(workload, spec->replicas, NULL, true);
    }
    autoscalers_reconfigure(workload);
    rollout_notify(workload);
}

WorkloadCounters workload_counters(const Workload *workload)
{
    const PodStats *stats = &workload->stats;
    const Prices *prices = &workload->world->spec->cluster.prices;
    const double *requested = stats->placed_requests;
    const double cost_per_hour = requested[RESOURCE_CPU] / 1000 * prices->cpu_hour +
                                 requested[RESOURCE_MEMORY] / GIB * prices->gib_hour +
                                 requested[RESOURCE_GPU] * prices->gpu_hour;
    WorkloadCounters counters = workload->counters;
    const double span_s = time_to_s(workload_now_ms(workload) - counters.at_ms);
    counters.at_ms = workload_now_ms(workload);
    counters.fixed_cpu_s += span_s * stats->fixed_microcores / 1e6;
    counters.cpu_request_s += span_s * stats->running_request_milli / 1000;
    counters.pod_s += span_s * stats->placed;
    counters.ready_s += span_s * stats->ready;
    counters.replica_s += span_s * workload->replicas;
    counters.pending_s += stats->pending > 0 ? span_s : 0;
    counters.contended_s += stats->contended > 0 ? span_s : 0;
    counters.refused_s += workload->refused > 0 ? span_s : 0;
    counters.cost += span_s * cost_per_hour / time_to_s(HOUR_MS);
    return counters;
}
