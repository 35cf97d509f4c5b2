/* The workers run out while the CPU is under its target, so an HPA on resources never sees the overload. */
#include "sim/record/findings/detector.h"
#include "sim/spec/limits.h"

#define FULL_SHARE 0.9

typedef struct {
    IntervalStats intervals;
    const WorkloadSpec *workload; /* the version in force */
    double peak_rps;
} Saturation;

static double io_s(const ServerModel *model)
{
    return model->wait_per_request.mean_s + model->calls_s;
}

/* Even a pod that serves all it can stays within the HPA's CPU targets. */
static bool is_blind(const Sync *sync)
{
    const HpaSpec *hpa = &sync->hpa->spec;
    for (size_t i = 0; i < hpa->metric_count; i++) {
        const double pods = metric_pods_for_cpu(&hpa->metrics[i], sync->since.now->spec, sync->kubernetes,
                                                sync->since.pod_rps);
        if (!hpa_metric_is_resource(&hpa->metrics[i]) || pods > 1 + hpa_tolerance_up(hpa, sync->flags)) {
            return false;
        }
    }
    return true;
}

static void note(void *state, const Sync *sync)
{
    Saturation *saturation = state;
    const Interval *since = &sync->since;
    const ServerModel *model = &since->now->spec->app.model;
    if (!sync->winner || sync->decision->proposed > sync->decision->before ||
        model->workers == SERVER_UNLIMITED || io_s(model) == 0 || since->held_by_calls ||
        since->ready_pods == 0) {
        return;
    }
    const TrafficPodState pod = workload_pod_state(&since->now->spec->app, &since->now->spec->pod);
    const bool workers_bind =
        since->pod_rps * model->cpu_per_request.mean_s < FULL_SHARE * capacity_cores(&pod);
    const double busy_s = since->now->traffic.busy_worker_s - since->before->traffic.busy_worker_s;
    if (workers_bind && busy_s >= FULL_SHARE * model->workers * since->ready_pods * since->span_s &&
        is_blind(sync)) {
        interval_stats_add(&saturation->intervals, since, since->span_s);
        saturation->workload = since->now->spec;
        saturation->peak_rps = fmax(saturation->peak_rps, since->demand_rps);
    }
}

static void report_saturation(const void *state, Report *report)
{
    const Saturation *saturation = state;
    if (saturation->intervals.total_s < LASTING_S) {
        return;
    }
    const WorkloadSpec *workload = saturation->workload;
    const ServerModel *model = &workload->app.model;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double pod_rps = capacity_rps(model, &pod);
    report_raise(report, CODE_IO_BOUND, interval_stats_level(&saturation->intervals),
                 "The workers were full for %s, first at %s, and the HPA asked for no more pods. With %s and "
                 "%s of I/O a "
                 "request, a pod serves at most %s requests a second, which burns only %s of CPU.",
                 format_duration(saturation->intervals.total_s).text,
                 format_time(saturation->intervals.periods.first_s).text,
                 format_count(model->workers, "worker").text, format_duration(io_s(model)).text,
                 format_number(pod_rps).text, format_cpu(pod_rps * model->cpu_per_request.mean_s).text);
    report_harm(report, &saturation->intervals);
    const HpaSpec *hpa = &workload_hpa(workload)->spec;
    const double pods = fmin(ceil(saturation->peak_rps / (SUGGESTED_SHARE * pod_rps)), LIMIT_PODS);
    report_fix(report,
               "Scale on the share of busy workers too: the peak calls for about %s. More workers "
               "also help. Both assume that what they wait for can take more.",
               format_count(pods, "pod").text);
    report_add_metric(report, "busy_workers", "worker_utilization", 0.7);
    if (pods > hpa->max_replicas) {
        report_set_autoscaler(report, SETTING_MAX_REPLICAS, pods);
    }
    report_fix_by_reserve(report, pods);
}

const Detector DETECT_IO_BOUND = {
    .state_size = sizeof(Saturation), .synced = note, .report = report_saturation};
