#include "sim/engine/pods/pod.h"

#include "sim/engine/node.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/usage.h"

static Clock *clock_of(const Pod *pod)
{
    return &pod->workload->world->clock;
}

TimeMs pod_endpoint_delay_ms(const Pod *pod)
{
    const bool pulls = pod->app->model.kind == SERVER_QUEUE;
    return pulls ? 0 : pod->workload->world->spec->control.endpoint_delay_ms;
}

void pod_announce(const Pod *pod, Event event)
{
    event.workload = pod->workload_index;
    event.pod = pod->number;
    event.node = pod->node ? pod->node->name : NULL;
    event.listening = pod_is_listening(pod);
    event.starved_cores = usage_starved_cores(pod);
    event.outdated = pod->owner->outdated;
    if (event.kind == EVENT_POD_EVICTED) {
        event.memory = pod_memory_parts(pod, WHOLE_POD);
    }
    world_announce(pod->workload->world, event);
}

static bool wants_traffic(const Pod *pod)
{
    if (pod->finishing) {
        return false;
    }
    if (pod->app->model.kind == SERVER_QUEUE) {
        return pod_is_listening(pod) && !pod->stopping;
    }
    return pod->ready && !pod->terminating;
}

static void become_available(void *owner)
{
    Pod *pod = owner;
    pod->available = true;
    pod_update(pod);
}

static void follow_endpoints(void *owner)
{
    Pod *pod = owner;
    pod->routed = wants_traffic(pod);
    pod_update(pod);
}

static void update_readiness(Pod *pod)
{
    const bool seems_up = pod->unreachable ? pod->ready : pod_is_running(pod);
    const bool ready = seems_up && pod->probed_ready && pod->sidecars_ready;
    if (ready == pod->ready) {
        return;
    }
    Clock *clock = clock_of(pod);
    const TimeMs min_ready_ms = pod->workload->spec->min_ready_ms;
    pod->ready = ready;
    pod->ready_changed_ms = clock->now_ms;
    pod->available = ready && min_ready_ms == 0;
    clock_stop(clock, &pod->available_timer);
    if (!ready) {
        return;
    }
    if (!pod->available) {
        clock_set(clock, &pod->available_timer, clock->now_ms + min_ready_ms, PRIORITY_PODS, become_available,
                  pod);
    }
    const bool first = pod->times.ready_ms == TIME_NEVER;
    if (first) {
        pod->times.ready_ms = clock->now_ms;
    }
    pod_announce(pod, (Event){.kind = EVENT_POD_READY, .times = &pod->times, .first = first});
}

static void update_routing(Pod *pod)
{
    Clock *clock = clock_of(pod);
    const TimeMs delay_ms = pod_endpoint_delay_ms(pod);
    if (delay_ms == 0) {
        pod->routed = wants_traffic(pod);
    }
    if (pod->routed == wants_traffic(pod)) {
        clock_stop(clock, &pod->route_timer);
    } else if (!timer_is_set(&pod->route_timer)) {
        clock_set(clock, &pod->route_timer, clock->now_ms + delay_ms, PRIORITY_PODS, follow_endpoints, pod);
    }
}

static PodStats pod_stats_of(const Pod *pod)
{
    const bool active = !pod->terminating;
    const bool placed = pod->times.scheduled_ms != TIME_NEVER;
    const bool running = pod_is_running(pod);
    PodStats stats = {.existing = 1,
                      .active = active,
                      .ready = active && pod->ready,
                      .available = active && pod->available,
                      .pending = active && !placed,
                      .placed = placed,
                      .contended = running && isfinite(pod->granted_cores),
                      .fixed_microcores =
                          running ? round(usage_fixed_cores(pod, pod->startup_share) * 1e6) : 0,
                      .running_request_milli = running ? (double)usage_request_milli(pod->template) : 0};
    for (ResourceKind kind = 0; placed && kind < RESOURCE_KINDS; kind++) {
        stats.placed_requests[kind] = (double)pod->requests.of[kind];
    }
    return stats;
}

static void recount(Pod *pod, PodStats stats)
{
    Workload *workload = pod->workload;
    const PodStats *old = &pod->stats;
    const bool counts_change = stats.existing != old->existing || stats.active != old->active ||
                               stats.ready != old->ready || stats.available != old->available;
    if (counts_change && pod->owner->kind->counts_changed) {
        pod->owner->kind->counts_changed(pod->owner);
    }
    workload_update_counters(workload);
    pod_stats_add(&workload->stats, old, -1);
    pod_stats_add(&workload->stats, &stats, 1);
    pod_stats_add(&pod->owner->stats, old, -1);
    pod_stats_add(&pod->owner->stats, &stats, 1);
    pod->stats = stats;
}

static void update_status(const Pod *pod)
{
    const bool placed = pod->times.scheduled_ms != TIME_NEVER;
    const PodReady unready = placed ? POD_READY_FALSE : POD_READY_ABSENT;
    g_array_index(pod->workload->hpa_pods, HpaPod, pod->place) =
        (HpaPod){.template = pod->template,
                 .phase = pod->process == PROCESS_NOT_STARTED ? POD_PHASE_PENDING : POD_PHASE_RUNNING,
                 .ready = pod->ready ? POD_READY_TRUE : unready,
                 .deleting = pod->terminating,
                 .start_ms = placed ? time_floor(pod->times.scheduled_ms) : TIME_NEVER,
                 .ready_changed_ms = time_floor(pod->ready_changed_ms)};
}

static void update_traffic(Pod *pod)
{
    if (pod->process == PROCESS_NOT_STARTED) {
        return;
    }
    TrafficPodState state = pod->unreachable ? capacity_silent_pod() : usage_traffic_state(pod);
    state.routed &= pod->routed;
    workload_advance(pod->workload);
    if (pod->has_traffic) {
        traffic_change_pod(pod->workload->traffic, pod->traffic, &state);
    } else {
        pod->traffic = traffic_add_pod(pod->workload->traffic, &state);
        pod->has_traffic = true;
    }
}

void pod_update(Pod *pod)
{
    update_readiness(pod);
    update_routing(pod);
    recount(pod, pod_stats_of(pod));
    update_status(pod);
    update_traffic(pod);
    WORLD_NOTIFY(pod->workload->world, pod_changed, pod);
}

void pod_uncount(Pod *pod)
{
    recount(pod, (PodStats){0});
}
