#include "sim/engine/pods/pod_lifecycle.h"

#include "sim/engine/pods/oom.h"
#include "sim/engine/pods/prober.h"
#include "sim/engine/pods/process.h"
#include "sim/engine/workload.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

/* The kubelet allows this long after SIGTERM, however much of the grace period preStop has taken. */
#define LEAST_GRACE_MS (2 * SECOND_MS)

static Clock *clock_of(const Pod *pod)
{
    return &pod->workload->world->clock;
}

Pod *pod_new(PodOwner *owner, const PodTemplate *template)
{
    Workload *workload = owner->workload;
    World *world = workload->world;
    const TimeMs created_ms = world->clock.now_ms;
    Pod *pod = g_new0(Pod, 1);
    pod->workload = workload;
    pod->workload_index = workload->index;
    pod->owner = owner;
    pod->place = workload->pods->len;
    pod->number = ++workload->pods_made;
    pod->revision = owner->revision;
    pod->uid = random_bits(&workload->random);
    pod->template = template;
    pod->app = &owner->spec->app;
    pod->requests = pod_template_requests(pod->template);
    pod->times = (PodTimes){created_ms, TIME_NEVER, TIME_NEVER, TIME_NEVER, TIME_NEVER, TIME_NEVER};
    pod->ready_changed_ms = created_ms;
    pod->granted_cores = INFINITY;
    pod->startup_share = 1;
    g_ptr_array_add(workload->pods, pod);
    g_array_set_size(workload->hpa_pods, workload->pods->len);
    admission_charge(&world->quota_used[owner->spec->namespace_index], pod->template, 1);
    if (++world->pod_count > LIMIT_PODS) {
        world_fail(world,
                   "%s: %s takes the run past the limit of %s pods at one time, expected less load or a "
                   "lower maximum",
                   owner->spec->origin, owner->spec->name, format_number(LIMIT_PODS).text);
    }
    return pod;
}

void pod_settle(Pod *pod)
{
    const TimeMs born_ms = -pod->app->pod_age_ms;
    pod->times = (PodTimes){born_ms, born_ms, born_ms, born_ms, born_ms, born_ms};
    pod->ready_changed_ms = born_ms;
    pod->probed_ready = pod->sidecars_ready = pod->ready = pod->available = pod->routed = true;
    process_settle(pod);
}

void pod_bind(Pod *pod, TimeMs pulled_ms)
{
    g_assert(!pod->terminating);
    pod->times.scheduled_ms = pod->ready_changed_ms = clock_of(pod)->now_ms;
    pod_announce(pod, (Event){.kind = EVENT_POD_SCHEDULED});
    process_prepare(pod, pulled_ms);
    pod_update(pod);
}

void pod_reconfigure(Pod *pod)
{
    pod->app = &pod->owner->spec->app;
    pod_update(pod);
    if (pod_is_running(pod)) {
        prober_resume(pod);
        oom_watch(pod);
    }
}

