/* Targets that cannot work as they are written. */
#include "sim/record/findings/detector.h"

static double limit_milli(const Resources *limits, ResourceKind kind)
{
    return limits->of[kind] > 0 ? (double)limits->of[kind] * (kind == RESOURCE_CPU ? 1 : 1000) : INFINITY;
}

/* The most that the metric can read of one pod: by its limits, and with `by_cores` by app.cores too. */
static double usage_ceiling(const HpaMetric *metric, const WorkloadSpec *workload, bool by_cores)
{
    const PodTemplate *pod = &workload->pod;
    double sum = 0;
    for (size_t i = 0; i < pod->container_count; i++) {
        double most = limit_milli(&pod->containers[i].limits, metric->resource);
        if (by_cores && i == pod->main && hpa_metric_is_cpu(metric) && workload->app.cores > 0) {
            most = fmin(most, 1000 * (workload->app.cores + workload->app.containers[i].idle_cores));
        }
        sum += metric_reads(metric, &pod->containers[i]) ? most : 0;
    }
    return fmin(sum, limit_milli(&pod->limits, metric->resource));
}

static void report_unreachable_metric(Report *report, const HpaSpec *hpa, size_t index)
{
    const HpaMetric *metric = &hpa->metrics[index];
    const double on_target = metric_target_usage(metric, report->workload, &report->spec->kubernetes);
    if (isnan(on_target)) {
        return;
    }
    const double target = (double)metric->target;
    const double ceiling = usage_ceiling(metric, report->workload, true);
    /* The controller truncates to a whole percent; the small term undoes the division's rounding. */
    const double most = floor(target * ceiling / on_target + 1e-9);
    const double tolerance = hpa_tolerance_up(hpa, &report->spec->control.hpa);
    if (ceiling == 0 || most / target > 1 + tolerance) {
        return;
    }
    const bool by_limit = ceiling == usage_ceiling(metric, report->workload, false);
    report_raise(report, CODE_TARGET_UNREACHABLE, hpa->metric_count == 1 ? LEVEL_ERROR : LEVEL_WARNING,
                 "%s keeps %s at or under %s, and the HPA scales up only from %s (the target of %s plus a "
                 "tolerance of %s). However high the load, this metric never adds a pod.",
                 by_limit ? "The limit" : "app.cores", metric->name, format_metric(metric, most).text,
                 format_metric(metric, floor(target * (1 + tolerance)) + 1).text,
                 format_metric(metric, target).text, format_percent(tolerance).text);
    report_fix(report, "Lower the target, or %s.",
               by_limit ? "raise the limit" : "request no more CPU than the app can use");
    report_set_target(report, hpa, index,
                      metric_round_up(metric, most * fmin(SUGGESTED_SHARE, 0.8 / (1 + tolerance))));
}

static void report_unreachable(const void *state G_GNUC_UNUSED, Report *report)
{
    if (!workload_has_hpa(report->workload)) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(report->workload)->spec;
    for (size_t i = 0; i < hpa->metric_count && hpa->min_replicas < hpa->max_replicas; i++) {
        report_unreachable_metric(report, hpa, i);
    }
}

const Detector DETECT_TARGET_UNREACHABLE = {.report = report_unreachable};

/* Of the whole workload, as against a mean over its pods or requests. */
static bool is_total(const MetricSource *source)
{
    return source->over_pods == OVER_PODS_USUAL ? source->signal < SIGNAL_WORKER_UTILIZATION
                                                : source->over_pods == OVER_PODS_SUM;
}

static const char *words_for(const MetricSource *source)
{
    switch (source->signal) {
    case SIGNAL_RPS:
        return "the request rate of all pods together";
    case SIGNAL_INFLIGHT:
        return is_total(source) ? "the requests in flight in all pods together"
                                : "the requests in flight in the mean pod";
    case SIGNAL_BACKLOG:
        return "the whole backlog";
    case SIGNAL_WORKER_UTILIZATION:
        return is_total(source) ? "a sum over all pods of how busy their workers are"
                                : "the share of workers that are busy";
    default:
        return "the mean latency";
    }
}

