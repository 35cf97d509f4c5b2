/* Requests that are lost to SIGTERM: the program stops listening while its endpoint is still there, or ends
 * with work in hand. */
#include "sim/record/findings/detector.h"

/* Real endpoints take a varying time to go, so a hook should not end just as they do. */
#define HOOK_MARGIN_S 4

typedef struct {
    Periods periods;
    double refused, cut_off;
    const WorkloadSpec *workload; /* the version that lost them first */
} Loss;

typedef struct {
    /* Until when a failure may be due to a pod that was deleted with its hook, and to one that had none. */
    double deleted_until_s, died_until_s;
    const WorkloadSpec *workload; /* the version in force at the latest deletion */
    Loss loss;
} Shutdowns;

static void note_end(void *state, const WorkloadSpec *workload, const Event *event)
{
    Shutdowns *shutdowns = state;
    const double until_s = time_to_s(event->at_ms) + AFTERMATH_S;
    const EventKind kind = event->kind;
    if (kind == EVENT_POD_DELETED && !event->abrupt && event->deletion != DELETED_BY_NODE_PRESSURE) {
        shutdowns->deleted_until_s = until_s + time_to_s(workload->pod.grace_ms);
        shutdowns->workload = workload;
    } else if (kind == EVENT_POD_DELETED || kind == EVENT_POD_OOM_KILLED || kind == EVENT_POD_PROBE_KILLED) {
        shutdowns->died_until_s = until_s;
    }
}

static void note_losses(void *state, const Interval *interval)
{
    Shutdowns *shutdowns = state;
    Loss *loss = &shutdowns->loss;
    if (interval->start_s >= shutdowns->deleted_until_s) {
        return;
    }
    const double before = loss->refused + loss->cut_off;
    loss->refused += interval_failed_by(interval, FAILURE_TERMINATING);
    if (shutdowns->workload->app.on_sigterm == SIGTERM_EXIT && interval->start_s >= shutdowns->died_until_s) {
        loss->cut_off += interval_failed_by(interval, FAILURE_POD_DIED) + interval->now->traffic.interrupted -
                         interval->before->traffic.interrupted;
    }
    if (loss->refused + loss->cut_off > before) {
        periods_add_interval(&loss->periods, interval);
    }
    if (!loss->workload && loss->refused + loss->cut_off > 0) {
        loss->workload = shutdowns->workload;
    }
}

/* The longest of any version of the spec. */
static TimeMs endpoint_delay_ms(const Spec *spec)
{
    TimeMs delay_ms = spec->control.endpoint_delay_ms;
    for (size_t i = 0; i < spec->event_count; i++) {
        if (spec->events[i].kind == TIMED_SET) {
            delay_ms = MAX(delay_ms, spec->events[i].version->control.endpoint_delay_ms);
        }
    }
    return delay_ms;
}

/* The kubelet ends a hook with the grace period. */
static TimeMs hook_ms(const WorkloadSpec *workload)
{
    return MIN(pod_template_main(&workload->pod)->pre_stop_ms, workload->pod.grace_ms);
}

static bool stops_too_soon(const Report *report, const WorkloadSpec *workload)
{
    return !workload_is_queue(workload) && workload->app.on_sigterm != SIGTERM_SERVE &&
           hook_ms(workload) < endpoint_delay_ms(report->spec);
}

static void explain_race(Report *report, const WorkloadSpec *workload)
{
    const char *name = pod_template_main(&workload->pod)->name;
    const char *action = workload->app.on_sigterm == SIGTERM_EXIT ? "exits" : "closes its port";
    const ShortText delay = format_ms(endpoint_delay_ms(report->spec));
    if (hook_ms(workload) > 0) {
        report_more(report, "Container %s %s after a preStop hook of %s, and its endpoint takes %s to go.",
                    name, action, format_ms(hook_ms(workload)).text, delay.text);
    } else {
        report_more(report,
                    "Container %s has no preStop sleep, so it %s at once, and its endpoint takes %s to go.",
                    name, action, delay.text);
    }
}

/* The sleep action is on by default from 1.30, the oldest release that is simulated. The API refuses a sleep
 * that is longer than the grace period. */
