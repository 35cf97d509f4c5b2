/* A router sends the canary more than its pods can serve, while the mean over all pods looks calm. */
#include "sim/record/findings/detector.h"

typedef struct {
    IntervalStats intervals;
    double canary_load, mean_load; /* as shares of the capacity, where the canary's was highest */
    TrafficSplit split;            /* then */
    const WorkloadSpec *workload;  /* the version in force */
} HotCanary;

static double canary_load(const Interval *interval, const TrafficSplit *split)
{
    return split->canary_pods > 0
               ? interval->rps * split->canary_share / (split->canary_pods * interval->pod_rps)
               : 0;
}

static void note_interval(void *state, const Interval *interval)
{
    HotCanary *hot = state;
    const TrafficSplit *split = &interval->now->traffic.split;
    const double load =
        fmin(canary_load(interval, split), canary_load(interval, &interval->before->traffic.split));
    if (load < OVERLOAD_SHARE || !interval_load_fits(interval, interval->ready_pods)) {
        return;
    }
    if (load > hot->canary_load) {
        hot->canary_load = load;
        hot->mean_load = interval->rps / (interval->ready_pods * interval->pod_rps);
        hot->split = *split;
        hot->workload = interval->now->spec;
    }
    Interval of_canary = *interval;
    of_canary.overloaded = true;
    interval_stats_add(&hot->intervals, &of_canary, interval->span_s);
}

static void report_hot(const void *state, Report *report)
{
    const HotCanary *hot = state;
    if (hot->intervals.total_s < NOTABLE_S || !hot->workload->canary) {
        return;
    }
    report_raise(report, CODE_HOT_CANARY, interval_stats_level(&hot->intervals),
                 "The canary was overloaded for %s, first at %s: with %.0f%% of the requests on %s it was "
                 "offered %.0f%% of its capacity, while the mean over all pods was %.0f%%.",
                 format_duration(hot->intervals.total_s).text,
                 format_time(hot->intervals.periods.first_s).text, 100 * hot->split.canary_share,
                 format_count((int32_t)hot->split.canary_pods, "pod").text, 100 * hot->canary_load,
                 100 * hot->mean_load);
    const CanaryPlan *plan = hot->workload->canary;
    if (workload_has_hpa(hot->workload)) {
        report_more(report, "The HPA sees only that mean, which the stable pods hold down.");
    }
    report_harm(report, &hot->intervals);
    if (!plan->dynamic_stable) {
        report_fix(report, "Shrink the stable ReplicaSet as its traffic goes, so that all pods are as busy.");
        report_set(report, "deployment.strategy.canary.dynamicStableScale=true");
    }
    report_fix(report, "Give the canary more pods than its weight with setCanaryScale.");
}

const Detector DETECT_HOT_CANARY = {
    .state_size = sizeof(HotCanary), .interval_passed = note_interval, .report = report_hot};
