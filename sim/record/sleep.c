/* Time at zero replicas, and what the way back took. A zero that was set by hand is not sleep. */
#include "sim/record/recorders.h"

typedef enum {
    PHASE_AWAKE,
    PHASE_ASLEEP,
    PHASE_WAKING, /* it has replicas again, and no pod has been ready yet */
} Phase;

typedef struct {
    const WorkloadSpec *spec; /* the version in force */
    Phase phase;
    TimeMs since_ms;        /* of the phase */
    TimeMs wanted_ms;       /* when work first came during the latest sleep, or TIME_NEVER */
    double requests_before; /* as that sleep began; NAN until its first tick */
} Sleeper;

typedef struct {
    Result *result;
    Sleeper sleepers[]; /* one for each workload */
} Sleepers;

static bool any_can_sleep(const Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (workload_can_sleep(&spec->workloads[i])) {
            return true;
        }
    }
    return false;
}

bool sleep_is_watched(const Spec *spec)
{
    bool watched = any_can_sleep(spec);
    for (size_t i = 0; i < spec->event_count && !watched; i++) {
        watched = spec->events[i].kind == TIMED_SET && any_can_sleep(spec->events[i].version);
    }
    return watched;
}

static void enter(Sleeper *sleeper, Sleep *sleep, Phase phase, TimeMs now_ms)
{
    const double length_s = time_to_s(now_ms - sleeper->since_ms);
    if (sleeper->phase == PHASE_ASLEEP) {
        sleep->asleep_s += length_s;
        sleep->longest_s = fmax(sleep->longest_s, length_s);
    } else if (sleeper->phase == PHASE_WAKING) {
        sleep->unfinished_wake_s = fmax(sleep->unfinished_wake_s, length_s);
    }
    if (phase == PHASE_ASLEEP) {
        sleep->possible = true;
        sleeper->wanted_ms = TIME_NEVER;
        sleeper->requests_before = NAN;
    }
    sleeper->phase = phase;
    sleeper->since_ms = now_ms;
}

static bool a_window_is_open(const KedaSpec *keda, int64_t unix_s)
{
    for (size_t i = 0; keda && i < keda->trigger_count; i++) {
        const KedaTrigger *trigger = &keda->triggers[i];
        if (trigger->kind == KEDA_TRIGGER_CRON && cron_window_at(&trigger->window, unix_s).open) {
            return true;
        }
    }
    return false;
}

static void note_scaling(Sleeper *sleeper, Sleep *sleep, const Happening *happening, int64_t starts_at_unix_s)
{
    const bool automatic = happening->actor != ACTOR_HAND && happening->actor != ACTOR_APPLY;
    if (happening->to == 0) {
        enter(sleeper, sleep, automatic ? PHASE_ASLEEP : PHASE_AWAKE, happening->at_ms);
    } else if (happening->from == 0) {
        const int64_t unix_s = starts_at_unix_s + happening->at_ms / SECOND_MS;
        if (sleeper->phase != PHASE_ASLEEP || a_window_is_open(sleeper->spec->keda, unix_s)) {
            sleeper->wanted_ms = TIME_NEVER;
        }
        enter(sleeper, sleep, automatic ? PHASE_WAKING : PHASE_AWAKE, happening->at_ms);
    }
}

static void note_first_pod(Sleeper *sleeper, Sleep *sleep, const PodTimes *times, TimeMs endpoint_delay_ms)
{
    const WorkloadSpec *spec = sleeper->spec;
    /* Without a probe it is Ready before it listens. A queue's pod pulls whether it is Ready or not. */
    const TimeMs listening_ms = times->listening_ms != TIME_NEVER
                                    ? times->listening_ms
                                    : times->started_ms + workload_startup_ms(&spec->app, &spec->pod);
    const TimeMs serving_ms = workload_is_queue(spec) ? listening_ms : times->ready_ms + endpoint_delay_ms;
    const TimeMs ends_ms[WAKE_STAGES] = {sleeper->since_ms, times->scheduled_ms, times->pulled_ms,
                                         listening_ms, serving_ms};
    TimeMs from_ms = MIN(sleeper->wanted_ms, sleeper->since_ms);
    WakeTimes wake = {.start_s = time_to_s(from_ms)};
    for (size_t stage = 0; stage < WAKE_STAGES; stage++) {
        const TimeMs to_ms = MAX(from_ms, ends_ms[stage]);
        wake.stage_s[stage] = time_to_s(to_ms - from_ms);
        wake.total_s += wake.stage_s[stage];
        from_ms = to_ms;
    }
    if (!sleep->has_slowest || wake.total_s > sleep->slowest.total_s) {
        sleep->has_slowest = true;
        sleep->slowest = wake;
    }
    sleeper->phase = PHASE_AWAKE;
}

static void happened(void *context, const Happening *happening)
{
    if (happening->workload == EVERY_WORKLOAD || happening->at_ms < 0) {
        return;
    }
    Sleepers *all = context;
    Sleeper *sleeper = &all->sleepers[happening->workload];
    Sleep *sleep = &all->result->workloads[happening->workload].sleep;
    if (happening->kind == HAPPENED_SCALED) {
        note_scaling(sleeper, sleep, happening, all->result->spec->starts_at_unix_s);
    } else if (happening->kind == HAPPENED_POD_READY && sleeper->phase == PHASE_WAKING) {
        note_first_pod(sleeper, sleep, happening->times, all->result->spec->control.endpoint_delay_ms);
    }
}

/* What shows at a tick came during the second before it. */
static void look_for_work(Sleeper *sleeper, const TrafficTotals *traffic, TimeMs now_ms)
{
    if (isnan(sleeper->requests_before)) {
        sleeper->requests_before = traffic->requests;
    }
    if (traffic->waiting > 0 || traffic->requests > sleeper->requests_before) {
        sleeper->wanted_ms = MIN(sleeper->wanted_ms, MAX(now_ms - SECOND_MS, sleeper->since_ms));
    }
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    Sleepers *all = context;
    for (size_t i = 0; i < all->result->workload_count; i++) {
        Sleeper *sleeper = &all->sleepers[i];
        Sleep *sleep = &all->result->workloads[i].sleep;
        const WorkloadView view = world_workload(world, i);
        sleeper->spec = view.spec;
        sleep->possible |= workload_can_sleep(view.spec);
        if (now_ms == 0 && view.replicas == 0 && sleep->possible) {
            enter(sleeper, sleep, PHASE_ASLEEP, 0);
        }
        if (sleeper->phase == PHASE_ASLEEP) {
            look_for_work(sleeper, &view.traffic, now_ms);
        }
        if (now_ms == all->result->spec->duration_ms) {
            enter(sleeper, sleep, PHASE_AWAKE, now_ms);
        }
    }
}

Recorder sleep_recorder(Result *result)
{
    Sleepers *all = g_malloc0(sizeof(Sleepers) + result->workload_count * sizeof(Sleeper));
    all->result = result;
    for (size_t i = 0; i < result->workload_count; i++) {
        all->sleepers[i].spec = &result->spec->workloads[i];
    }
    return (Recorder){.observer = {.context = all, .happened = happened, .tick_ms = SECOND_MS, .tick = tick},
                      .release = g_free};
}
