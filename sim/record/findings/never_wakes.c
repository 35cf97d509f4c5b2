/* A workload is at zero replicas, and work that comes does not bring it back. */
#include "sim/record/findings/detector.h"

/* Longer than a metric takes to reach an autoscaler. */
#define STRANDED_S 300

typedef struct {
    IntervalStats blind;
    const char *metric, *reason;
    IntervalStats stranded; /* unbroken up to now: at zero with jobs that wait */
} StuckAtZero;

/* Why it cannot rise at zero replicas, or NULL if it can. */
static const char *why_blind(const MetricSource *source, const ServerModel *model)
{
    if (source->needs_pods) {
        return "exists only while a pod runs";
    }
    switch (source->signal) {
    case SIGNAL_INFLIGHT:
    case SIGNAL_BACKLOG:
        return model->kind == SERVER_QUEUE || model->hold_s > 0
                   ? NULL
                   : "stays at 0 without a pod, where a request fails at once and never waits";
    case SIGNAL_WORKER_UTILIZATION:
    case SIGNAL_LATENCY:
        return "rises only while a pod serves";
    default:
        return NULL;
    }
}

static void note_blind(void *state, const Sync *sync)
{
    StuckAtZero *stuck = state;
    const HpaDecision *decision = sync->decision;
    if (decision->before > 0 || decision->after > 0 || decision->outcome == HPA_OUTCOME_DISABLED) {
        return;
    }
    const char *name = NULL, *reason = NULL;
    for (size_t i = 0; i < sync->hpa->spec.metric_count; i++) {
        const HpaMetric *metric = &sync->hpa->spec.metrics[i];
        if (hpa_metric_is_resource(metric) || metric->source == HPA_SOURCE_PODS) {
            continue;
        }
        name = metric->name;
        reason = why_blind(&sync->hpa->sources[i], &sync->since.now->spec->app.model);
        if (!reason) {
            return;
        }
    }
    if (reason) {
        stuck->metric = name;
        stuck->reason = reason;
        interval_stats_add(&stuck->blind, &sync->since, sync->since.span_s);
    }
}

static void note_stranded(void *state, const Interval *minute)
{
    StuckAtZero *stuck = state;
    const WorkloadView *before = minute->before, *now = minute->now;
    if (now->replicas == 0 && now->replica_s == before->replica_s && before->backlog >= SOME_REQUESTS &&
        now->backlog >= SOME_REQUESTS) {
        interval_stats_add(&stuck->stranded, minute, minute->span_s);
    } else {
        stuck->stranded = (IntervalStats){0};
    }
}

static void report_blind(const StuckAtZero *stuck, Report *report)
{
    report_raise(
        report, CODE_NEVER_WAKES, LEVEL_ERROR,
        "The metric %s %s, so from %s on the HPA had nothing to activate the workload by; about %s came "
        "meanwhile.",
        stuck->metric, stuck->reason, format_time(stuck->blind.periods.first_s).text,
        format_some_requests(stuck->blind.requests).text);
    report_during(report, &stuck->blind);
    report_fix(report, workload_is_queue(report->workload)
                           ? "Scale on the backlog as the queue itself reports it, or keep one pod."
                           : "Scale on requests as a proxy in front counts them, or keep one pod.");
    report_keep_pods(report, 1);
}

static void report_never_wakes(const void *state, Report *report)
{
    const StuckAtZero *stuck = state;
    if (report->workload->keda) {
        return; /* KEDA does the activating, and has a detector of its own */
    }
    if (stuck->blind.total_s > 0) {
        report_blind(stuck, report);
    } else if (stuck->stranded.total_s >= STRANDED_S && workload_is_queue(report->workload) &&
               workload_is_autoscaled(report->workload)) {
        report_raise(report, CODE_NEVER_WAKES, LEVEL_WARNING,
                     "The workload was at 0 replicas for the last %s while jobs waited, %s at the end.",
                     format_duration(stuck->stranded.total_s).text,
                     format_number(round(report->run->unfinished)).text);
        report_during(report, &stuck->stranded);
        report_fix(report, "Scale on the backlog itself, with no activation threshold, or keep one pod.");
        report_keep_pods(report, 1);
    }
}

const Detector DETECT_NEVER_WAKES = {.state_size = sizeof(StuckAtZero),
                                     .synced = note_blind,
                                     .minute_passed = note_stranded,
                                     .report = report_never_wakes};
