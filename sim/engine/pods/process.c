#include "sim/engine/pods/process.h"

#include "sim/engine/pods/oom.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/prober.h"
#include "sim/engine/pods/usage.h"

static void set_timer(Pod *pod, TimeMs at_ms, TimerFunc fire)
{
    clock_set(&pod->workload->world->clock, &pod->process_timer, at_ms, PRIORITY_PODS, fire, pod);
}

static void finish_warming(void *owner)
{
    Pod *pod = owner;
    pod->process = PROCESS_SERVING;
    pod_update(pod);
}

static void serve(Pod *pod)
{
    const TimeMs warm_ms = pod->listens_ms + pod->app->warmup_ms;
    pod->process = warm_ms > workload_now_ms(pod->workload) ? PROCESS_WARMING : PROCESS_SERVING;
    if (pod->process == PROCESS_WARMING) {
        set_timer(pod, warm_ms, finish_warming);
    }
    pod_update(pod);
}

static void begin_listening(void *owner)
{
    Pod *pod = owner;
    if (oom_enforce_limits(pod)) {
        return;
    }
    pod->times.listening_ms = MIN(pod->times.listening_ms, pod->listens_ms);
    serve(pod);
    oom_watch(pod);
}

static void start(void *owner)
{
    Pod *pod = owner;
    const TimeMs now_ms = workload_now_ms(pod->workload);
    pod->process = PROCESS_STARTING;
    pod->process_start_ms = pod->leaks_since_ms = now_ms;
    pod->listens_ms = now_ms + workload_startup_ms(pod->app, pod->template);
    pod->times.started_ms = MIN(pod->times.started_ms, now_ms);
    usage_begin_startup(pod);
    WORLD_NOTIFY(pod->workload->world, process_started, pod);
    set_timer(pod, pod->listens_ms, begin_listening);
    prober_start(pod);
    pod_update(pod);
}

void process_share_startup(Pod *pod, double share, TimeMs span_ms)
{
    if (pod->process != PROCESS_STARTING || pod->app->startup_cores == 0) {
        return;
    }
    if (share < 1) {
        /* `listens_ms` is when it would listen if it got all it wants from now on. */
        const double left_ms = (double)(pod->listens_ms - workload_now_ms(pod->workload));
        pod->listens_ms += llround((1 - share) * fmin(left_ms / share, (double)span_ms));
        set_timer(pod, pod->listens_ms, begin_listening);
    }
    if (share != pod->startup_share) {
        usage_share_startup(pod, share);
        pod_update(pod);
    }
}

void process_prepare(Pod *pod, TimeMs pulled_ms)
{
    const World *world = pod->workload->world;
    pod->times.pulled_ms = pulled_ms;
    set_timer(pod, pulled_ms + world->spec->control.pod_start_ms, start);
}

void process_settle(Pod *pod)
{
    pod->process_start_ms = pod->listens_ms = pod->times.started_ms;
    /* Its leaks may have got it killed on the way. */
    pod->leaks_since_ms = -(pod->app->pod_age_ms % pod_memory_lifetime_ms(pod));
    WORLD_NOTIFY(pod->workload->world, process_started, pod);
    serve(pod);
    prober_resume(pod);
    oom_watch(pod);
}

static void stop(Pod *pod)
{
    World *world = pod->workload->world;
    clock_stop(&world->clock, &pod->process_timer);
    prober_stop(pod);
    oom_stop(pod);
    WORLD_NOTIFY(world, process_ended, pod);
    pod->samples.stored = (StoredSamples){0};
    if (pod->process != PROCESS_NOT_STARTED) {
        pod->process = PROCESS_DEAD;
    }
}

static void drop_requests(Pod *pod)
{
    if (pod->has_traffic) {
        workload_advance(pod->workload);
        traffic_remove_pod(pod->workload->traffic, pod->traffic);
        pod->has_traffic = false;
    }
}

void process_end(Pod *pod)
{
    stop(pod);
    drop_requests(pod);
}

void process_lose(Pod *pod, TimeMs noticed_ms)
{
    const ServerModel *model = &pod->app->model;
    if (!pod->terminating) {
        pod_announce(pod, (Event){.kind = EVENT_POD_UNREACHABLE,
                                  .waited_ms = noticed_ms - workload_now_ms(pod->workload)});
    }
    stop(pod);
    /* Long-lived connections go on pointing at it, so there its requests are left to hang. */
    if (model->kind == SERVER_QUEUE || model->connection_lifetime_s == 0) {
        drop_requests(pod);
    }
    pod->unreachable = true;
    pod->finishing = false;
    pod_update(pod);
}

static void forget_requests(void *pod)
{
    drop_requests(pod);
    pod_update(pod);
}

void process_notice_loss(Pod *pod)
{
    pod->probed_ready = false;
    pod_update(pod);
    /* Once their callers have given up, the requests that it swallowed are no backlog. */
    const double timeout_s = pod->app->model.timeout_s;
    if (isfinite(timeout_s)) {
        set_timer(pod,
                  workload_now_ms(pod->workload) + pod_endpoint_delay_ms(pod) + llround(timeout_s * 1000) +
                      SECOND_MS,
                  forget_requests);
    }
}

void process_recover(Pod *pod)
{
    process_end(pod);
    pod->unreachable = pod->probed_ready = false;
    if (!pod->terminating) {
        pod->restarts += pod->process == PROCESS_DEAD;
        set_timer(pod, workload_now_ms(pod->workload) + pod->workload->world->spec->control.pod_start_ms,
                  start);
    }
    pod_update(pod);
}

static void restart(void *owner)
{
    Pod *pod = owner;
    pod_announce(pod, (Event){.kind = EVENT_POD_RESTARTED,
                              .cause = pod->crash_cause,
                              .waited_ms = workload_now_ms(pod->workload) - pod->crashed_ms});
    start(pod);
}

/* Unless the pod is terminating, the kubelet restarts it after a back-off. */
static void crash(Pod *pod, const Event *kill)
{
    pod_announce(pod, *kill);
    pod->crashed_ms = workload_now_ms(pod->workload);
    pod->crash_cause = kill->kind;
    process_end(pod);
    pod->restarts++;
    pod->probed_ready = pod->finishing = false;
    if (!pod->terminating) {
        set_timer(pod, restart_backoff_next_ms(&pod->backoff, pod->crashed_ms), restart);
    }
    pod_update(pod);
}

const Hooks PROCESS_HOOKS = {.process_killed = crash};
