/* The HPA could not act for want of metrics. */
#include "sim/record/findings/detector.h"

typedef struct {
    bool awaits_first; /* no pod has been ready since the last reading, or since the start */
    double ready_for_s;
    bool is_blind;   /* the last sync counted */
    bool probed_out; /* a pod, since the last sync */
    IntervalStats intervals;
    int64_t syncs;
    const char *metric;
    double peak_rps;
} MissingMetrics;

/* New pods need two samples, a scrape of each and a sync: up to about this long with scrapes every minute. */
#define FIRST_READING_S 180

static void note_probe(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    ((MissingMetrics *)state)->probed_out |=
        event->kind == EVENT_POD_UNREADY || event->kind == EVENT_POD_PROBE_KILLED;
}

static void note(void *state, const Sync *sync)
{
    MissingMetrics *missing = state;
    const HpaDecision *decision = sync->decision;
    /* Pods that probes keep taking out have no usable reading, which is no fault of the source. */
    const bool none_ready = sync->since.before->ready == 0 || sync->since.now->ready == 0 ||
                            (missing->probed_out && !missing->is_blind);
    missing->probed_out = missing->is_blind = false;
    missing->awaits_first = none_ready || (missing->awaits_first && !sync->winner);
    missing->ready_for_s = none_ready ? 0 : missing->ready_for_s + sync->since.span_s;
    if (decision->outcome != HPA_OUTCOME_NO_METRICS ||
        (missing->awaits_first && missing->ready_for_s < FIRST_READING_S)) {
        return;
    }
    for (size_t i = 0; i < sync->hpa->spec.metric_count; i++) {
        if (decision->proposals[i].failure != HPA_FAILURE_NONE) {
            missing->metric = sync->hpa->spec.metrics[i].name;
        }
    }
    missing->is_blind = true;
    missing->syncs++;
    missing->peak_rps = fmax(missing->peak_rps, sync->since.rps);
    interval_stats_add(&missing->intervals, &sync->since, sync->since.span_s);
}

/* True if some metric can never be read, for a reason that has a finding. */
static bool report_lasting_causes(Report *report, const HpaSpec *hpa)
{
    bool found = false;
    for (size_t i = 0; i < hpa->metric_count; i++) {
        const HpaMetric *metric = &hpa->metrics[i];
        found = found || metric->target_type == HPA_TARGET_UNUSABLE;
        if (hpa_metric_is_resource(metric) && metric->resource > RESOURCE_MEMORY) {
            report_raise(report, CODE_METRICS_MISSING, LEVEL_ERROR,
                         "metrics-server reports only cpu and memory, so the resource metric %s reads "
                         "<unknown> at every sync.",
                         metric->name);
            report_fix(report, "Export it as a custom metric, and make hpa.metrics[%zu] one of type Pods.",
                       i);
            found = true;
        }
    }
    return found;
}

static void report_missing_metrics(const void *state, Report *report)
{
    const MissingMetrics *missing = state;
    if (!workload_has_hpa(report->workload)) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(report->workload)->spec;
    if (report_lasting_causes(report, hpa) || missing->syncs < 2) {
        return;
    }
    const IntervalStats *intervals = &missing->intervals;
    report_raise(report, CODE_METRICS_MISSING, interval_stats_level(intervals),
                 "The HPA had no reading of %s for %s, first at %s, and left the replicas as they were.",
                 missing->metric, format_duration(intervals->total_s).text,
                 format_time(intervals->periods.first_s).text);
    report_harm(report, intervals);
    report_latest(report)->shared = g_strdup(missing->metric);
    report_fix(report, "Run the metrics source with more than one replica, and alert on the HPA's "
                       "ScalingActive condition.");
    const double pods =
        fmin(workload_pods_for_load(report->workload, &report->spec->kubernetes, missing->peak_rps),
             hpa->max_replicas);
    if (interval_stats_level(intervals) == LEVEL_WARNING && pods > hpa->min_replicas) {
        report_fix(report,
                   "Only a higher minimum carries such a load without metrics. It softens the gap, and "
                   "does not close it.");
        report_keep_pods(report, (int32_t)pods);
    }
}

const Detector DETECT_METRICS_MISSING = {.state_size = sizeof(MissingMetrics),
                                         .synced = note,
                                         .on_event = note_probe,
                                         .report = report_missing_metrics};
