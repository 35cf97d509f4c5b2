#include "sim/engine/workload.h"

#include "sim/spec/format.h"
#include "sim/spec/limits.h"

#define GIB (1024.0 * 1024 * 1024)

PodOwner workload_new_owner(Workload *workload, const PodOwnerKind *kind)
{
    return (PodOwner){
        .kind = kind, .workload = workload, .spec = workload->spec, .revision = ++workload->revisions};
}

static double own_offered_rps(const Workload *workload)
{
    return traffic_offered_rps(&workload->spec->app.model, &workload->traffic_setup,
                               workload_now_ms(workload));
}

double workload_offered_rps(const Workload *workload)
{
    const AppSpec *app = &workload->spec->app;
    double rps = own_offered_rps(workload);
    for (size_t i = 0; i < app->upstream_count; i++) {
        rps +=
            app->upstream[i].visits * own_offered_rps(&workload->world->workloads[app->upstream[i].workload]);
    }
    return rps;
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
    WORLD_NOTIFY(workload->world, workload_scaled, workload);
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
