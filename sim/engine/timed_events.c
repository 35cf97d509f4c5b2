#include "sim/engine/timed_events.h"

#include "sim/engine/controllers/rollout.h"
#include "sim/engine/dependencies.h"
#include "sim/engine/metrics/outage.h"
#include "sim/engine/nodes/node_failures.h"
#include "sim/engine/nodes/nodes.h"
#include "sim/engine/nodes/pressure.h"
#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/workload_setup.h"

static void kill_pods(Workload *workload, int32_t count)
{
    g_autoptr(GPtrArray) alive = g_ptr_array_new();
    for (guint i = 0; i < workload->pods->len; i++) {
        Pod *pod = workload_pod(workload, i);
        if (!pod->terminating && pod->times.scheduled_ms != TIME_NEVER) {
            g_ptr_array_add(alive, pod);
        }
    }
    for (; count > 0 && alive->len > 0; count--) {
        pod_kill(g_ptr_array_steal_index_fast(alive, random_below(&workload->random, alive->len)),
                 DELETED_BY_KILL_EVENT);
    }
}

static void apply_to_workload(Workload *workload, const TimedEvent *event)
{
    switch (event->kind) {
    case TIMED_SCALE:
        workload_scale(workload, event->count, NULL, false);
        break;
    case TIMED_ROLLOUT:
        rollout_begin(workload);
        break;
    case TIMED_APPLY:
        if (workload->spec->has_replicas) {
            workload_scale(workload, workload->spec->replicas, NULL, true);
        }
        break;
    case TIMED_KILL_PODS:
        kill_pods(workload, event->count);
        break;
    case TIMED_METRICS_OUTAGE:
    case TIMED_KILL_NODES:
    case TIMED_INTERRUPT_NODES:
    case TIMED_ZONE_OUTAGE:
    case TIMED_SET:
        g_assert_not_reached();
    }
}

static void switch_version(World *world, const Spec *version)
{
    for (size_t i = 0; i < world->workload_count; i++) {
        workload_update_counters(&world->workloads[i]);
    }
    world->spec = version;
    for (size_t i = 0; i < world->workload_count; i++) {
        workload_reconfigure(&world->workloads[i]);
    }
    dependencies_reconfigure(world);
    nodes_reconfigure(world->nodes);
    pressure_reconfigure(world->pressure);
}

static void apply(World *world, const TimedEvent *event)
{
    if (event->kind == TIMED_SET) {
        switch_version(world, event->version);
    } else if (event->kind == TIMED_METRICS_OUTAGE) {
        outage_begin(world, event);
    } else if (timed_kind_takes_nodes(event->kind)) {
        node_failures_apply(world->nodes, event);
    } else if (event->workload != EVERY_WORKLOAD) {
        apply_to_workload(&world->workloads[event->workload], event);
    } else {
        for (size_t i = 0; i < world->workload_count; i++) {
            apply_to_workload(&world->workloads[i], event);
        }
    }
}

static void fire(void *owner);

static void await_next(TimedEvents *events)
{
    if (events->next != events->end) {
        clock_set(&events->world->clock, &events->timer, events->next->at_ms, PRIORITY_SCENARIO, fire,
                  events);
    }
}

static void fire(void *owner)
{
    TimedEvents *events = owner;
    apply(events->world, events->next++);
    await_next(events);
}

void timed_events_start(TimedEvents *events, World *world)
{
    const Spec *spec = world->spec;
    *events = (TimedEvents){.world = world};
    if (spec->event_count > 0) {
        events->next = spec->events;
        events->end = spec->events + spec->event_count;
    }
    await_next(events);
}
