/* What goes wrong while pods start: they are called ready too early, or too late. */
#include "sim/record/findings/detector.h"

static void note_refusals(void *state, const Interval *interval)
{
    if (interval_failed_by(interval, FAILURE_NOT_LISTENING) > 0) {
        periods_add_interval(state, interval);
    }
}

static void report_no_probe(const void *state, Report *report)
{
    const WorkloadSpec *workload = report->workload;
    if (has_start_gate(workload) || workload->app.model.kind != SERVER_HTTP) {
        return;
    }
    const char *name = pod_template_main(&workload->pod)->name;
    if (report->run && report->run->failed_by[FAILURE_NOT_LISTENING] >= SOME_REQUESTS) {
        report_raise(
            report, CODE_NO_READINESS_PROBE, LEVEL_WARNING,
            "%s requests were sent to pods that were not listening yet: container %s has no readiness "
            "probe, and takes %s to start.",
            format_number(round(report->run->failed_by[FAILURE_NOT_LISTENING])).text, name,
            format_ms(workload->app.startup_ms).text);
        report_measured(report, state, 0, report->run->failed_by[FAILURE_NOT_LISTENING]);
        report_add_readiness_probe(report);
    } else if (!report->run && workload_is_autoscaled(workload)) {
        report_raise(report, CODE_NO_READINESS_PROBE, LEVEL_INFO,
                     "Container %s has no readiness probe, so a new pod is sent requests before it listens.",
                     name);
        report_add_readiness_probe(report);
    }
}

const Detector DETECT_NO_READINESS_PROBE = {
    .state_size = sizeof(Periods), .interval_passed = note_refusals, .report = report_no_probe};

/* The longest that CPU use takes to leave the HPA's view, with scrapes every minute. */
#define SEEN_FOR_MS (150 * SECOND_MS)

typedef struct {
    TimeMs seen_until_ms; /* a ready pod's start-up CPU may be in the metrics */
    int64_t count;
    int32_t reached; /* these three are of the scale-up that overshot most */
    double needed;
    TimeMs at_ms;
    Periods periods;
} Spikes;

static void note_costly_start(void *state, const WorkloadSpec *workload, const Event *event)
{
    Spikes *spikes = state;
    if (event->kind != EVENT_POD_READY || !event->first) {
        return;
    }
    const AppSpec *app = &workload->app;
    const PodTimes *times = event->times;
    const TimeMs listening_ms =
        times->listening_ms != TIME_NEVER ? times->listening_ms : times->started_ms + app->startup_ms;
    if (app_warms_up(app) && listening_ms + app->warmup_ms > event->at_ms) {
        spikes->seen_until_ms = listening_ms + app->warmup_ms + SEEN_FOR_MS;
    } else if (app->startup_cores > 0 && listening_ms > event->at_ms) {
        spikes->seen_until_ms = listening_ms + SEEN_FOR_MS;
    }
}

static void note_spike(void *state, const Sync *sync)
{
    Spikes *spikes = state;
    const HpaDecision *decision = sync->decision;
    if (!sync->winner || decision->at_ms >= spikes->seen_until_ms || decision->after <= decision->before ||
        decision->proposed <= decision->before || sync->since.overloaded) {
        return;
    }
    const double needed = ceil(metric_pods_for_cpu(&sync->hpa->spec.metrics[decision->winner],
                                                   sync->since.now->spec, sync->kubernetes, sync->since.rps));
    if (decision->after > 1.25 * needed) {
        spikes->count++;
        periods_add_interval(&spikes->periods, &sync->since);
        periods_add(&spikes->periods, time_to_s(decision->at_ms), time_to_s(spikes->seen_until_ms));
        if (decision->after - needed > spikes->reached - spikes->needed) {
            *spikes = (Spikes){spikes->seen_until_ms, spikes->count,  decision->after, needed,
                               decision->at_ms,       spikes->periods};
        }
    }
}

static void report_spike(const void *state, Report *report)
{
    const Spikes *spikes = state;
    if (spikes->count == 0) {
        return;
    }
    const WorkloadSpec *workload = report->workload;
    report_raise(report, CODE_STARTUP_SPIKE, LEVEL_WARNING,
                 "Pods were ready while they still burnt CPU to start, and the HPA took that for load: at %s "
                 "it went to %d pods where the requests called for %s.",
                 format_time(time_to_s(time_floor(spikes->at_ms))).text, spikes->reached,
                 format_number(spikes->needed).text);
    report_measured(report, &spikes->periods, spikes->reached - spikes->needed, 0);
    if (!has_start_gate(workload) && workload->app.startup_cores > 0) {
        report_add_readiness_probe(report);
        report_fix_more(report, "The HPA leaves out the CPU of pods that are not ready yet.");
    }
    report_fix(report, "Have the HPA wait the start out, which also delays every real scale-up.");
    report_note_behavior(report, &workload_hpa(workload)->spec);
    const double wait_s = time_to_s(workload->app.startup_ms + workload->app.warmup_ms + MINUTE_MS);
    report_set_in_hpa(report, "behavior.scaleUp.stabilizationWindowSeconds=%.0f", fmin(ceil(wait_s), 3600));
    report_fix(report, "Have the app finish its start and warm-up before its readiness probe passes.");
}

