/* A memory metric keeps the replicas up after the load has gone, because the memory does not go with it. */
#include "sim/record/findings/detector.h"

/* The load must call for no more than this share of the pods. */
#define SPARE_SHARE 0.75
#define LEAST_HOLD_S 600

typedef struct {
    const WorkloadSpec *workload; /* the version in force; NULL until found */
    size_t metric;
    IntervalStats intervals;
    double spare_pod_s;
    /* The rest are of the latest such sync. */
    int32_t replicas;
    double needed, ratio;
    double used_bytes, live_bytes; /* what a pod holds, and what its base and present requests explain */
} Hold;

static double bytes_per_request(const HpaMetric *metric, const WorkloadSpec *workload)
{
    double bytes = 0;
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        if (metric_reads(metric, &workload->pod.containers[i])) {
            bytes += workload->app.containers[i].memory.per_request_bytes;
        }
    }
    return bytes;
}

static double pods_for_the_rest(const Sync *sync)
{
    const HpaSpec *hpa = &sync->hpa->spec;
    double pods = fmax(hpa->min_replicas,
                       workload_pods_for_load(sync->since.now->spec, sync->kubernetes, sync->since.rps));
    for (size_t i = 0; i < hpa->metric_count; i++) {
        const HpaProposal *proposal = &sync->decision->proposals[i];
        if (!hpa_metric_is_memory(&hpa->metrics[i]) && proposal->failure == HPA_FAILURE_NONE) {
            pods = fmax(pods, proposal->replicas);
        }
    }
    return fmax(pods, 1);
}

static void note(void *state, const Sync *sync)
{
    Hold *hold = state;
    const HpaDecision *decision = sync->decision;
    const Interval *since = &sync->since;
    if (!sync->winner || decision->proposed < decision->before || since->span_s <= 0 ||
        since->now->ready == 0) {
        return;
    }
    const HpaMetric *metric = &sync->hpa->spec.metrics[decision->winner];
    if (!hpa_metric_is_memory(metric)) {
        return;
    }
    const WorkloadSpec *workload = since->now->spec;
    const double base = metric_idle_usage(metric, workload) / 1000;
    const double target = metric_target_usage(metric, workload, sync->kubernetes) / 1000;
    const double inflight =
        (since->now->traffic.inflight_s - since->before->traffic.inflight_s) / since->span_s;
    const double for_requests = inflight * bytes_per_request(metric, workload);
    const double needed =
        fmax(pods_for_the_rest(sync), target > base ? ceil(for_requests / (target - base)) : 0);
    if (needed > SPARE_SHARE * decision->before) {
        return;
    }
    interval_stats_add(&hold->intervals, since, since->span_s);
    *hold = (Hold){.workload = workload,
                   .metric = decision->winner,
                   .intervals = hold->intervals,
                   .spare_pod_s = hold->spare_pod_s + (decision->before - needed) * since->span_s,
                   .replicas = decision->before,
                   .needed = needed,
                   .ratio = sync->winner->ratio,
                   .used_bytes = (double)sync->winner->value_milli / 1000,
                   .live_bytes = base + for_requests / since->now->ready};
}

static void report_cause(Report *report, const Hold *hold, const HpaMetric *metric)
{
    const WorkloadSpec *workload = hold->workload;
    bool leaks = false;
    bool keeps = false;
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        const MemoryUse *use = &workload->app.containers[i].memory;
        if (metric_reads(metric, &workload->pod.containers[i])) {
            leaks |= use->leak_bytes_per_hour > 0;
            keeps |= use->per_request_bytes > 0 && use->release_half_life_ms > 0;
        }
    }
    if ((leaks || keeps) && hold->used_bytes > 1.1 * hold->live_bytes) {
        report_more(report, "A pod held %s, of which its base and its requests explain %s: %s.",
                    format_bytes(hold->used_bytes).text, format_bytes(hold->live_bytes).text,
                    !keeps  ? "the rest has leaked"
                    : leaks ? "the rest has leaked, or is kept from busier times"
                            : "the runtime keeps the rest from busier times");
    } else {
        report_more(report, "A pod held %s, and its base of %s does not fall with the load.",
                    format_bytes(hold->used_bytes).text,
                    format_bytes(metric_idle_usage(metric, workload) / 1000).text);
    }
}

static void report_hold(const void *state, Report *report)
{
    const Hold *hold = state;
    if (hold->intervals.total_s < LEAST_HOLD_S) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(hold->workload)->spec;
    const HpaMetric *metric = &hpa->metrics[hold->metric];
    const bool only_rounding = hold->ratio < 0.9 && hold->used_bytes <= 1.1 * hold->live_bytes;
    report_raise(
        report, CODE_MEMORY_HOLDS_REPLICAS, only_rounding ? LEVEL_INFO : LEVEL_WARNING,
        "Memory kept the replicas up for %s, first at %s, which took %s pod-hours more than the load "
        "called for. At the last it read %s against a target of %s, and held %d pods where %s would do.",
        format_duration(hold->intervals.total_s).text, format_time(hold->intervals.periods.first_s).text,
        format_number(hold->spare_pod_s / 3600).text,
        format_metric(metric, hold->ratio * (double)metric->target).text,
        format_metric(metric, (double)metric->target).text, hold->replicas, format_number(hold->needed).text);
    report_cause(report, hold, metric);
    report_measured(report, &hold->intervals.periods, hold->spare_pod_s, 0);
    report_fix(report,
               "The HPA follows its highest metric. Scale on one that falls with the load, and size the "
               "memory request and limit for the peak.");
    if (hpa->metric_count > 1) {
        report_set_in_hpa(report, "metrics[%zu]=null", hold->metric);
        return;
    }
    const WorkloadSpec *workload = hold->workload;
    const double request_milli = (double)pod_template_requests(&workload->pod).of[RESOURCE_CPU];
    const TrafficPodState alone = workload_pod_state(&workload->app, &workload->pod);
    const double cap_milli = 1000 * capacity_cores(&alone);
    const double target_milli =
        ceil(SUGGESTED_SHARE * (request_milli > 0 ? fmin(request_milli, cap_milli) : cap_milli));
    if (workload->keda && autoscaler_exposes_hpa(workload)) {
        report_set(report, "keda.triggers=[{type: cpu, metricType: AverageValue, metadata: {value: %.0fm}}]",
                   target_milli);
    } else {
        report_set_in_hpa(report,
                          "metrics=[{type: Resource, resource: {name: cpu, target: {type: AverageValue, "
                          "averageValue: %.0fm}}}]",
                          target_milli);
    }
}

const Detector DETECT_MEMORY_HOLDS_REPLICAS = {
    .state_size = sizeof(Hold), .synced = note, .report = report_hold};
