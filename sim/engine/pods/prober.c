#include "sim/engine/pods/prober.h"

#include "sim/engine/workload.h"

/* From this release, the attempt that follows a container's start also restarts the readiness ticker. */
enum {
    TICKER_RESTARTS_FROM_MINOR = 32
};

/* How closely it is timed when an answer makes a pod ready. */
#define ANSWER_RESOLUTION_MS INT64_C(100)

static void attempt_startup(void *owner);
static void attempt_readiness(void *owner);
static void attempt_liveness(void *owner);

/* Tickers begin before the container exists, so their phase is as good as random. */
static TimeMs draw_ticker_ms(const Pod *pod, const Probe *probe, ProbeKind kind, TimeMs now_ms)
{
    if (kind == PROBE_READINESS &&
        pod->workload->world->spec->kubernetes.minor >= TICKER_RESTARTS_FROM_MINOR) {
        return now_ms;
    }
    return now_ms - time_floor((TimeMs)(random_uniform(&pod->workload->random) * (double)probe->period_ms));
}

/* Readiness is also tried at once, if its initial delay allows. */
static TimeMs first_attempt_ms(const Pod *pod, const Probe *probe, ProbeKind kind, TimeMs ticker_ms,
                               TimeMs now_ms)
{
    if (kind == PROBE_READINESS && now_ms >= time_floor(pod->process_start_ms) + probe->initial_delay_ms) {
        return now_ms;
    }
    return probe_next_attempt_ms(probe, ticker_ms, pod->process_start_ms, now_ms);
}

static void set_timer(Pod *pod, ProbeKind kind, TimeMs at_ms)
{
    const TimerFunc attempts[PROBE_KINDS] = {attempt_startup, attempt_readiness, attempt_liveness};
    clock_set(&pod->workload->world->clock, &pod->probers[kind].timer, at_ms, PRIORITY_PODS, attempts[kind],
              pod);
}

static void begin(Pod *pod, ProbeKind kind)
{
    const Probe *probe = pod_main_probe(pod, kind);
    const TimeMs now_ms = workload_now_ms(pod->workload);
    Prober *prober = &pod->probers[kind];
    prober->streak = (ProbeStreak){0};
    prober->ticker_ms = draw_ticker_ms(pod, probe, kind, now_ms);
    set_timer(pod, kind, first_attempt_ms(pod, probe, kind, prober->ticker_ms, now_ms));
}

static void try_from(Pod *pod, ProbeKind kind, TimeMs from_ms)
{
    if (kind == PROBE_READINESS) {
        from_ms = MAX(from_ms, pod->listens_ms); /* earlier attempts would change nothing */
    }
    const TimeMs ticker_ms = pod->probers[kind].ticker_ms;
    set_timer(pod, kind,
              probe_next_attempt_ms(pod_main_probe(pod, kind), ticker_ms, pod->process_start_ms, from_ms));
}

/* A tick that comes just as a probe ends is not lost. */
static void try_again(Pod *pod, ProbeKind kind)
{
    const TimeMs now_ms = workload_now_ms(pod->workload);
    try_from(pod, kind, pod->probers[kind].sent_ms < now_ms ? now_ms : now_ms + 1);
}

/* Sends a probe, or looks for the answer to the last one. False while that may still come. */
static bool attempt(Pod *pod, ProbeKind kind, ProbeVerdict *verdict)
{
    const Probe *probe = pod_main_probe(pod, kind);
    Prober *prober = &pod->probers[kind];
    bool passed = pod_is_listening(pod);
    const TimeMs now_ms = workload_now_ms(pod->workload);
    prober->sent_ms = prober->awaits_answer ? prober->sent_ms : now_ms;
    if (passed && pod_probe_queues(pod, kind)) {
        workload_advance(pod->workload);
        passed = traffic_pod_has_answered(pod->workload->traffic, pod->traffic, prober->sent_ms);
        const TimeMs timeout_ms = prober->sent_ms + probe->timeout_ms;
        if (!passed && now_ms < timeout_ms) {
            const TimeMs look_ms = now_ms + (pod->probed_ready ? SECOND_MS : ANSWER_RESOLUTION_MS);
            prober->awaits_answer = true;
            set_timer(pod, kind, MIN(look_ms, timeout_ms));
            return false;
        }
    }
    prober->awaits_answer = false;
    *verdict = probe_record(probe, &prober->streak, passed);
    return true;
}

static void watch_traffic(void *owner);

static void set_watch(Workload *workload)
{
    Clock *clock = &workload->world->clock;
    clock_set(clock, &workload->probe_timer, time_floor(clock->now_ms) + SECOND_MS, PRIORITY_PODS,
              watch_traffic, workload);
}

/* One check a second stands in for all the probes of a steady workload. */
static void watch_traffic(void *owner)
{
    Workload *workload = owner;
    workload_advance(workload);
    if (traffic_is_steady(workload->traffic)) {
        set_watch(workload);
        return;
    }
    for (guint i = 0; i < workload->pods->len; i++) {
        Pod *pod = workload_pod(workload, i);
        for (ProbeKind kind = PROBE_READINESS; kind < PROBE_KINDS; kind++) {
            if (pod->probers[kind].rests) {
                pod->probers[kind].rests = false;
                try_from(pod, kind, workload_now_ms(workload));
            }
        }
    }
}