const Detector DETECT_STARTUP_SPIKE = {.state_size = sizeof(Spikes),
                                       .synced = note_spike,
                                       .on_event = note_costly_start,
                                       .report = report_spike};

typedef struct {
    int64_t pods;
    TimeMs starting_ms, idle_ms; /* sums: until they listened, and from then until they were ready */
    IntervalStats intervals;     /* with pods on their way */
    double asked_s;              /* for the first of them */
} Starts;

static void note_start(void *state, const WorkloadSpec *workload, const Event *event)
{
    Starts *starts = state;
    if (workload_is_queue(workload)) {
        return; /* its pods pull jobs before they are Ready */
    }
    if (event->kind == EVENT_POD_READY && event->first && event->times->started_ms >= 0 &&
        event->times->listening_ms <= event->at_ms) {
        starts->asked_s =
            starts->pods++ == 0 ? time_to_s(time_floor(MAX(event->times->created_ms, 0))) : starts->asked_s;
        starts->starting_ms += event->times->listening_ms - event->times->started_ms;
        starts->idle_ms += event->at_ms - event->times->listening_ms;
    }
}

static void note_waiting(void *state, const Interval *interval)
{
    Starts *starts = state;
    if (interval->now->ready > interval->before->ready) {
        interval_stats_add(&starts->intervals, interval, interval->span_s);
    }
}

static bool is_slow(const Probe *probe)
{
    return probe->present && (probe->initial_delay_ms > 0 || probe->period_ms > QUICK_PERIOD_S * SECOND_MS ||
                              probe->success_threshold > 1);
}

/* It keeps the time that the probe takes to give up, in which a startup probe's delay counts. */
static void quicken(Report *report, size_t container, const Probe *probe, bool startup)
{
    const char *key = startup ? "startupProbe" : "readinessProbe";
    const TimeMs period_ms = MIN(probe->period_ms, QUICK_PERIOD_S * SECOND_MS);
    const TimeMs patience_ms =
        probe->failure_threshold * probe->period_ms + (startup ? probe->initial_delay_ms : 0);
    const double failures = fmin(ceil((double)patience_ms / (double)period_ms), INT32_MAX);
    if (probe->initial_delay_ms > 0) {
        report_set_in_container(report, container, "%s.initialDelaySeconds=0", key);
    }
    if (period_ms < probe->period_ms) {
        report_set_in_container(report, container, "%s.periodSeconds=%d", key, QUICK_PERIOD_S);
    }
    if (failures > probe->failure_threshold) {
        report_set_in_container(report, container, "%s.failureThreshold=%.0f", key, failures);
    }
    if (probe->success_threshold > 1) {
        report_set_in_container(report, container, "%s.successThreshold=1", key);
    }
}

static void report_slow_probe(const void *state, Report *report)
{
    const Starts *starts = state;
    if (starts->pods == 0) {
        return;
    }
    const double starting_s = time_to_s(starts->starting_ms) / (double)starts->pods;
    const double idle_s = time_to_s(starts->idle_ms) / (double)starts->pods;
    if (idle_s < 5 || idle_s < starting_s / 2) {
        return;
    }
    const bool known = starting_s > 0;
    report_raise(report, CODE_SLOW_PROBE, known ? interval_stats_level(&starts->intervals) : LEVEL_INFO,
                 "New pods listened after %s (app.startup), and then waited %s more for a probe to notice.",
                 format_duration(starting_s).text, format_duration(idle_s).text);
    report_during(report, &starts->intervals);
    report_latest(report)->extent = idle_s;
    report_latest(report)->start_s = starts->asked_s;
    report_fix(report, "%s from the start and more often, with the same time to give up.",
               known ? "Probe" : "Set app.startup to the real start-up time. If the wait remains, probe");
    const PodTemplate *pod = &report->workload->pod;
    for (size_t i = 0; i < pod->container_count; i++) {
        if (is_slow(&pod->containers[i].startup)) {
            quicken(report, i, &pod->containers[i].startup, true);
        }
        if (is_slow(&pod->containers[i].readiness)) {
            quicken(report, i, &pod->containers[i].readiness, false);
        }
    }
}

const Detector DETECT_SLOW_PROBE = {.state_size = sizeof(Starts),
                                    .interval_passed = note_waiting,
                                    .on_event = note_start,
                                    .report = report_slow_probe};
