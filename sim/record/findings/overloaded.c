/* The pods could not keep up, and nothing held the autoscaler back: the load rose faster than it reacts, or
 * there is none. This is the explanation of last resort, so it yields to any other. */
#include "sim/record/findings/detector.h"
#include "sim/spec/limits.h"

/* A queue is there to absorb a peak. One that is still behind after this long may never catch up. */
#define BEHIND_S 300

/* One unbroken overload. */
typedef struct {
    IntervalStats intervals;
    int32_t ready; /* as it began */
    double peak_rps;
    double cold_s;    /* in which a pod was warming up */
    double content_s; /* in which the HPA's metrics asked for no more pods */
    double unready_s; /* likewise, while it set pods aside as unready */
    double held_s;    /* in which they asked for more, and its scale-up window held it back */
} Overload;

typedef struct {
    Overload current, worst;
    IntervalStats all;
    double peak_rps;  /* of them all */
    double lost;      /* timed out or found no place meanwhile */
    double warm_at_s; /* until when a pod warms up */
} Overloads;

static bool is_worse(const IntervalStats *intervals, const IntervalStats *than)
{
    if (intervals->failed >= SOME_REQUESTS || than->failed >= SOME_REQUESTS) {
        return intervals->failed > than->failed;
    }
    return intervals->total_s > than->total_s;
}

static void note_ready(void *state, const WorkloadSpec *workload, const Event *event)
{
    Overloads *overloads = state;
    const AppSpec *app = &workload->app;
    if (event->kind == EVENT_POD_READY && app_warms_up(app)) {
        overloads->warm_at_s = time_to_s(event->at_ms + app->warmup_ms);
    }
}

static void note(Overloads *overloads, const Interval *interval, const HpaDecision *decided)
{
    Overload *current = &overloads->current;
    /* Without a ready pod, the trouble is not how many there are, unless an overload took them. */
    if (!interval->overloaded || (interval->before->ready == 0 && current->intervals.total_s == 0)) {
        *current = (Overload){0};
        return;
    }
    if (current->intervals.total_s == 0) {
        current->ready = interval->before->ready;
    }
    interval_stats_add(&current->intervals, interval, interval->span_s);
    current->peak_rps = fmax(current->peak_rps, interval->rps);
    if (decided && decided->proposed <= decided->before && interval->now->ready >= decided->before) {
        current->content_s += interval->span_s;
    } else if (decided && decided->proposed <= decided->before &&
               decided->proposals[decided->winner].unready > 0) {
        current->unready_s += interval->span_s;
    } else if (decided && decided->proposed > decided->before && decided->stabilized <= decided->before) {
        current->held_s += interval->span_s;
    }
    /* The queue that cold pods leave shows one interval later. */
    if (overloads->warm_at_s > 0 && interval->start_s - interval->span_s < overloads->warm_at_s) {
        current->cold_s += interval->span_s;
    }
    overloads->lost += interval_failed_by(interval, FAILURE_TIMED_OUT) +
                       interval_failed_by(interval, FAILURE_NO_WAITING_PLACE);
    interval_stats_add(&overloads->all, interval, interval->span_s);
    overloads->peak_rps = fmax(overloads->peak_rps, interval->demand_rps);
    if (is_worse(&current->intervals, &overloads->worst.intervals)) {
        overloads->worst = *current;
    }
}

static void note_sync(void *state, const Sync *sync)
{
    note(state, &sync->since, sync->winner ? sync->decision : NULL);
}

static void note_minute(void *state, const Interval *minute)
{
    if (minute->now->spec->hpa_count == 0) {
        note(state, minute, NULL);
    }
}

/* Longer than metrics take to arrive, and most of the overload. */
static bool explains(double part_s, const Overload *overload)
{
    return part_s > fmax(120, overload->intervals.total_s / 2);
}

/* False unless the Kafka topics have fewer partitions than the pods that are needed. */
static bool report_partition_cap(Report *report, double pods)
{
    const KedaSpec *keda = report->workload->keda;
    int32_t cap = 0;
    size_t widest = 0;
    for (size_t i = 0; keda && i < keda->trigger_count; i++) {
        if (keda->triggers[i].partitions > cap) {
            cap = keda->triggers[i].partitions;
            widest = i;
        }
    }
    if (cap == 0 || pods <= cap) {
        return false;
    }
    report_more(report,
                "The topic has %s, and KEDA asks for no more pods than that: further ones could not consume.",
                format_count(cap, "partition").text);
    report_fix(report, "Give the topic more partitions, or make each consumer faster.");
    report_set(report, "keda.triggers[%zu].metadata.partitions=%.0f", widest, pods);
    if (pods > report->workload->range.max) {
        report_set_autoscaler(report, SETTING_MAX_REPLICAS, pods);
    }
    return true;
}

