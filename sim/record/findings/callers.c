/* What callers do to keep an overload going: they give up on work that is still done, try again, or stay with
 * the old pods. */
#include "sim/record/findings/call_advice.h"
#include "sim/record/findings/detector.h"

#define WASTED_SHARE 0.25
#define BUSY_SHARE 0.75
#define LEAST_STICKY_S 45

typedef struct {
    IntervalStats intervals;
    const ServerModel *model; /* the version in force */
    double cpu_s, wasted_cpu_s, pod_rps;
    double fitting_s; /* in which the new requests alone would have fitted */
} Waste;

static void note_waste(void *state, const Interval *interval)
{
    Waste *waste = state;
    const AppSpec *app = &interval->now->spec->app;
    const TrafficTotals *before = &interval->before->traffic;
    const TrafficTotals *now = &interval->now->traffic;
    const double cpu_s = now->cpu_s - before->cpu_s;
    const double wasted_s = cpu_s - (now->served - before->served) * app->model.cpu_per_request.mean_s;
    /* Wasted work harms only where others wait for it. */
    const double begun_rps = cpu_s / app->model.cpu_per_request.mean_s / interval->span_s;
    const bool contended = interval->now->contended_s > interval->before->contended_s;
    const bool busy = contended || begun_rps > BUSY_SHARE * interval->ready_pods * interval->pod_rps ||
                      fmax(before->waiting, now->waiting) > interval->now->pods;
    if (app->model.serves_abandoned && busy && wasted_s > WASTED_SHARE * cpu_s &&
        interval_failed_by(interval, FAILURE_TIMED_OUT) >= SOME_REQUESTS) {
        interval_stats_add(&waste->intervals, interval, interval->span_s);
        waste->model = &app->model;
        waste->pod_rps = interval->pod_rps;
        waste->cpu_s += cpu_s;
        waste->wasted_cpu_s += wasted_s;
        waste->fitting_s +=
            !contended && !interval->held_by_calls && interval_load_fits(interval, interval->ready_pods)
                ? interval->span_s
                : 0;
    }
}

static void report_waste(const void *state, Report *report)
{
    const Waste *waste = state;
    if (waste->intervals.total_s < NOTABLE_S) {
        return;
    }
    const CallerPolicy callers = report_callers(report, waste->intervals.periods.first_s);
    const int32_t retries = callers.retries;
    report_raise(report, retries > 0 ? CODE_RETRY_STORM : CODE_ABANDONED_WORK, LEVEL_WARNING,
                 "For %s, first at %s, the pods spent %s of their work on callers who had given up after %s, "
                 "and about %s failed.",
                 format_duration(waste->intervals.total_s).text,
                 format_time(waste->intervals.periods.first_s).text,
                 format_percent(waste->wasted_cpu_s / waste->cpu_s).text,
                 format_duration(callers.timeout_s).text, format_some_requests(waste->intervals.failed).text);
    report_during(report, &waste->intervals);
    report_follows_overload(report);
    if (retries > 0) {
        report_more(report, "Retries made each of those up to %s times the work.",
                    format_number(retries + 1.0).text);
    }
    if (waste->fitting_s > 0) {
        report_more(report,
                    "For %s of that time the pods could have served every new request: the overload kept "
                    "itself going.",
                    format_duration(waste->fitting_s).text);
    }
    /* A full queue then takes half of the timeout. */
    const double places = floor(waste->pod_rps * callers.timeout_s / 2);
    if (places < waste->model->max_waiting) {
        report_fix(report, "Shed load: bound each pod's queue, so that what it admits is served in time.");
        report_set(report, "app.max_waiting=%.0f", places);
    }
    if (retries > 0) {
        report_fix(report, "Do not retry requests that time out.");
        report_set_retries(report, 0);
    }
    report_fix(report, "Have the app drop a request whose caller has gone or whose deadline has passed.");
}

const Detector DETECT_WASTED_WORK = {
    .state_size = sizeof(Waste), .interval_passed = note_waste, .report = report_waste};

typedef struct {
    double unfilled; /* new pods' worth of traffic that is still with the old ones, as of `at_s` */
    double at_s;
    IntervalStats intervals;
    double lifetime_s;
    double least_use; /* of the ready pods' capacity */
} Stickiness;

static void fill(Stickiness *sticky, const WorkloadSpec *workload, double now_s)
{
    const double lifetime_s = workload->app.model.connection_lifetime_s;
    sticky->unfilled = lifetime_s > 0 ? sticky->unfilled * exp((sticky->at_s - now_s) / lifetime_s) : 0;
    sticky->at_s = now_s;
}

static void note_new_pod(void *state, const WorkloadSpec *workload, const Event *event)
{
    Stickiness *sticky = state;
    if (event->kind == EVENT_POD_READY) {
        fill(sticky, workload, time_to_s(event->at_ms));
        sticky->unfilled++;
    }
}

static void note_imbalance(void *state, const Interval *interval)
{
    Stickiness *sticky = state;
    fill(sticky, interval->now->spec, interval->start_s + interval->span_s);
    if (sticky->unfilled <= 0.1 * interval->now->ready ||
        !interval_load_fits(interval, interval->ready_pods)) {
        return;
    }
    const TrafficTotals *before = &interval->before->traffic;
    const TrafficTotals *now = &interval->now->traffic;
    /* A queue that is only left over from the overload shrinks. */
    const bool queue_stays =
        now->waiting > fmax(interval->pod_rps, interval->now->ready) && now->waiting >= before->waiting;
    if (queue_stays || interval->failed > fmax(SOME_REQUESTS, 0.01 * interval->rps * interval->span_s)) {
        const double use =
            (now->served - before->served) / (interval->span_s * interval->ready_pods * interval->pod_rps);
        sticky->least_use = sticky->intervals.total_s > 0 ? fmin(sticky->least_use, use) : use;
        sticky->lifetime_s = interval->now->spec->app.model.connection_lifetime_s;
        Interval lopsided = *interval;
        lopsided.overloaded = true;
        interval_stats_add(&sticky->intervals, &lopsided, interval->span_s);
    }
}

static void report_imbalance(const void *state, Report *report)
{
    const Stickiness *sticky = state;
    if (sticky->intervals.total_s < LEAST_STICKY_S) {
        return;
    }
    report_raise(report, CODE_STICKY_CONNECTIONS, LEVEL_WARNING,
                 "Connections last %s, so callers stayed with the old pods while new ones were idle. For %s, "
                 "first at %s, "
                 "requests queued or failed although there were enough pods, which served as little as %s of "
                 "what they can.",
                 format_duration(sticky->lifetime_s).text, format_duration(sticky->intervals.total_s).text,
                 format_time(sticky->intervals.periods.first_s).text, format_percent(sticky->least_use).text);
    report_during(report, &sticky->intervals);
    if (sticky->intervals.failed >= SOME_REQUESTS) {
        report_more(report, "About %s failed meanwhile.",
                    format_some_requests(sticky->intervals.failed).text);
    }
    report_fix(report, "Balance each request, in a proxy or in the client, or have the server close "
                       "connections within seconds.");
    report_set(report, "app.connection_lifetime=0");
}

const Detector DETECT_STICKY_CONNECTIONS = {.state_size = sizeof(Stickiness),
                                            .interval_passed = note_imbalance,
                                            .on_event = note_new_pod,
                                            .report = report_imbalance};
