#include "sim/engine/pods/pod.h"

#include "sim/engine/nodes.h"
#include "sim/engine/nodes/pressure.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/prober.h"
#include "sim/engine/pods/process.h"
#include "sim/engine/pods/rollout.h"
#include "sim/engine/pods/usage.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

/* The kubelet allows this long after SIGTERM, however much of the grace period preStop has taken. */
#define LEAST_GRACE_MS (2 * SECOND_MS)

static Clock *clock_of(const Pod *pod)
{
    return &pod->workload->world->clock;
}

static TimeMs endpoint_delay_ms(const Pod *pod)
{
    const bool pulls = pod->app->model.kind == SERVER_QUEUE;
    return pulls ? 0 : pod->workload->world->spec->control.endpoint_delay_ms;
}

void pod_announce(const Pod *pod, Event event)
{
    event.workload = pod->workload_index;
    event.pod = pod->number;
    event.node = pod->node ? node_name(pod->node) : NULL;
    event.listening = pod_is_listening(pod);
    event.starved_cores = usage_starved_cores(pod);
    event.outdated = pod->set != workload_newest_set(pod->workload);
    if (event.kind == EVENT_POD_EVICTED) {
        event.memory = pod_memory_parts(pod, WHOLE_POD);
    }
    world_announce(pod->workload->world, event);
}

static bool wants_traffic(const Pod *pod)
{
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
    const bool ready = pod_is_running(pod) && pod->probed_ready && pod->sidecars_ready;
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
    const TimeMs delay_ms = endpoint_delay_ms(pod);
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
    if (stats.existing != old->existing || stats.active != old->active || stats.ready != old->ready ||
        stats.available != old->available) {
        rollout_notify(workload);
    }
    workload_update_counters(workload);
    pod_stats_add(&workload->stats, old, -1);
    pod_stats_add(&workload->stats, &stats, 1);
    pod_stats_add(&pod->set->stats, old, -1);
    pod_stats_add(&pod->set->stats, &stats, 1);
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
    const TrafficPodState state = usage_traffic_state(pod);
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
    pressure_notice_pod(pod->workload->world->pressure, pod);
}

static Pod *pod_new(ReplicaSet *set, const PodTemplate *template, TimeMs created_ms)
{
    Workload *workload = set->workload;
    World *world = workload->world;
    Pod *pod = g_new0(Pod, 1);
    pod->workload = workload;
    pod->workload_index = workload->index;
    pod->set = set;
    pod->place = workload->pods->len;
    pod->number = ++workload->pods_made;
    pod->revision = set->revision;
    pod->uid = random_bits(&workload->random);
    pod->template = template;
    pod->app = &set->spec->app;
    pod->requests = pod_template_requests(pod->template);
    pod->times = (PodTimes){created_ms, TIME_NEVER, TIME_NEVER, TIME_NEVER, TIME_NEVER, TIME_NEVER};
    pod->ready_changed_ms = created_ms;
    pod->granted_cores = INFINITY;
    pod->startup_share = 1;
    g_ptr_array_add(workload->pods, pod);
    g_array_set_size(workload->hpa_pods, workload->pods->len);
    admission_charge(&world->quota_used[set->spec->namespace_index], pod->template, 1);
    if (++world->pod_count > LIMIT_PODS) {
        world_fail(world,
                   "%s: %s takes the run past the limit of %s pods at one time, expected less load or a "
                   "lower maximum",
                   set->spec->origin, set->spec->name, format_number(LIMIT_PODS).text);
    }
    return pod;
}

static void enqueue(Pod *pod)
{
    pod_update(pod);
    pod_announce(pod, (Event){.kind = EVENT_POD_CREATED});
    nodes_enqueue(pod->workload->world->nodes, pod);
}

void pod_create(ReplicaSet *set, const PodTemplate *template)
{
    enqueue(pod_new(set, template, workload_now_ms(set->workload)));
}

void pod_create_settled(ReplicaSet *set)
{
    Pod *pod = pod_new(set, &set->spec->pod, 0);
    if (!nodes_seat(set->workload->world->nodes, pod)) {
        enqueue(pod);
        return;
    }
    const TimeMs born_ms = -pod->app->pod_age_ms;
    pod->times = (PodTimes){born_ms, born_ms, born_ms, born_ms, born_ms, born_ms};
    pod->ready_changed_ms = born_ms;
    pod->probed_ready = pod->sidecars_ready = pod->ready = pod->available = pod->routed = true;
    process_settle(pod);
}

void pod_bind(Pod *pod)
{
    if (pod->terminating) {
        return;
    }
    pod->times.scheduled_ms = pod->ready_changed_ms = clock_of(pod)->now_ms;
    pod_announce(pod, (Event){.kind = EVENT_POD_SCHEDULED});
    process_prepare(pod);
    pod_update(pod);
}

void pod_reconfigure(Pod *pod)
{
    pod->app = &pod->set->spec->app;
    pod_update(pod);
    if (pod_is_running(pod)) {
        prober_resume(pod);
        pod_memory_watch(pod);
    }
}

void pod_resize(Pod *pod, const PodTemplate *template)
{
    QuotaAmounts *used = &pod->workload->world->quota_used[pod->workload->spec->namespace_index];
    admission_charge(used, pod->template, -1);
    admission_charge(used, template, 1);
    nodes_resize(pod, template);
    pod->template = template;
    pod->requests = pod_template_requests(template);
    pod_update(pod);
    if (pod_is_running(pod)) {
        pod_memory_watch(pod);
    }
}

