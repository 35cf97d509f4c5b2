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
    MissingMetrics *blindness = state;
    const HpaDecision *decision = sync->decision;
    /* Pods that probes keep taking out have no usable reading, which is no fault of the source. */
    const bool none_ready = sync->since.before->ready == 0 || sync->since.now->ready == 0 ||
                            (blindness->probed_out && !blindness->is_blind);
    blindness->probed_out = blindness->is_blind = false;
    blindness->awaits_first = none_ready || (blindness->awaits_first && !sync->winner);
    blindness->ready_for_s = none_ready ? 0 : blindness->ready_for_s + sync->since.span_s;
    if (decision->outcome != HPA_OUTCOME_NO_METRICS ||
        (blindness->awaits_first && blindness->ready_for_s < FIRST_READING_S)) {
        return;
    }
    for (size_t i = 0; i < sync->hpa->spec.metric_count; i++) {
        if (decision->proposals[i].failure != HPA_FAILURE_NONE) {
            blindness->metric = sync->hpa->spec.metrics[i].name;
        }
    }
    blindness->is_blind = true;
    blindness->syncs++;
    blindness->peak_rps = fmax(blindness->peak_rps, sync->since.rps);
    interval_stats_add(&blindness->intervals, &sync->since, sync->since.span_s);
}

/* True if some metric can never be read, for a reason that has been reported. */
static bool report_lasting_causes(Report *report, const HpaSpec *hpa)
{
    bool found = report_has(report, "no-request");
    for (size_t i = 0; i < hpa->metric_count; i++) {
        const HpaMetric *metric = &hpa->metrics[i];
        found = found || metric->target_type == HPA_TARGET_UNUSABLE;
        if (hpa_metric_is_resource(metric) && metric->resource > RESOURCE_MEMORY) {
            report_raise(report, "metrics-missing", LEVEL_ERROR,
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

static void report_blindness(const void *state, Report *report)
{
    const MissingMetrics *blindness = state;
    if (!workload_has_hpa(report->workload)) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(report->workload)->spec;
    if (report_lasting_causes(report, hpa) || blindness->syncs < 2) {
        return;
    }
    const IntervalStats *intervals = &blindness->intervals;
    report_raise(report, "metrics-missing", interval_stats_level(intervals),
                 "The HPA had no reading of %s for %s, first at %s, and left the replicas as they were.",
                 blindness->metric, format_duration(intervals->total_s).text,
                 format_time(intervals->first_s).text);
    report_harm(report, intervals);
    report_fix(report, "Run the metrics source with more than one replica, and alert on the HPA's "
                       "ScalingActive condition.");
    const double pods =
        fmin(workload_pods_for_load(report->workload, &report->spec->kubernetes, blindness->peak_rps),
             hpa->max_replicas);
    if (interval_stats_level(intervals) == LEVEL_WARNING && pods > hpa->min_replicas) {
        report_fix(report,
                   "Only a higher minimum carries such a load without metrics. It softens the gap, and "
                   "does not close it.");
        report_set(report, "hpa.minReplicas=%.0f", pods);
    }
}

const Detector DETECT_METRICS_MISSING = {
    .state_size = sizeof(MissingMetrics), .synced = note, .on_event = note_probe, .report = report_blindness};
