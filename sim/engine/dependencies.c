#include "sim/engine/dependencies.h"

#include "sim/engine/workload.h"
#include "sim/spec/services.h"

/* A dependency's one pod is the first of its traffic. */
static const TrafficPod SERVER = 0;

void dependencies_connect(World *world)
{
    const Spec *spec = world->spec;
    world->dependencies = g_new0(Traffic *, spec->dependency_count);
    g_autofree Traffic **all = g_new(Traffic *, service_count(spec));
    for (size_t i = 0; i < spec->workload_count; i++) {
        all[i] = world->workloads[i].traffic;
    }
    for (size_t i = 0; i < spec->dependency_count; i++) {
        TrafficSetup setup = world->workloads->traffic_setup;
        setup.workload = spec->dependencies[i].name;
        setup.scales_on_inflight = false;
        all[spec->workload_count + i] = world->dependencies[i] =
            traffic_new(world->engine, &spec->dependencies[i].model, &setup);
    }
    if (spec_has_calls(spec)) {
        traffic_connect(all, service_count(spec));
    }
    for (size_t i = 0; i < spec->dependency_count; i++) {
        const TrafficPodState server = dependency_server(&spec->dependencies[i]);
        const TrafficPod pod = traffic_add_pod(world->dependencies[i], &server);
        g_assert(pod == SERVER);
    }
}

void dependencies_start(World *world)
{
    for (size_t i = 0; i < world->spec->dependency_count; i++) {
        traffic_start(world->dependencies[i]);
    }
}

void dependencies_advance(World *world)
{
    for (size_t i = 0; i < world->spec->dependency_count; i++) {
        traffic_advance(world->dependencies[i], world->clock.now_ms);
    }
}

void dependencies_reconfigure(World *world)
{
    dependencies_advance(world);
    for (size_t i = 0; i < world->spec->dependency_count; i++) {
        const DependencySpec *dependency = &world->spec->dependencies[i];
        const TrafficPodState server = dependency_server(dependency);
        traffic_configure(world->dependencies[i], &dependency->model);
        traffic_change_pod(world->dependencies[i], SERVER, &server);
    }
}

void dependencies_clear(World *world)
{
    for (size_t i = 0; i < world->spec->dependency_count; i++) {
        traffic_free(world->dependencies[i]);
    }
    g_clear_pointer(&world->dependencies, g_free);
}