void pod_discard(Pod *pod)
{
    g_clear_pointer(&pod->startup_shares, g_array_unref);
    g_free(pod->vpa);
    g_free(pod->held);
    g_free(pod->samples.held);
    g_free(pod);
}

static void remove_pod(Pod *pod)
{
    Workload *workload = pod->workload;
    World *world = workload->world;
    process_end(pod);
    Timer *timers[] = {&pod->available_timer, &pod->route_timer, &pod->exit_timer};
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
        clock_stop(&world->clock, timers[i]);
    }
    recount(pod, (PodStats){0});
    g_array_remove_index_fast(workload->hpa_pods, pod->place);
    g_ptr_array_remove_index_fast(workload->pods, pod->place);
    if (pod->place < workload->pods->len) {
        workload_pod(workload, pod->place)->place = pod->place;
    }
    admission_charge(&world->quota_used[workload->spec->namespace_index], pod->template, -1);
    world->pod_count--;
    nodes_release(world->nodes, pod);
    pod_discard(pod);
}

/* From SIGTERM on, it looks once a second whether it has finished what it holds. Callers try even a dead pod
 * until its endpoint is gone. */
static void try_to_exit(void *owner)
{
    Pod *pod = owner;
    Clock *clock = clock_of(pod);
    const bool overdue = clock->now_ms >= pod->kill_ms;
    if (pod_is_running(pod) && (!pod->stopping || overdue)) {
        pod->stopping = true;
        if (overdue || pod->app->on_sigterm == SIGTERM_EXIT) {
            process_end(pod);
        }
        pod_update(pod);
    }
    workload_advance(pod->workload);
    const bool idle = !pod_is_running(pod) || traffic_pod_is_drained(pod->workload->traffic, pod->traffic);
    if (idle && !pod->routed) {
        remove_pod(pod);
        return;
    }
    const TimeMs next_ms = MIN(time_floor(clock->now_ms) + SECOND_MS, overdue ? TIME_NEVER : pod->kill_ms);
    clock_set(clock, &pod->exit_timer, next_ms, PRIORITY_PODS, try_to_exit, pod);
}

static TimeMs pre_stop_ms(const PodTemplate *template)
{
    return MIN(pod_template_main(template)->pre_stop_ms, template->grace_ms);
}

static Event deletion_event(PodDeletion deletion)
{
    static const char *const TEXTS[] = {
        [DELETED_BY_SCALE_IN] = "scaled down",
        [DELETED_BY_ROLLOUT] = "replaced by a rollout",
        [DELETED_BY_VPA] = "evicted by the VPA",
        [DELETED_BY_PREEMPTION] = "preempted",
        [DELETED_BY_NODE_PRESSURE] = "evicted from a full node",
        [DELETED_BY_KILL_EVENT] = "killed by the scenario",
        [DELETED_BY_NODE_LOSS] = "its node was lost",
        [DELETED_BY_NODE_SCALE_DOWN] = "the Cluster Autoscaler is removing its node",
        [DELETED_BY_CONSOLIDATION] = "Karpenter is removing its node",
        [DELETED_BY_NODE_EXPIRY] = "Karpenter is removing its node",
    };
    g_assert(deletion < G_N_ELEMENTS(TEXTS) && TEXTS[deletion]);
    return (Event){.kind = EVENT_POD_DELETED, .deletion = deletion, .text = TEXTS[deletion]};
}

static void terminate(Pod *pod, Event event, TimeMs sigterm_after_ms, TimeMs sigkill_after_ms)
{
    Clock *clock = clock_of(pod);
    if (!pod->terminating) {
        pod->terminating = true;
        nodes_notice_termination(pod);
        event.abrupt = pod->process == PROCESS_DEAD;
        pod_announce(pod, event);
    }
    pod->kill_ms = clock->now_ms + sigkill_after_ms;
    prober_stop(pod);
    pod_update(pod);
    clock_set(clock, &pod->exit_timer, clock->now_ms + sigterm_after_ms, PRIORITY_PODS, try_to_exit, pod);
}

static void terminate_at_once(Pod *pod, Event event)
{
    process_end(pod);
    terminate(pod, event, 0, pod->routed ? endpoint_delay_ms(pod) : 0);
}

static void terminate_gracefully(Pod *pod, Event event)
{
    if (pod->terminating) {
        return;
    }
    if (!pod_is_running(pod)) {
        terminate_at_once(pod, event);
        return;
    }
    const TimeMs hook_ms = pre_stop_ms(pod->template);
    terminate(pod, event, hook_ms, MAX(pod->template->grace_ms, hook_ms + LEAST_GRACE_MS));
}

void pod_delete(Pod *pod, PodDeletion deletion)
{
    terminate_gracefully(pod, deletion_event(deletion));
}

void pod_preempt(Pod *pod, const Pod *preemptor)
{
    Event event = deletion_event(DELETED_BY_PREEMPTION);
    g_autofree char *text =
        g_strdup_printf("%s by %s-%u", event.text, preemptor->workload->spec->name, preemptor->number);
    event.text = text;
    terminate_gracefully(pod, event);
}

void pod_evict(Pod *pod)
{
    terminate(pod, deletion_event(DELETED_BY_NODE_PRESSURE), 0, LEAST_GRACE_MS);
}

void pod_kill(Pod *pod, PodDeletion deletion)
{
    terminate_at_once(pod, deletion_event(deletion));
}
