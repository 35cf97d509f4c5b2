/* KEDA cannot read a trigger and falls back to a fixed count, which may be far from what the load needs. */
#include "sim/record/findings/detector.h"

typedef struct {
    bool active;
    int32_t before, fewest; /* replicas: as the first fallback began, and in any */
    double peak_rps;
    IntervalStats intervals;
    const WorkloadSpec *workload; /* the version in force */
} Fallback;

static void note_decision(void *state, const Decision *decision)
{
    Fallback *fallback = state;
    fallback->active = decision->mode == DECISION_FALLBACK;
    if (fallback->active && !fallback->workload) {
        fallback->before = fallback->fewest = decision->before;
    }
}

static void note_interval(void *state, const Interval *interval)
{
    Fallback *fallback = state;
    if (fallback->active) {
        fallback->workload = interval->now->spec;
        fallback->fewest = MIN(fallback->fewest, interval->now->replicas);
        fallback->peak_rps = fmax(fallback->peak_rps, interval->rps);
        interval_stats_add(&fallback->intervals, interval, interval->span_s);
    }
}

static void report_fallback(const void *state, Report *report)
{
    const Fallback *fallback = state;
    const IntervalStats *intervals = &fallback->intervals;
    if (intervals->total_s < NOTABLE_S) {
        return;
    }
    const KedaFallback *rule = &fallback->workload->keda->rules.fallback;
    report_raise(report, CODE_KEDA_FALLBACK, interval_stats_level(intervals),
                 "KEDA could not read a trigger, and used its fallback for %s, first at %s.",
                 format_duration(intervals->total_s).text, format_time(intervals->periods.first_s).text);
    const bool shrank = fallback->fewest < fallback->before;
    if (shrank) {
        report_more(report, "That took the workload from %d to %s.", fallback->before,
                    format_count(fallback->fewest, "pod").text);
    } else {
        report_more(report, "The replicas did not follow the load meanwhile.");
    }
    report_harm(report, intervals);
    if (shrank && rule->behavior != KEDA_FALLBACK_CURRENT_IF_HIGHER) {
        report_fix(report, "Never fall back to fewer pods than are running (KEDA 2.17 and later).");
        report_set(report, "keda.fallback.behavior=currentReplicasIfHigher");
    }
    const double needed =
        fmin(workload_pods_for_load(fallback->workload, &report->spec->kubernetes, fallback->peak_rps),
             fallback->workload->range.max);
    if (needed > rule->replicas) {
        report_fix(report, "Fall back to as many pods as the peak needs.");
        report_set(report, "keda.fallback.replicas=%.0f", needed);
        report_set(report, "keda.fallback.behavior=currentReplicasIfHigher");
    }
    report_fix(report, "Alert on the ScaledObject's Fallback condition.");
}

const Detector DETECT_KEDA_FALLBACK = {.state_size = sizeof(Fallback),
                                       .interval_passed = note_interval,
                                       .decided = note_decision,
                                       .report = report_fallback};
