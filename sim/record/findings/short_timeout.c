/* Callers give up on requests that would take longer than they wait even without a queue. */
#include <gsl/gsl_cdf.h>

#include "sim/record/findings/detector.h"

/* The costliest requests matter most, so the steps through their distribution halve what is left. */
enum {
    STEPS_PER_HALVING = 16,
    HALVINGS = 30,
};

typedef struct {
    const WorkloadSpec *workload; /* the version in force at the latest timeout */
    double requests, timed_out;   /* under that version */
    const WorkloadSpec *current;
    double requests_before, timed_out_before; /* the current version */
    Periods periods;
} Timeouts;

static void note(void *state, const Interval *interval)
{
    Timeouts *timeouts = state;
    const TrafficTotals *before = &interval->before->traffic, *now = &interval->now->traffic;
    if (timeouts->current != interval->now->spec) {
        timeouts->current = interval->now->spec;
        timeouts->requests_before = before->requests;
        timeouts->timed_out_before = before->failed_by[FAILURE_TIMED_OUT];
    }
    if (interval_failed_by(interval, FAILURE_TIMED_OUT) > 0) {
        periods_add_interval(&timeouts->periods, interval);
    }
    if (now->failed_by[FAILURE_TIMED_OUT] > timeouts->timed_out_before) {
        timeouts->workload = timeouts->current;
        timeouts->requests = now->requests - timeouts->requests_before;
        timeouts->timed_out = now->failed_by[FAILURE_TIMED_OUT] - timeouts->timed_out_before;
    }
}

static double log_sigma(const Dist *dist)
{
    return sqrt(log1p(dist->cv * dist->cv));
}

static double log_median(const Dist *dist)
{
    return log(dist->mean_s) - log1p(dist->cv * dist->cv) / 2;
}

static double share_over(const Dist *dist, double time_s)
{
    if (time_s <= 0 || dist->mean_s == 0 || dist->cv == 0) {
        return dist->mean_s > time_s || time_s < 0;
    }
    return dist->kind == DIST_EXPONENTIAL ? gsl_cdf_exponential_Q(time_s, dist->mean_s)
                                          : gsl_cdf_lognormal_Q(time_s, log_median(dist), log_sigma(dist));
}

static double exceeded_by_s(const Dist *dist, double share)
{
    if (dist->mean_s == 0 || dist->cv == 0) {
        return dist->mean_s;
    }
    return dist->kind == DIST_EXPONENTIAL ? gsl_cdf_exponential_Qinv(share, dist->mean_s)
                                          : gsl_cdf_lognormal_Qinv(share, log_median(dist), log_sigma(dist));
}

/* The share of tries that outlast the timeout with a pod to themselves. */
static double share_too_long(const ServerModel *model, const TrafficPodState *pod)
{
    const double ratio = exp2(-1.0 / STEPS_PER_HALVING);
    ServerModel one = *model;
    one.wait_per_request.mean_s = 0;
    double share = 0;
    for (int step = 0; step < HALVINGS * STEPS_PER_HALVING; step++) {
        const double costlier = pow(ratio, step);
        one.cpu_per_request.mean_s = exceeded_by_s(&model->cpu_per_request, costlier * (1 + ratio) / 2);
        share += costlier * (1 - ratio) *
                 share_over(&model->wait_per_request, model->timeout_s - capacity_service_s(&one, pod));
    }
    return share;
}

static void report_timeouts(const void *state, Report *report)
{
    const Timeouts *timeouts = state;
    const WorkloadSpec *workload = timeouts->workload;
    /* A message's timeout covers only its time in the queue. */
    if (!workload || workload_is_queue(workload)) {
        return;
    }
    const ServerModel *model = &workload->app.model;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double share = share_too_long(model, &pod);
    if (timeouts->requests * pow(share, model->retries + 1.0) < timeouts->timed_out / 2) {
        return;
    }
    const bool hurt = timeouts->timed_out > HARMLESS_FAILED_SHARE * report->run->requests;
    report_raise(report, CODE_TIMEOUT_TOO_SHORT, hurt ? LEVEL_WARNING : LEVEL_INFO,
                 "%s timed out. Callers wait %s, and about %s of the tries take longer even without a queue; "
                 "the mean is %s.",
                 format_count(timeouts->timed_out, "request").text, format_duration(model->timeout_s).text,
                 format_percent(share).text, format_duration(capacity_service_s(model, &pod)).text);
    report_measured(report, &timeouts->periods, 0, timeouts->timed_out);
    report_fix(report, "Let callers wait longer, or make the requests faster. More pods do not help.");
    const TrafficPodState unlimited = capacity_unlimited_pod(pod.cores);
    if (share_too_long(model, &unlimited) < share / 2) {
        report_more(report, "Without its CPU limit, a pod would take %s.",
                    format_duration(capacity_service_s(model, &unlimited)).text);
    }
    report_set(report, "app.timeout=%.0f",
               ceil(fmin(2 * fmax(slowest_request_s(workload), model->timeout_s), time_to_s(DAY_MS))));
}

const Detector DETECT_SHORT_TIMEOUT = {
    .state_size = sizeof(Timeouts), .interval_passed = note, .report = report_timeouts};
