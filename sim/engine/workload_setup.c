#include "sim/engine/workload_setup.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/controllers/rollout.h"
#include "sim/engine/metrics/signals.h"
#include "sim/engine/pods/pod_lifecycle.h"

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
                                             .duration_ms = world->spec->duration_ms,
                                             .neighbours = world->workload_count - 1,
                                             .scales_on_inflight = scales_on_inflight(spec)},
                           .sets = g_ptr_array_new_with_free_func(g_free),
                           .ordinals = g_ptr_array_new(),
                           .pods = g_ptr_array_new(),
                           .hpa_pods = g_array_new(FALSE, FALSE, sizeof(HpaPod)),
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
    g_ptr_array_unref(workload->ordinals);
    g_ptr_array_unref(workload->collectors);
    g_ptr_array_unref(workload->watches);
    g_array_unref(workload->hpa_pods);
    traffic_free(workload->traffic);
}

void workload_populate(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    const double offered_rps = workload_offered_rps(workload);
    if (spec->app.start == START_FRESH || spec->scaled_job) {
        workload->replicas = spec->replicas;
        workload->before_run = signals_steady(spec, offered_rps, 0);
        return;
    }
    workload->replicas =
        spec->app.start == START_COUNT ? spec->app.start_replicas : autoscalers_settle(workload, offered_rps);
    workload->before_run = signals_steady(spec, offered_rps, workload->replicas);
    rollout_settle(workload);
    /* A quota or the nodes may have left it with fewer. */
    workload->before_run = signals_steady(spec, offered_rps, workload->stats.ready);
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
    rollout_reconfigure(workload);
    for (guint i = 0; i < workload->pods->len; i++) {
        pod_reconfigure(workload_pod(workload, i));
    }
    if (spec->has_replicas && (!old->has_replicas || spec->replicas != old->replicas)) {
        workload_scale(workload, spec->replicas, NULL, true);
    }
    autoscalers_reconfigure(workload);
    rollout_notify(workload);
}