void pod_resize(Pod *pod, const PodTemplate *template)
{
    QuotaAmounts *used = &pod->workload->world->quota_used[pod->workload->spec->namespace_index];
    admission_charge(used, pod->template, -1);
    admission_charge(used, template, 1);
    pod->template = template;
    pod->requests = pod_template_requests(template);
    pod_update(pod);
    if (pod_is_running(pod)) {
        oom_watch(pod);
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

static void remove_pod(Pod *pod, PodPhase phase)
{
    Workload *workload = pod->workload;
    World *world = workload->world;
    process_end(pod);
    Timer *timers[] = {&pod->available_timer, &pod->route_timer, &pod->exit_timer};
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
        clock_stop(&world->clock, timers[i]);
    }
    pod_uncount(pod);
    g_array_remove_index_fast(workload->hpa_pods, pod->place);
    g_ptr_array_remove_index_fast(workload->pods, pod->place);
    if (pod->place < workload->pods->len) {
        workload_pod(workload, pod->place)->place = pod->place;
    }
    admission_charge(&world->quota_used[workload->spec->namespace_index], pod->template, -1);
    world->pod_count--;
    WORLD_NOTIFY(world, pod_ended, pod);
    if (pod->owner->kind->pod_ended) {
        pod->owner->kind->pod_ended(pod->owner, pod, phase);
    }
    pod_discard(pod);
}

/* Callers try even a dead pod until its endpoint is gone. */
static bool is_drained(const Pod *pod)
{
    workload_advance(pod->workload);
    const bool idle = !pod_is_running(pod) || traffic_pod_is_drained(pod->workload->traffic, pod->traffic);
    return idle && !pod->routed;
}

static void try_to_succeed(void *owner)
{
    Pod *pod = owner;
    Clock *clock = clock_of(pod);
    if (!pod->finishing) {
        return;
    }
    if (is_drained(pod)) {
        pod_announce(pod, (Event){.kind = EVENT_POD_SUCCEEDED});
        remove_pod(pod, POD_PHASE_SUCCEEDED);
        return;
    }
    clock_set(clock, &pod->exit_timer, time_floor(clock->now_ms) + SECOND_MS, PRIORITY_PODS, try_to_succeed,
              pod);
}

void pod_finish(Pod *pod)
{
    g_assert(pod_is_running(pod) && !pod->terminating);
    pod->finishing = true;
    pod_update(pod);
    clock_set(clock_of(pod), &pod->exit_timer, clock_of(pod)->now_ms, PRIORITY_PODS, try_to_succeed, pod);
}

/* From SIGTERM on, the main container checks once a second whether it has finished its requests. The pod
 * stays until `held_until_ms` all the same. */
static void check_exit(Pod *pod, TimeMs held_until_ms, TimerFunc again)
{
    Clock *clock = clock_of(pod);
    const bool overdue = clock->now_ms >= pod->kill_ms;
    if (pod_is_running(pod) && (!pod->stopping || overdue)) {
        pod->stopping = true;
        if (overdue || pod->app->on_sigterm == SIGTERM_EXIT) {
            process_end(pod);
        }
        pod_update(pod);
    }
    if (!is_drained(pod)) {
        const TimeMs next_ms =
            MIN(time_floor(clock->now_ms) + SECOND_MS, overdue ? TIME_NEVER : pod->kill_ms);
        clock_set(clock, &pod->exit_timer, next_ms, PRIORITY_PODS, again, pod);
    } else if (clock->now_ms < held_until_ms) {
        process_end(pod);
        pod_update(pod);
        clock_set(clock, &pod->exit_timer, held_until_ms, PRIORITY_PODS, again, pod);
    } else {
        remove_pod(pod, POD_PHASE_FAILED);
    }
}

static TimeMs main_pre_stop_ms(const PodTemplate *template)
{
    return MIN(pod_template_main(template)->pre_stop_ms, template->grace_ms);
}

static TimeMs full_grace_ms(const PodTemplate *template)
{
    return MAX(template->grace_ms, main_pre_stop_ms(template) + LEAST_GRACE_MS);
}

static void exit_without_hooks(void *owner)
{
    check_exit(owner, 0, exit_without_hooks);
}

/* A sidecar's preStop may outlast the main container. */
static void exit_after_hooks(void *owner)
{
    Pod *pod = owner;
    const TimeMs deleted_ms = pod->kill_ms - full_grace_ms(pod->template);
    check_exit(pod, deleted_ms + workload_pre_stop_ms(pod->template), exit_after_hooks);
}

static Event deletion_event(PodDeletion deletion)
{
    static const char *const TEXTS[] = {
        [DELETED_BY_SCALE_IN] = "scaled down",
        [DELETED_BY_ROLLOUT] = "replaced by a rollout",
        [DELETED_BY_JOB_FAILURE] = "its Job has failed",
        [DELETED_BY_VPA] = "evicted by the VPA",
        [DELETED_BY_PREEMPTION] = "preempted",
        [DELETED_BY_NODE_PRESSURE] = "evicted under node memory pressure",
        [DELETED_BY_KILL_EVENT] = "killed by the scenario",
        [DELETED_BY_NODE_LOSS] = "its node was lost",
        [DELETED_BY_NODE_SCALE_DOWN] = "the Cluster Autoscaler is removing its node",
        [DELETED_BY_CONSOLIDATION] = "Karpenter is removing its node",
        [DELETED_BY_NODE_EXPIRY] = "Karpenter is removing its node",
        [DELETED_BY_INTERRUPTION] = "its node has an interruption notice",
    };
    g_assert(deletion < G_N_ELEMENTS(TEXTS) && TEXTS[deletion]);
    return (Event){.kind = EVENT_POD_DELETED, .deletion = deletion, .text = TEXTS[deletion]};
}

static void terminate(Pod *pod, Event event, bool runs_hooks, TimeMs sigkill_after_ms)
{
    Clock *clock = clock_of(pod);
    if (!pod->terminating) {
        pod->terminating = true;
        WORLD_NOTIFY(pod->workload->world, pod_terminating, pod);
        event.abrupt = pod->process == PROCESS_DEAD;
        pod_announce(pod, event);
    }
    pod->sigterm_ms = clock->now_ms + (runs_hooks ? main_pre_stop_ms(pod->template) : 0);
    pod->kill_ms = clock->now_ms + sigkill_after_ms;
    prober_stop(pod);
    pod_update(pod);
    clock_set(clock, &pod->exit_timer, pod->sigterm_ms, PRIORITY_PODS,
              runs_hooks ? exit_after_hooks : exit_without_hooks, pod);
}

static void terminate_at_once(Pod *pod, Event event)
{
    process_end(pod);
    terminate(pod, event, false, pod->routed ? pod_endpoint_delay_ms(pod) : 0);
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
    terminate(pod, event, true, full_grace_ms(pod->template));
}

void pod_delete(Pod *pod, PodDeletion deletion)
{
    terminate_gracefully(pod, deletion_event(deletion));
}

void pod_delete_saying(Pod *pod, PodDeletion deletion, const char *why)
{
    Event event = deletion_event(deletion);
    event.text = why;
    terminate_gracefully(pod, event);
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
    terminate(pod, deletion_event(DELETED_BY_NODE_PRESSURE), false, LEAST_GRACE_MS);
}

void pod_kill(Pod *pod, PodDeletion deletion)
{
    terminate_at_once(pod, deletion_event(deletion));
}
