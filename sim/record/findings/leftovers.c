/* Failures that yield to any other explanation: there was no pod at all, or a queue overflowed although the
 * pods had capacity on average. */
#include "sim/record/findings/call_advice.h"
#include "sim/record/findings/detector.h"
#include "sim/spec/limits.h"

typedef struct {
    bool was_ready;
    double before_first; /* requests that came before any pod had been ready */
    double first_outage_s;
    Periods outages, drops;
    double peak_rps;
    double warm_at_s, dropped_cold; /* until when a pod warms up, and what was dropped meanwhile */
} Leftovers;

static void note_ready(void *state, const WorkloadSpec *workload, const Event *event)
{
    Leftovers *left = state;
    if (event->kind == EVENT_POD_READY && app_warms_up(&workload->app)) {
        left->warm_at_s = time_to_s(event->at_ms + workload->app.warmup_ms);
    }
}

static void note_failures(void *state, const Interval *interval)
{
    Leftovers *left = state;
    const double end_s = floor(interval->start_s + interval->span_s);
    const double no_pod = interval_failed_by(interval, FAILURE_NO_READY_POD);
    const double dropped = interval_failed_by(interval, FAILURE_TIMED_OUT) +
                           interval_failed_by(interval, FAILURE_NO_WAITING_PLACE);
    left->was_ready |= interval->before->ready > 0;
    if (!left->was_ready) {
        left->before_first += no_pod;
    } else if (no_pod > 0 && left->first_outage_s == 0) {
        left->first_outage_s = end_s;
    }
    if (no_pod > 0) {
        periods_add_interval(&left->outages, interval);
    }
    if (dropped > 0) {
        periods_add_interval(&left->drops, interval);
        left->peak_rps = fmax(left->peak_rps, interval->rps);
        left->dropped_cold += interval->start_s < left->warm_at_s ? dropped : 0;
    }
}

static void report_outage(Report *report, const Leftovers *left)
{
    const double failed = report->run->failed_by[FAILURE_NO_READY_POD];
    if (failed < SOME_REQUESTS) {
        return;
    }
    if (failed - left->before_first < SOME_REQUESTS) {
        report_raise(report, CODE_NO_READY_POD, LEVEL_INFO,
                     "About %s came before the first pod was ready, and failed.",
                     format_some_requests(failed).text);
        report_measured(report, &left->outages, 0, failed);
        report_fix(report, "Send traffic only once a pod is ready, or start the run with pods.");
        return;
    }
    report_raise(report, CODE_NO_READY_POD, LEVEL_WARNING, "About %s found no ready pod, first at %s.",
                 format_some_requests(failed - left->before_first).text,
                 format_time(left->first_outage_s).text);
    report_measured(report, &left->outages, 0, failed);
    const int32_t killed = report_most_killed(report, TIMED_KILL_PODS);
    const int32_t nodes = report_most_killed(report, TIMED_KILL_NODES);
    if (killed > 0) {
        report_more(report, "The scenario kills up to %s at once.", format_count(killed, "pod").text);
    }
    if (nodes > 0) {
        report_more(report, "The scenario kills up to %s at once.", format_count(nodes, "node").text);
    }
    report_more(report, "The workload asked for %s at its smallest.",
                format_count(report->run->replicas_min, "replica").text);
    if (nodes > 0) {
        report_fix(report, "Spread the pods over more nodes than may be lost at once. More pods on the same "
                           "nodes do not help.");
        return;
    }
    const int32_t too_few = MAX(report->run->replicas_min, killed);
    report_fix(report, "Keep enough pods that one is always left.");
    report_keep_pods(report, MIN(too_few, LIMIT_PODS - 1) + 1);
}

static void report_drops(Report *report, const Leftovers *left)
{
    const double no_place = report->run->failed_by[FAILURE_NO_WAITING_PLACE];
    const double failed = no_place + report->run->failed_by[FAILURE_TIMED_OUT];
    if (failed < SOME_REQUESTS) {
        return;
    }
    const AppSpec *app = &report->workload->app;
    const bool by_places = no_place > failed / 2;
    report_raise(report, CODE_REQUESTS_DROPPED,
                 failed > HARMLESS_FAILED_SHARE * report->run->requests ? LEVEL_WARNING : LEVEL_INFO,
                 "About %s (%s) %s, first at %s, although the pods had capacity on average.",
                 format_some_requests(failed).text, format_percent(failed / report->run->requests).text,
                 by_places ? "found no place to wait" : "timed out", format_time(left->drops.first_s).text);
    report_measured(report, &left->drops, 0, failed);
    if (left->dropped_cold > 0.9 * failed) {
        report_more(report, "New pods were warming up, and a request cost them %s times as much.",
                    format_number(app->warmup_slowdown).text);
        report_fix_by_reserve(report, app->warmup_slowdown * workload_pods_for_load(report->workload,
                                                                                    &report->spec->kubernetes,
                                                                                    left->peak_rps));
        report_fix(report, "Have the app warm up before its readiness probe passes.");
        return;
    }
    if (by_places && app->model.max_waiting < SERVER_UNLIMITED) {
        report_more(report, "Requests come in bunches, and a pod has %s.",
                    format_count(app->model.max_waiting, "place").text);
        report_fix(report, "Let more of them wait.");
        report_set(report, "app.max_waiting=%.0f", fmin(fmax(10.0 * app->model.max_waiting, 100), 1e9));
    } else {
        const double timeout_s = report_callers(report, left->drops.first_s).timeout_s;
        report_more(report, "Requests come in bunches, and a caller waits only %s.",
                    format_duration(timeout_s).text);
        report_fix(report, "Let callers wait longer.");
        report_raise_timeout(report, ceil(fmin(10 * timeout_s, 86400)));
    }
    report_fix_by_reserve(report, ceil(1.5 * report->run->replicas_mean));
}

static void report_leftovers(const void *state, Report *report)
{
    if (report->run) {
        report_drops(report, state);
        report_outage(report, state);
    }
}

const Detector DETECT_LEFTOVERS = {.state_size = sizeof(Leftovers),
                                   .interval_passed = note_failures,
                                   .on_event = note_ready,
                                   .report = report_leftovers};