static void set_target_type(Report *report, const HpaMetric *metric, size_t index, bool average,
                            int64_t target)
{
    report_set_in_hpa(report, "metrics[%zu].%s.target={type: %s: %s}", index, HPA_SOURCE_KEYS[metric->source],
                      average ? "AverageValue, averageValue" : "Value, value",
                      quantity_format(target, false).text);
}

static void report_value_of_total(Report *report, const HpaSpec *hpa, size_t index,
                                  const MetricSource *source)
{
    const HpaMetric *metric = &hpa->metrics[index];
    const WorkloadSpec *workload = report->workload;
    /* More pods do shorten a queue, so there a Value target can work, if roughly. */
    const bool harmful =
        report->run ? report->run->replicas_max >= hpa->max_replicas : source->signal == SIGNAL_RPS;
    report_raise(report, CODE_WRONG_TARGET_TYPE, harmful && !source->assumed ? LEVEL_WARNING : LEVEL_INFO,
                 "%s %s %s, and its target is a Value of %s. The HPA then multiplies the pods by value / "
                 "target at every sync, so it swings between its minimum and its maximum.",
                 metric->name, source->assumed ? "is assumed to be" : "is", words_for(source),
                 format_metric(metric, (double)metric->target).text);
    report_fix(report, "Use AverageValue, with the amount that one pod should have.");
    int64_t target = metric->target;
    if (source->signal == SIGNAL_RPS) {
        const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
        const double fair = 1000 * source->scale * SUGGESTED_SHARE * capacity_rps(&workload->app.model, &pod);
        target = MIN(target, metric_round_up(metric, fair));
    }
    set_target_type(report, metric, index, true, target);
}

static void report_average_of_mean(Report *report, const HpaMetric *metric, size_t index,
                                   const MetricSource *source)
{
    /* A query that takes the mean leaves no doubt that it is one. */
    const bool doubtful = source->assumed && !(report->workload->keda && source->over_pods == OVER_PODS_MEAN);
    report_raise(report, CODE_WRONG_TARGET_TYPE, doubtful ? LEVEL_INFO : LEVEL_WARNING,
                 "%s %s %s, and its target is an AverageValue of %s. The HPA divides it by the pods once "
                 "more, so with 10 pods it waits for %s.",
                 metric->name, source->assumed ? "is assumed to be" : "is", words_for(source),
                 format_metric(metric, (double)metric->target).text,
                 format_metric(metric, 10 * (double)metric->target).text);
    if (source->signal == SIGNAL_WORKER_UTILIZATION) {
        report_more(report, "The metric cannot pass %g, so it never asks for more than %s.", source->scale,
                    format_count(ceil(1000 * source->scale / (double)metric->target), "pod").text);
    }
    report_fix(report, "Use Value.");
    set_target_type(report, metric, index, false, metric->target);
}

static void report_target_type(const void *state G_GNUC_UNUSED, Report *report)
{
    if (!workload_has_hpa(report->workload)) {
        return;
    }
    const AttachedHpa *hpa = workload_hpa(report->workload);
    for (size_t i = 0; i < hpa->spec.metric_count; i++) {
        const HpaMetric *metric = &hpa->spec.metrics[i];
        if (metric->target_type == HPA_TARGET_UNUSABLE) {
            report_raise(report, CODE_WRONG_TARGET_TYPE, LEVEL_ERROR,
                         "The target of %s lacks the field that its type calls for. The API server accepts "
                         "it, and the metric fails at every sync.",
                         metric->name);
            report_fix(report,
                       "In hpa.metrics[%zu].%s.target, pair type Value with `value`, or AverageValue "
                       "with `averageValue`.",
                       i, HPA_SOURCE_KEYS[metric->source]);
            continue;
        }
        if ((metric->source != HPA_SOURCE_OBJECT && metric->source != HPA_SOURCE_EXTERNAL) ||
            hpa->sources[i].signal >= SIGNAL_SCRIPT) {
            continue;
        }
        const bool total = is_total(&hpa->sources[i]);
        if (total && metric->target_type == HPA_TARGET_VALUE) {
            report_value_of_total(report, &hpa->spec, i, &hpa->sources[i]);
        } else if (!total && metric->target_type == HPA_TARGET_AVERAGE_VALUE) {
            report_average_of_mean(report, metric, i, &hpa->sources[i]);
        }
    }
}

const Detector DETECT_WRONG_TARGET_TYPE = {.report = report_target_type};