/* For the probes that go on for as long as the pod lives. */
static void go_on(Pod *pod, ProbeKind kind, ProbeVerdict verdict)
{
    Workload *workload = pod->workload;
    if (verdict == PROBE_PASSES && !pod_probe_queues(pod, kind)) {
        return;
    }
    pod->probers[kind].rests = verdict == PROBE_PASSES && traffic_is_steady(workload->traffic);
    if (!pod->probers[kind].rests) {
        try_again(pod, kind);
    } else if (!timer_is_set(&workload->probe_timer)) {
        set_watch(workload);
    }
}

static void kill_for(Pod *pod, const char *probe_name)
{
    const Event kill = {.kind = EVENT_POD_PROBE_KILLED, .text = probe_name};
    WORLD_NOTIFY(pod->workload->world, process_killed, pod, &kill);
}

static void attempt_readiness(void *owner)
{
    Pod *pod = owner;
    ProbeVerdict verdict;
    if (!attempt(pod, PROBE_READINESS, &verdict)) {
        return;
    }
    go_on(pod, PROBE_READINESS, verdict);
    if (verdict != PROBE_UNDECIDED && pod->probed_ready != (verdict == PROBE_PASSES)) {
        pod->probed_ready = verdict == PROBE_PASSES;
        if (!pod->probed_ready) {
            pod_announce(pod, (Event){.kind = EVENT_POD_UNREADY});
        }
        pod_update(pod);
    }
}

static void attempt_liveness(void *owner)
{
    Pod *pod = owner;
    ProbeVerdict verdict;
    if (!attempt(pod, PROBE_LIVENESS, &verdict)) {
        return;
    }
    if (verdict == PROBE_FAILS) {
        kill_for(pod, "liveness");
    } else {
        go_on(pod, PROBE_LIVENESS, verdict);
    }
}

static void begin_after_startup(Pod *pod)
{
    pod->probed_ready = !pod_main_probe(pod, PROBE_READINESS)->present;
    for (ProbeKind kind = PROBE_READINESS; kind < PROBE_KINDS; kind++) {
        if (pod_main_probe(pod, kind)->present) {
            begin(pod, kind);
        }
    }
}

static void attempt_startup(void *owner)
{
    Pod *pod = owner;
    ProbeVerdict verdict;
    if (!attempt(pod, PROBE_STARTUP, &verdict)) {
        return;
    }
    switch (verdict) {
    case PROBE_PASSES:
        begin_after_startup(pod);
        pod_update(pod);
        break;
    case PROBE_FAILS:
        kill_for(pod, "startup");
        break;
    case PROBE_UNDECIDED:
        try_again(pod, PROBE_STARTUP);
        break;
    }
}

static TimeMs sidecar_ready_ms(const Pod *pod, const Container *container)
{
    TimeMs at_ms = pod->process_start_ms;
    for (ProbeKind kind = PROBE_STARTUP; kind <= PROBE_READINESS; kind++) {
        const Probe *probe = container_probe(container, kind);
        if (probe->present) {
            at_ms = first_attempt_ms(pod, probe, kind, draw_ticker_ms(pod, probe, kind, at_ms), at_ms) +
                    (probe->success_threshold - 1) * probe->period_ms;
        }
    }
    return at_ms;
}

static void sidecars_pass(void *owner)
{
    Pod *pod = owner;
    pod->sidecars_ready = true;
    pod_update(pod);
}

static void await_sidecars(Pod *pod)
{
    TimeMs ready_ms = pod->process_start_ms;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        const Container *container = &pod->template->containers[i];
        if (i != pod->template->main && container->role != CONTAINER_INIT) {
            const TimeMs own_ms = sidecar_ready_ms(pod, container);
            ready_ms = MAX(ready_ms, own_ms);
        }
    }
    pod->sidecars_ready = ready_ms == pod->process_start_ms;
    if (!pod->sidecars_ready) {
        clock_set(&pod->workload->world->clock, &pod->sidecar_timer, ready_ms, PRIORITY_PODS, sidecars_pass,
                  pod);
    }
}

void prober_start(Pod *pod)
{
    await_sidecars(pod);
    if (pod_main_probe(pod, PROBE_STARTUP)->present) {
        begin(pod, PROBE_STARTUP);
    } else {
        begin_after_startup(pod);
    }
}

void prober_resume(Pod *pod)
{
    if (pod->terminating || timer_is_set(&pod->probers[PROBE_STARTUP].timer)) {
        return;
    }
    for (ProbeKind kind = PROBE_READINESS; kind < PROBE_KINDS; kind++) {
        Prober *prober = &pod->probers[kind];
        if (pod_probe_queues(pod, kind) && !timer_is_set(&prober->timer) && !prober->rests) {
            /* Old pods did not all start in the same second. */
            const TimeMs now_ms = workload_now_ms(pod->workload);
            prober->ticker_ms = draw_ticker_ms(pod, pod_main_probe(pod, kind), PROBE_LIVENESS, now_ms);
            try_from(pod, kind, now_ms + 1);
        }
    }
}

void prober_stop(Pod *pod)
{
    Clock *clock = &pod->workload->world->clock;
    clock_stop(clock, &pod->sidecar_timer);
    for (ProbeKind kind = 0; kind < PROBE_KINDS; kind++) {
        clock_stop(clock, &pod->probers[kind].timer);
        pod->probers[kind].awaits_answer = pod->probers[kind].rests = false;
    }
}
