/* Time at zero replicas, and what the way back took. A zero that was set by hand is not sleep. */
#include "sim/record/recorders.h"

typedef enum {
    PHASE_ACTIVE,
    PHASE_AT_ZERO,
    PHASE_ACTIVATING, /* it has replicas again, and no pod has been ready yet */
} Phase;

typedef struct {
    const WorkloadSpec *spec; /* the version in force */
    Phase phase;
    TimeMs since_ms;        /* of the phase */
    TimeMs wanted_ms;       /* when work first came during the latest sleep, or TIME_NEVER */
    double requests_before; /* as that sleep began; NAN until its first tick */
} ZeroTracker;

typedef struct {
    Result *result;
    ZeroTracker trackers[]; /* one for each workload */
} ZeroTrackers;

static bool any_scales_to_zero(const Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (workload_scales_to_zero(&spec->workloads[i])) {
            return true;
        }
    }
    return false;
}

bool zero_is_watched(const Spec *spec)
{
    bool watched = any_scales_to_zero(spec);
    for (size_t i = 0; i < spec->event_count && !watched; i++) {
        watched = spec->events[i].kind == TIMED_SET && any_scales_to_zero(spec->events[i].version);
    }
    return watched;
}

static void enter(ZeroTracker *tracker, ZeroStats *zero, Phase phase, TimeMs now_ms)
{
    const double length_s = time_to_s(now_ms - tracker->since_ms);
    if (tracker->phase == PHASE_AT_ZERO) {
        zero->at_zero_s += length_s;
        zero->longest_s = fmax(zero->longest_s, length_s);
    } else if (tracker->phase == PHASE_ACTIVATING) {
        zero->unfinished_activation_s = fmax(zero->unfinished_activation_s, length_s);
    }
    if (phase == PHASE_AT_ZERO) {
        zero->possible = true;
        tracker->wanted_ms = TIME_NEVER;
        tracker->requests_before = NAN;
    }
    tracker->phase = phase;
    tracker->since_ms = now_ms;
}

static bool has_open_window(const KedaTrigger *triggers, size_t count, int64_t unix_s)
{
    for (size_t i = 0; i < count; i++) {
        if (triggers[i].kind == KEDA_TRIGGER_CRON && cron_window_at(&triggers[i].window, unix_s).open) {
            return true;
        }
    }
    return false;
}

static bool a_window_is_open(const KedaSpec *keda, int64_t unix_s)
{
    return keda && (has_open_window(keda->triggers, keda->trigger_count, unix_s) ||
                    has_open_window(keda->terms.triggers, keda->terms.count, unix_s));
}

static void note_scaling(ZeroTracker *tracker, ZeroStats *zero, const Event *event, int64_t starts_at_unix_s)
{
    const bool automatic = event->by != NULL;
    if (event->to == 0) {
        enter(tracker, zero, automatic ? PHASE_AT_ZERO : PHASE_ACTIVE, event->at_ms);
    } else if (event->from == 0) {
        const int64_t unix_s = starts_at_unix_s + event->at_ms / SECOND_MS;
        if (tracker->phase != PHASE_AT_ZERO || a_window_is_open(tracker->spec->keda, unix_s)) {
            tracker->wanted_ms = TIME_NEVER;
        }
        enter(tracker, zero, automatic ? PHASE_ACTIVATING : PHASE_ACTIVE, event->at_ms);
    }
}

static void note_first_pod(ZeroTracker *tracker, ZeroStats *zero, const PodTimes *times,
                           TimeMs endpoint_delay_ms)
{
    const WorkloadSpec *spec = tracker->spec;
    /* Without a probe it is Ready before it listens. A queue's pod pulls whether it is Ready or not. */
    const TimeMs listening_ms = times->listening_ms != TIME_NEVER
                                    ? times->listening_ms
                                    : times->started_ms + workload_startup_ms(&spec->app, &spec->pod);
    const TimeMs serving_ms = workload_is_queue(spec) ? listening_ms : times->ready_ms + endpoint_delay_ms;
    const TimeMs ends_ms[ACTIVATION_STAGE_COUNT] = {tracker->since_ms, times->scheduled_ms, times->pulled_ms,
                                                    listening_ms, serving_ms};
    TimeMs from_ms = MIN(tracker->wanted_ms, tracker->since_ms);
    ActivationTimes wake = {.start_s = time_to_s(from_ms)};
    for (size_t stage = 0; stage < ACTIVATION_STAGE_COUNT; stage++) {
        const TimeMs to_ms = MAX(from_ms, ends_ms[stage]);
        wake.stage_s[ACTIVATION_STAGES[stage]] = time_to_s(to_ms - from_ms);
        wake.total_s += time_to_s(to_ms - from_ms);
        from_ms = to_ms;
    }
    if (!zero->has_slowest || wake.total_s > zero->slowest.total_s) {
        zero->has_slowest = true;
        zero->slowest = wake;
    }
    tracker->phase = PHASE_ACTIVE;
}

static void on_event(void *context, const Event *event)
{
    if (event->workload == EVERY_WORKLOAD || event->at_ms < 0) {
        return;
    }
    ZeroTrackers *all = context;
    ZeroTracker *tracker = &all->trackers[event->workload];
    ZeroStats *zero = &all->result->workloads[event->workload].zero;
    if (event->kind == EVENT_SCALED) {
        note_scaling(tracker, zero, event, all->result->spec->starts_at_unix_s);
    } else if (event->kind == EVENT_POD_READY && tracker->phase == PHASE_ACTIVATING) {
        note_first_pod(tracker, zero, event->times, all->result->spec->control.endpoint_delay_ms);
    }
}

/* What shows at a tick came during the second before it. */
static void look_for_work(ZeroTracker *tracker, const TrafficTotals *traffic, TimeMs now_ms)
{
    if (isnan(tracker->requests_before)) {
        tracker->requests_before = traffic->requests;
    }
    if (traffic->waiting > 0 || traffic->requests > tracker->requests_before) {
        tracker->wanted_ms = MIN(tracker->wanted_ms, MAX(now_ms - SECOND_MS, tracker->since_ms));
    }
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    ZeroTrackers *all = context;
    for (size_t i = 0; i < all->result->workload_count; i++) {
        ZeroTracker *tracker = &all->trackers[i];
        ZeroStats *zero = &all->result->workloads[i].zero;
        const WorkloadView view = world_workload(world, i);
        tracker->spec = view.spec;
        zero->possible |= workload_scales_to_zero(view.spec);
        if (now_ms == 0 && view.replicas == 0 && zero->possible) {
            enter(tracker, zero, PHASE_AT_ZERO, 0);
        }
        if (tracker->phase == PHASE_AT_ZERO) {
            look_for_work(tracker, &view.traffic, now_ms);
        }
        if (now_ms == all->result->spec->duration_ms) {
            enter(tracker, zero, PHASE_ACTIVE, now_ms);
        }
    }
}

Recorder zero_recorder(Result *result)
{
    ZeroTrackers *all = g_malloc0(sizeof(ZeroTrackers) + result->workload_count * sizeof(ZeroTracker));
    all->result = result;
    for (size_t i = 0; i < result->workload_count; i++) {
        all->trackers[i].spec = &result->spec->workloads[i];
    }
    return (Recorder){.observer = {.context = all, .on_event = on_event, .tick_ms = SECOND_MS, .tick = tick},
                      .release = g_free};
}
