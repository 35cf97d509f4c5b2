/* The HPA asks for more pods on a metric that more pods do not lower. Where the model knows the metric, its
 * floor shows that; for a script's, only the run can. */
#include "sim/record/findings/detector.h"

/* What a fix leaves between the floor and the target. */
#define ABOVE_FLOOR 1.5

/* A moment at which the metric was over its target. */
typedef struct {
    int32_t ready;
    double ratio, rps;
} Reading;

typedef struct {
    const WorkloadSpec *workload; /* the version in force; NULL until found */
    size_t metric;
    double floor_ratio; /* 0 where the run showed it */
    Reading from, to;
    Reading climb; /* where the climb under way began */
    IntervalStats intervals;
} UnresponsiveMetric;

/* The ratio to the target that the metric would have with no end of pods; 0 or NAN if it has no floor. */
static double floor_ratio(const Sync *sync)
{
    const WorkloadSpec *workload = sync->since.now->spec;
    const HpaMetric *metric = &sync->hpa->spec.metrics[sync->decision->winner];
    if (hpa_metric_is_resource(metric)) {
        return metric_idle_usage(metric, workload) / metric_target_usage(metric, workload, sync->kubernetes);
    }
    const MetricSource *source = &sync->hpa->sources[sync->decision->winner];
    const ServerModel *model = &workload->app.model;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double service_s = capacity_service_s(model, &pod);
    const double per_unit = 1000 * source->scale / (double)metric->target;
    const bool whole = metric->target_type == HPA_TARGET_VALUE;
    switch (source->signal) {
    case SIGNAL_LATENCY:
        return whole || metric->source == HPA_SOURCE_PODS ? service_s * per_unit : 0;
    case SIGNAL_RPS:
        return whole ? sync->since.rps * per_unit : 0;
    case SIGNAL_INFLIGHT:
        return whole && source->over_pods != OVER_PODS_MEAN ? sync->since.rps * service_s * per_unit : 0;
    default:
        return 0;
    }
}

/* Twice the pods under the same load, none of them overloaded, should halve the ratio. */
static bool climb_did_nothing(UnresponsiveMetric *found, const Sync *sync, const Reading *now)
{
    const size_t index = sync->decision->winner;
    if (hpa_metric_is_resource(&sync->hpa->spec.metrics[index]) ||
        sync->hpa->sources[index].signal < SIGNAL_SCRIPT) {
        return false;
    }
    if (found->climb.ready == 0 || sync->since.overloaded || now->rps > 1.2 * found->climb.rps) {
        found->climb = *now;
    }
    return now->ready > 0 && now->ready >= 2 * found->climb.ready && now->ratio > 0.95 * found->climb.ratio;
}

static void note(void *state, const Sync *sync)
{
    UnresponsiveMetric *found = state;
    if (!sync->winner || sync->winner->ratio <= 1 + hpa_tolerance_up(&sync->hpa->spec, sync->flags)) {
        found->climb = (Reading){0};
        return;
    }
    const Reading now = {sync->since.now->ready, sync->winner->ratio, sync->since.rps};
    const double least = floor_ratio(sync);
    if (least >= 1 || climb_did_nothing(found, sync, &now)) {
        interval_stats_add(&found->intervals, &sync->since, sync->since.span_s);
        found->workload = sync->since.now->spec;
        found->metric = sync->decision->winner;
        found->floor_ratio = least >= 1 ? least : 0;
        found->from = found->climb;
        found->to = now;
    }
}

