#include "sim/record/findings/interval.h"

#include "sim/spec/format.h"

#define FITTING_SHARE 0.9
#define BEYOND_P95_SHARE 0.05

/* More pods would not have saved a request whose pod died, was not listening or was shutting down, whose
 * call failed, or that would have timed out without a queue, as on a dead node. */
static double failed_for_want_of_pods(const TrafficTotals *totals)
{
    return totals->failed - totals->failed_by[FAILURE_POD_DIED] - totals->failed_by[FAILURE_NOT_LISTENING] -
           totals->failed_by[FAILURE_TERMINATING] - totals->failed_by[FAILURE_CALL_FAILED] - totals->too_slow;
}

Interval interval_between(const WorkloadView *before, TimeMs before_ms, const WorkloadView *now,
                          TimeMs now_ms)
{
    const WorkloadSpec *workload = now->spec;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double span_s = time_to_s(now_ms - before_ms);
    const double requests = now->traffic.requests - before->traffic.requests;
    const double work = requests + before->traffic.waiting;
    const double ready_s = now->ready_s - before->ready_s;
    const double pod_rps = capacity_rps(&workload->app.model, &pod);
    const double capacity = ready_s > 0 ? ready_s * pod_rps : 0;
    /* A job may outlast many intervals, so a queue is behind only while jobs wait for a worker. */
    const bool keeps_up = workload_is_queue(workload) && now->traffic.waiting < SOME_REQUESTS;
    return (Interval){.start_s = time_to_s(before_ms),
                      .span_s = span_s,
                      .before = before,
                      .now = now,
                      .rps = span_s > 0 ? requests / span_s : 0,
                      .demand_rps = span_s > 0 ? requests / span_s : 0,
                      .failed =
                          failed_for_want_of_pods(&now->traffic) - failed_for_want_of_pods(&before->traffic),
                      .ready_pods = span_s > 0 ? ready_s / span_s : 0,
                      .pod_rps = pod_rps,
                      .service_s = capacity_service_s(&workload->app.model, &pod),
                      .overloaded = !keeps_up && work >= SOME_REQUESTS && work > OVERLOAD_SHARE * capacity};
}

void interval_add_call_delay(Interval *interval, double delay_s)
{
    const double busy_s = interval->now->traffic.busy_worker_s - interval->before->traffic.busy_worker_s;
    interval->held_by_calls = delay_s > 0 && delay_s > busy_s / 2;
    if (interval->held_by_calls) {
        interval->overloaded &= interval->rps > OVERLOAD_SHARE * interval->ready_pods * interval->pod_rps;
    }
}

double interval_failed_by(const Interval *interval, FailureKind kind)
{
    return interval->now->traffic.failed_by[kind] - interval->before->traffic.failed_by[kind];
}

bool interval_load_fits(const Interval *interval, double pods)
{
    return interval->rps < FITTING_SHARE * pods * interval->pod_rps;
}

void interval_stats_add(IntervalStats *intervals, const Interval *interval, double length_s)
{
    if (length_s <= 0 || interval->span_s <= 0) {
        return;
    }
    periods_add_interval(&intervals->periods, interval);
    intervals->total_s += length_s;
    intervals->overloaded_s += interval->overloaded ? length_s : 0;
    intervals->requests += interval->rps * length_s;
    intervals->failed += interval->failed * length_s / interval->span_s;
}

void interval_stats_add_minute(IntervalStats *intervals, const Interval *minute)
{
    interval_stats_add(intervals, minute, minute->span_s);
    intervals->periods.first_s = fmin(intervals->periods.first_s, minute->start_s);
}

static bool lost_requests(const IntervalStats *intervals)
{
    return intervals->failed >= SOME_REQUESTS &&
           intervals->failed > HARMLESS_FAILED_SHARE * intervals->requests;
}

FindingLevel interval_stats_level(const IntervalStats *intervals)
{
    return intervals->overloaded_s > 0 || lost_requests(intervals) ? LEVEL_WARNING : LEVEL_INFO;
}

void report_during(Report *report, const IntervalStats *intervals)
{
    report_measured(report, &intervals->periods, intervals->total_s, intervals->failed);
    report_latest(report)->is_brief =
        intervals->failed < SOME_REQUESTS &&
        intervals->total_s < BEYOND_P95_SHARE * time_to_s(report->spec->duration_ms);
}

void report_harm(Report *report, const IntervalStats *intervals)
{
    report_during(report, intervals);
    const ShortText failed = format_some_requests(intervals->failed);
    const ShortText overloaded = format_duration(intervals->overloaded_s);
    if (intervals->overloaded_s > 0 && intervals->failed >= SOME_REQUESTS) {
        report_more(report, "The ready pods were overloaded for %s of that time, and about %s failed.",
                    overloaded.text, failed.text);
    } else if (intervals->overloaded_s > 0) {
        report_more(report, "The ready pods were overloaded for %s of that time.", overloaded.text);
    } else if (lost_requests(intervals)) {
        report_more(report, "About %s failed meanwhile.", failed.text);
    } else if (intervals->requests >= SOME_REQUESTS) {
        report_more(report, "The ready pods were not overloaded during that time.");
    }
}