/* Why the autoscaler did not end it sooner. */
static void report_delay(Report *report, const Overload *worst)
{
    const double stuck_s = worst->content_s + worst->unready_s;
    if (worst->held_s > worst->intervals.total_s / 3) {
        report_more(report, "The scale-up stabilization window held the HPA back for %s of the worst time.",
                    format_duration(worst->held_s).text);
        report_fix(report, "Let the HPA scale up at once.");
        report_set_in_hpa(report, "behavior.scaleUp.stabilizationWindowSeconds=0");
    } else if (worst->unready_s > 0 && explains(stuck_s, worst)) {
        report_more(report,
                    "For %s of the worst time the HPA asked for no more pods, as it sets aside those that "
                    "are not ready.",
                    format_duration(stuck_s).text);
    } else if (explains(worst->content_s, worst)) {
        report_more(report, "The HPA's metrics did not show the overload, so it asked for no more pods.");
    } else if (report->workload->ordered) {
        report_more(report, "A StatefulSet starts its pods one at a time.");
        report_fix(report, "Recreate it with podManagementPolicy: Parallel, if the app allows.");
        report_set(report, "deployment.podManagementPolicy=Parallel");
    }
}

static void report_lost(Report *report, double meanwhile, double in_run)
{
    if (meanwhile >= SOME_REQUESTS) {
        report_more(report, "%s timed out or found no place to wait in that time.",
                    format_count(round(meanwhile), "request").text);
    }
    if (in_run - meanwhile >= SOME_REQUESTS) {
        report_more(
            report,
            "At other times, when the new requests alone would have fitted, %s timed out or found no place.",
            format_count(round(in_run - meanwhile), "request").text);
    }
}

static double pods_needed(const Report *report, const Overloads *overloads, double pod_rps)
{
    const Overload *worst = &overloads->worst;
    /* A queue absorbs peaks, and needs pods for the mean. */
    const double rps = workload_is_queue(report->workload)
                           ? worst->intervals.requests / worst->intervals.total_s
                           : overloads->peak_rps;
    const double pods = ceil(rps / (0.9 * pod_rps)) + report_most_killed(report, TIMED_KILL_PODS);
    return fmin(pods, LIMIT_PODS);
}

static void report_overloads(const void *state, Report *report)
{
    const Overloads *overloads = state;
    if (overloads->all.total_s == 0) {
        return;
    }
    const double lost =
        report->run->failed_by[FAILURE_TIMED_OUT] + report->run->failed_by[FAILURE_NO_WAITING_PLACE];
    const bool hurt = lost >= SOME_REQUESTS;
    const Overload *worst = &overloads->worst;
    if (!hurt && worst->intervals.total_s < NOTABLE_S && overloads->all.failed < SOME_REQUESTS) {
        return;
    }
    const AppSpec *app = &report->workload->app;
    const TrafficPodState pod = workload_pod_state(app, &report->workload->pod);
    const double pod_rps = capacity_rps(&app->model, &pod);
    const bool fits = worst->peak_rps < OVERLOAD_SHARE * worst->ready * pod_rps;
    const bool cold = fits && worst->cold_s > 0;
    const bool behind =
        workload_is_queue(report->workload) && overloads->current.intervals.total_s >= BEHIND_S;
    report_raise(report, CODE_OVERLOADED, hurt || behind ? LEVEL_WARNING : LEVEL_INFO,
                 "The ready pods were overloaded for %s in all. The worst time began at %s, when up to %s "
                 "requests a second%s met %s that can serve %s%s.",
                 format_duration(overloads->all.total_s).text,
                 format_time(worst->intervals.periods.first_s).text, format_number(worst->peak_rps).text,
                 workload_has_hpa(report->workload) ? "" : " (a minute's mean)",
                 format_count(worst->ready, "pod").text, format_number(worst->ready * pod_rps).text,
                 cold ? " once warm" : "");
    if (cold) {
        report_more(report, "New pods were warming up, and a request cost them up to %s times as much.",
                    format_number(app->warmup_slowdown).text);
    } else if (fits) {
        report_more(
            report,
            "That mean fits, but a queue had built up in a shorter peak or while fewer pods were ready.");
    }
    if (behind) {
        report_more(report, "The queue had not caught up at the end, with %s left.",
                    format_count(round(report->run->unfinished), "job").text);
    }
    report_lost(report, overloads->lost, lost);
    /* What explains the worst time explains the finding. */
    report_measured(report, &worst->intervals.periods, overloads->all.total_s, overloads->all.failed);
    const double pods = pods_needed(report, overloads, cold ? pod_rps / app->warmup_slowdown : pod_rps);
    if (report_partition_cap(report, pods)) {
        return;
    }
    report_delay(report, worst);
    report_fix_by_reserve(report, pods);
    if (cold) {
        report_fix(report, "Have the app warm up before its readiness probe passes.");
    }
}

const Detector DETECT_OVERLOADED = {.state_size = sizeof(Overloads),
                                    .synced = note_sync,
                                    .on_event = note_ready,
                                    .minute_passed = note_minute,
                                    .report = report_overloads};
