#include "sim/engine/lanes.h"

#include "sim/spec/services.h"

/* Scripts share their variables, so the order of their calls may matter. */
static bool calls_scripts(const WorkloadSpec *workload)
{
    bool calls = workload->app.autoscaler != NULL;
    for (size_t i = 0; i < workload->hpa_count; i++) {
        for (size_t metric = 0; metric < workload->hpas[i].spec.metric_count; metric++) {
            calls |= workload->hpas[i].sources[metric].script != NULL;
        }
    }
    return calls;
}

static bool are_independent(const World *world)
{
    const Spec *spec = world->spec;
    bool tied =
        spec->cluster.present || spec->event_count > 0 || spec->budget_count > 0 || spec_has_calls(spec);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        tied |= spec->namespaces[workload->namespace_index].quota_count > 0 || calls_scripts(workload);
    }
    for (size_t i = 0; i < world->observer_count; i++) {
        tied |= world->observers[i].needs_order;
    }
    return !tied;
}

Lanes lanes_new(World *world)
{
    const size_t count = world->spec->workload_count;
    return (Lanes){.world = world,
                   .clocks = count > 1 && are_independent(world) ? g_new0(Clock, count) : NULL};
}

void lanes_clear(Lanes *lanes)
{
    for (size_t i = 0; lanes->clocks && i < lanes->world->workload_count; i++) {
        clock_stop_all(&lanes->clocks[i]);
        clock_clear(&lanes->clocks[i]);
    }
    g_clear_pointer(&lanes->clocks, g_free);
    clock_stop_all(&lanes->world->clock);
}

void lanes_enter(Lanes *lanes, size_t workload)
{
    if (lanes->clocks) {
        lanes->shared = lanes->world->clock;
        lanes->world->clock = lanes->clocks[workload];
    }
}

void lanes_leave(Lanes *lanes, size_t workload)
{
    if (lanes->clocks) {
        lanes->clocks[workload] = lanes->world->clock;
        lanes->world->clock = lanes->shared;
    }
}
