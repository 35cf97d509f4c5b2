/* Callers give up on requests that would take longer than they wait even without a queue. */
#include "sim/record/findings/call_advice.h"
#include "sim/record/findings/detector.h"

typedef struct {
    const WorkloadSpec *workload; /* the version in force at the latest such timeout */
    double too_slow;
    Periods periods;
    double silent_until_s; /* until then, timeouts may be of pods on a dead node, which answer nothing */
} Timeouts;

static void note_unreachable(void *state, const WorkloadSpec *workload, const Event *event)
{
    if (event->kind == EVENT_POD_UNREACHABLE) {
        const double timeout_s = workload->app.model.timeout_s;
        ((Timeouts *)state)->silent_until_s =
            time_to_s(event->at_ms + event->waited_ms) + AFTERMATH_S + (isfinite(timeout_s) ? timeout_s : 0);
    }
}

static void note(void *state, const Interval *interval)
{
    Timeouts *timeouts = state;
    const double too_slow = interval->now->traffic.too_slow - interval->before->traffic.too_slow;
    if (too_slow > 0 && interval->start_s >= timeouts->silent_until_s) {
        timeouts->workload = interval->now->spec;
        timeouts->too_slow += too_slow;
        periods_add_interval(&timeouts->periods, interval);
    }
}

static void report_timeouts(const void *state, Report *report)
{
    const Timeouts *timeouts = state;
    const WorkloadSpec *workload = timeouts->workload;
    if (!workload || timeouts->too_slow < report->run->failed_by[FAILURE_TIMED_OUT] / 2) {
        return;
    }
    const ServerModel *model = &workload->app.model;
    const double timeout_s = report_callers(report, timeouts->periods.first_s).timeout_s;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const TrafficPodState unlimited = capacity_unlimited_pod(pod.cores);
    const double share = timeouts->too_slow / report->run->requests, mean_s = capacity_service_s(model, &pod);
    report_raise(
        report, CODE_TIMEOUT_TOO_SHORT, share > HARMLESS_FAILED_SHARE ? LEVEL_WARNING : LEVEL_INFO,
        "%s (%s) timed out that take longer than callers wait, %s, even without a queue; the mean is %s.",
        format_count(timeouts->too_slow, "request").text, format_percent(share).text,
        format_duration(timeout_s).text, format_duration(mean_s).text);
    if (capacity_service_s(model, &unlimited) < mean_s / 2) {
        report_more(report, "Without its CPU limit, a pod would take %s.",
                    format_duration(capacity_service_s(model, &unlimited)).text);
    }
    report_measured(report, &timeouts->periods, 0, timeouts->too_slow);
    report_fix(report, "Let callers wait longer, or make the requests faster. More pods do not help.");
    report_raise_timeout(report,
                         ceil(fmin(2 * fmax(slowest_request_s(workload), timeout_s), time_to_s(DAY_MS))));
}

const Detector DETECT_SHORT_TIMEOUT = {.state_size = sizeof(Timeouts),
                                       .interval_passed = note,
                                       .on_event = note_unreachable,
                                       .report = report_timeouts};
