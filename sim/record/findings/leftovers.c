/* Failures that no finding above accounts for: there was no pod at all, or a line overflowed although the
 * pods had room on average. */
#include "sim/record/findings/detector.h"
#include "sim/spec/limits.h"

typedef struct {
    bool was_ready;
    double before_first; /* requests that came before any pod had been ready */
    double first_outage_s, first_drop_s;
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
    if (dropped > 0) {
        left->dropped_cold += interval->start_s < left->warm_at_s ? dropped : 0;
    }
    const double *so_far = interval->now->traffic.failed_by;
    if (left->first_drop_s == 0 &&
        so_far[FAILURE_TIMED_OUT] + so_far[FAILURE_NO_WAITING_PLACE] >= SOME_REQUESTS) {
        left->first_drop_s = end_s;
    }
}

static void report_outage(Report *report, const Leftovers *left)
{
    static const char *const CAUSES[] = {"oom-killed",
                                         "evicted",
                                         "probe-killed",
                                         "readiness-cascade",
                                         "rollout-gap",
                                         "manual-zero",
                                         "never-wakes",
                                         "asleep-with-work",
                                         "sleeps-under-load",
                                         "pod-refused",
                                         "quota-limited",
                                         "unschedulable",
                                         NULL};
    const double failed = report->run->failed_by[FAILURE_NO_READY_POD];
    if (failed < SOME_REQUESTS || report_has_any(report, CAUSES)) {
        return;
    }
    if (failed - left->before_first < SOME_REQUESTS) {
        report_raise(report, "no-ready-pod", LEVEL_INFO,
                     "About %s came before the first pod was ready, and failed.",
                     format_some_requests(failed).text);
        report_fix(report, "Send traffic only once a pod is ready, or start the run with pods.");
        return;
    }
    report_raise(report, "no-ready-pod", LEVEL_WARNING, "About %s found no ready pod, first by %s.",
                 format_some_requests(failed - left->before_first).text,
                 format_time(left->first_outage_s).text);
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
    static const char *const OVERLOADS[] = {"overloaded",     "throttled",         "retry-storm",
                                            "abandoned-work", "readiness-cascade", NULL};
    const double no_place = report->run->failed_by[FAILURE_NO_WAITING_PLACE];
    const double failed = no_place + report->run->failed_by[FAILURE_TIMED_OUT];
    if (failed < SOME_REQUESTS || report_explains_overload(report) || report_has_any(report, OVERLOADS)) {
        return;
    }
    const AppSpec *app = &report->workload->app;
    const bool by_places = no_place > failed / 2;
    report_raise(report, "requests-dropped",
                 failed > HARMLESS_FAILED_SHARE * report->run->requests ? LEVEL_WARNING : LEVEL_INFO,
                 "About %s (%s) %s, first by %s, although the pods had room on average.",
                 format_some_requests(failed).text, format_percent(failed / report->run->requests).text,
                 by_places ? "found no place to wait" : "timed out", format_time(left->first_drop_s).text);
    if (left->dropped_cold > 0.9 * failed) {
        report_more(report, "New pods were warming up, and a request cost them %s times as much.",
                    format_number(app->warmup_slowdown).text);
        report_warm_first(report);
    } else if (by_places && app->model.max_waiting < SERVER_UNLIMITED) {
        report_more(report, "Requests come in bunches, and a pod has %s.",
                    format_count(app->model.max_waiting, "place").text);
        report_fix(report, "Let more of them wait, or run more pods.");
        report_set(report, "app.max_waiting=%.0f", fmin(fmax(10.0 * app->model.max_waiting, 100), 1e9));
    } else {
        report_more(report, "Requests come in bunches, and a caller waits only %s.",
                    format_duration(app->model.timeout_s).text);
        report_fix(report, "Let callers wait longer, or run more pods.");
        report_set(report, "app.timeout=%.0f", ceil(fmin(10 * app->model.timeout_s, 86400)));
    }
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
