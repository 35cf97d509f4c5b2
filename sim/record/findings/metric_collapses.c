/* The HPA scales on work that waits. That falls to nothing once there are enough pods, so it removes pods
 * that are busy. */
#include "sim/record/findings/detector.h"

#define COLLAPSED_RATIO 0.5 /* of the target */
#define RELAPSE_S 600.0     /* from such a scale-down until the overload that it brings */

typedef struct {
    const WorkloadSpec *workload; /* the version in force; NULL until found */
    size_t metric;
    int64_t cuts;
    int32_t from, to; /* the deepest */
    double busy_workers, reading;
    double peak_rps, watched_until_s;
    IntervalStats intervals;
} Collapses;

static bool sees_only_waiting(const MetricSource *source, const WorkloadSpec *workload)
{
    return source->signal == SIGNAL_BACKLOG && (source->waiting_only || !workload_is_queue(workload));
}

static void note_sync(void *state, const Sync *sync)
{
    Collapses *all = state;
    const HpaDecision *decision = sync->decision;
    const Interval *since = &sync->since;
    if (since->start_s < all->watched_until_s && (since->overloaded || since->failed >= SOME_REQUESTS)) {
        interval_stats_add(&all->intervals, since, since->span_s);
        all->watched_until_s = since->start_s + RELAPSE_S;
    }
    all->peak_rps = fmax(all->peak_rps, since->rps);
    if (!sync->winner || decision->after >= decision->before || since->span_s <= 0 ||
        sync->winner->ratio > COLLAPSED_RATIO ||
        hpa_metric_is_resource(&sync->hpa->spec.metrics[decision->winner]) ||
        !sees_only_waiting(&sync->hpa->sources[decision->winner], since->now->spec)) {
        return;
    }
    const WorkloadSpec *workload = since->now->spec;
    const double busy =
        (since->now->traffic.busy_worker_s - since->before->traffic.busy_worker_s) / since->span_s;
    const double served_rps = (since->now->traffic.served - since->before->traffic.served) / since->span_s;
    if (busy <= (double)decision->after * workload->app.model.workers &&
        served_rps <= decision->after * since->pod_rps) {
        return;
    }
    all->cuts++;
    all->watched_until_s = since->start_s + RELAPSE_S;
    interval_stats_add(&all->intervals, since, since->span_s);
    if (decision->before - decision->after > all->from - all->to) {
        all->workload = workload;
        all->metric = decision->winner;
        all->from = decision->before;
        all->to = decision->after;
        all->busy_workers = busy;
        all->reading = sync->winner->ratio * (double)sync->hpa->spec.metrics[decision->winner].target;
    }
}

static void report_collapses(const void *state, Report *report)
{
    const Collapses *all = state;
    if (!all->workload) {
        return;
    }
    const WorkloadSpec *workload = all->workload;
    const HpaMetric *metric = &workload_hpa(workload)->spec.metrics[all->metric];
    const char *work = workload_is_queue(workload) ? "jobs" : "requests";
    report_raise(
        report, CODE_METRIC_COLLAPSES, all->cuts > 1 ? LEVEL_WARNING : interval_stats_level(&all->intervals),
        "%s counts only the %s that wait, and cannot see those that are running. It falls once there are "
        "enough "
        "pods, so the HPA removed busy ones %s, first at %s. At worst it read %s with %s %s running, and "
        "went from %d to %s.",
        metric->name, work, format_count((double)all->cuts, "time").text,
        format_time(all->intervals.periods.first_s).text, format_metric(metric, all->reading).text,
        format_number(round(all->busy_workers)).text, work, all->from, format_count(all->to, "pod").text);
    if (all->intervals.failed >= SOME_REQUESTS) {
        report_more(report, "About %s failed in the overloads that followed.",
                    format_some_requests(all->intervals.failed).text);
    }
    report_during(report, &all->intervals);
    report_latest(report)->extent = (double)all->cuts;
    const double full = workload_inflight_when_full(workload);
    report_fix(report, "Also scale on all %s in flight, those that run included.", work);
    report_add_metric(report, "in_flight", "inflight", fmax(round(10 * SUGGESTED_SHARE * full) / 10, 0.1));
    report_fix_by_reserve(report, workload_pods_for_load(workload, &report->spec->kubernetes, all->peak_rps));
}

const Detector DETECT_METRIC_COLLAPSES = {
    .state_size = sizeof(Collapses), .synced = note_sync, .report = report_collapses};