/* A target near 100% would leave no headroom under the request, so it is the request that grows. */
static void grow_request(Report *report, const WorkloadSpec *workload, const HpaMetric *metric, double factor)
{
    const Container *main = pod_template_main(&workload->pod);
    const double unit = hpa_metric_is_cpu(metric) ? 1 : 1000;
    const double of_pod = (double)hpa_pod_request_milli(metric, &workload->pod, &report->spec->kubernetes);
    const HpaMetric amount = {.resource = metric->resource, .target_type = HPA_TARGET_AVERAGE_VALUE};
    const int64_t request =
        metric_round_up(&amount, unit * (double)main->requests.of[metric->resource] + (factor - 1) * of_pod);
    const QuantityText written = metric_target_as_written(&amount, request);
    report_set(report, "requests.%s=%s", metric->name, written.text);
    const double limit = unit * (double)main->limits.of[metric->resource];
    if (limit > 0 && limit < (double)request) {
        report_set(report, "limits.%s=%s", metric->name, written.text);
    }
}

static void report_floor(Report *report, const UnresponsiveMetric *found, const AttachedHpa *hpa)
{
    const HpaMetric *metric = &hpa->spec.metrics[found->metric];
    const double least = found->floor_ratio * (double)metric->target;
    const ShortText floor_text = format_metric(metric, least);
    if (hpa_metric_is_resource(metric)) {
        report_more(report, "A pod with no load already reads %s (%s).", floor_text.text,
                    hpa_metric_is_cpu(metric) ? "app.idle_cpu" : "app.memory.base");
        report_fix(report, "Raise the %s well above what an idle pod uses, or scale on another metric.",
                   metric->target_type == HPA_TARGET_UTILIZATION ? "request or the target" : "target");
        const PodTemplate *pod = &found->workload->pod;
        if (metric->target_type == HPA_TARGET_UTILIZATION && ABOVE_FLOOR * least > MOST_TARGET_PERCENT &&
            metric_reads(metric, pod_template_main(pod)) &&
            pod->requests.of[metric->resource] == RESOURCE_UNSET) {
            grow_request(report, found->workload, metric, ABOVE_FLOOR * found->floor_ratio);
            return;
        }
    } else if (hpa->sources[found->metric].signal == SIGNAL_LATENCY) {
        report_more(report, "A request that never waits already reads %s.", floor_text.text);
        report_fix(report, "Raise the target well above that, or scale on requests in flight.");
    } else {
        report_more(report, "It is a total, which this load keeps at %s for any number of pods.",
                    floor_text.text);
        report_fix(report, "Make hpa.metrics[%zu].%s.target an AverageValue.", found->metric,
                   HPA_SOURCE_KEYS[metric->source]);
        return;
    }
    report_set_target(report, &hpa->spec, found->metric, metric_round_up(metric, ABOVE_FLOOR * least));
}

static void report_unresponsive(const void *state, Report *report)
{
    const UnresponsiveMetric *found = state;
    /* A metric's window lags behind the pods, so a moment proves nothing. */
    if (found->intervals.total_s < (found->floor_ratio > 0 ? NOTABLE_S : 2 * LASTING_S)) {
        return;
    }
    const AttachedHpa *hpa = workload_hpa(found->workload);
    const HpaMetric *metric = &hpa->spec.metrics[found->metric];
    report_raise(
        report, CODE_METRIC_IGNORES_REPLICAS, LEVEL_WARNING,
        "More pods do not bring %s down to its target of %s, so the HPA kept asking for more for %s, "
        "and a higher maximum is no cure.",
        metric->name, format_metric(metric, (double)metric->target).text,
        format_duration(found->intervals.total_s).text);
    report_measured(report, &found->intervals.periods, found->intervals.total_s, 0);
    if (found->floor_ratio > 0) {
        report_floor(report, found, hpa);
        return;
    }
    report_more(report, "It was %s times the target with %s, and %s times with %d under no more load.",
                format_number(found->from.ratio).text, format_count(found->from.ready, "pod").text,
                format_number(found->to.ratio).text, found->to.ready);
    report_fix(report,
               "Replace hpa.metrics[%zu] with a metric that falls as pods are added, such as CPU or "
               "requests per pod.",
               found->metric);
}

const Detector DETECT_METRIC_IGNORES_REPLICAS = {
    .state_size = sizeof(UnresponsiveMetric), .synced = note, .report = report_unresponsive};