static void suggest_hook(Report *report, const WorkloadSpec *workload)
{
    const bool exits = workload->app.on_sigterm == SIGTERM_EXIT;
    const double slowest_s = slowest_request_s(workload);
    const double unrouted_s = time_to_s(endpoint_delay_ms(report->spec)) + HOOK_MARGIN_S;
    const double sleep_s = fmin(floor(unrouted_s + (exits ? slowest_s : 0)), time_to_s(DAY_MS));
    report_fix(report, "Sleep in a preStop hook until the endpoint is gone%s.",
               exits ? " and the last request is answered" : "");
    report_set_in_container(report, workload->pod.main, "lifecycle.preStop={sleep: {seconds: %.0f}}",
                            sleep_s);
    const double grace_s = time_to_s(workload->pod.grace_ms);
    if (grace_s < sleep_s + (exits ? 0 : slowest_s)) {
        report_fix_more(report, "The hook counts against the grace period, so lengthen that by as much.");
        report_set(report, "deployment.template.spec.terminationGracePeriodSeconds=%.0f", grace_s + sleep_s);
    }
}

static void report_exit(Report *report, const Loss *loss)
{
    const bool queue = workload_is_queue(loss->workload);
    report_raise(report, CODE_EXITS_ON_SIGTERM, LEVEL_WARNING,
                 "Pods ended at SIGTERM while they still held about %s, first at %s. %s",
                 format_some_requests(loss->cut_off).text, format_time(loss->periods.first_s).text,
                 queue ? "Those jobs went back to the queue, and began again." : "Those failed.");
    report_measured(report, &loss->periods, loss->cut_off, queue ? 0 : loss->cut_off);
    if (!queue) {
        suggest_hook(report, loss->workload);
    }
    report_fix(report, "Have the program handle SIGTERM, and finish its work before it exits.");
}

/* A program that serves on is still killed in the end. */
static void report_early_kill(Report *report, const Loss *loss)
{
    const double delay_s = time_to_s(endpoint_delay_ms(report->spec));
    report_raise(report, CODE_GRACE_TOO_SHORT, LEVEL_WARNING,
                 "Pods were killed after their grace period of %s, and an endpoint takes %s to go. About %s "
                 "reached them afterwards, first at %s.",
                 format_ms(loss->workload->pod.grace_ms).text, format_duration(delay_s).text,
                 format_some_requests(loss->refused).text, format_time(loss->periods.first_s).text);
    report_measured(report, &loss->periods, 0, loss->refused);
    report_fix(report, "Allow for the endpoint and the slowest request.");
    report_set(report, "deployment.template.spec.terminationGracePeriodSeconds=%.0f",
               ceil(delay_s + HOOK_MARGIN_S + slowest_request_s(loss->workload)));
}

static void report_shutdowns(const void *state, Report *report)
{
    const Loss *loss = &((const Shutdowns *)state)->loss;
    if (!report->run && workload_is_autoscaled(report->workload) &&
        stops_too_soon(report, report->workload)) {
        report_raise(report, CODE_NO_PRESTOP, LEVEL_INFO, "Each scale-in and rollout can lose requests.");
        explain_race(report, report->workload);
        suggest_hook(report, report->workload);
    }
    if (loss->refused + loss->cut_off < SOME_REQUESTS) {
        return;
    }
    if (stops_too_soon(report, loss->workload)) {
        report_raise(report, CODE_NO_PRESTOP, LEVEL_WARNING,
                     "About %s failed in pods that were shutting down, first at %s.",
                     format_some_requests(loss->refused + loss->cut_off).text,
                     format_time(loss->periods.first_s).text);
        report_measured(report, &loss->periods, 0, loss->refused + loss->cut_off);
        explain_race(report, loss->workload);
        suggest_hook(report, loss->workload);
    } else if (loss->cut_off >= SOME_REQUESTS) {
        report_exit(report, loss);
    } else if (loss->workload->pod.grace_ms < endpoint_delay_ms(report->spec)) {
        report_early_kill(report, loss);
    }
}

const Detector DETECT_SHUTDOWN = {.state_size = sizeof(Shutdowns),
                                  .interval_passed = note_losses,
                                  .on_event = note_end,
                                  .report = report_shutdowns};
