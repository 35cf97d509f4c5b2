/* Requests that are lost as pods go away: in a rollout, at the end of a grace period, or all of a sudden. */
#include "sim/record/findings/call_advice.h"
#include "sim/record/findings/detector.h"
#include "sim/record/findings/node_loss.h"

typedef struct {
    IntervalStats intervals;
    const WorkloadSpec *workload; /* the version in force */
    int32_t fewest_ready, replicas;
    bool replaced; /* a pod, in the interval under way */
} Gap;

static void note_replaced(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Gap *gap = state;
    gap->replaced |= event->kind == EVENT_POD_DELETED && event->outdated && !event->abrupt;
}

static bool may_go_short(const WorkloadSpec *workload, int32_t replicas)
{
    return workload->rollout == ROLLOUT_ROLLING
               ? deployment_bounds(replicas, workload->max_surge, workload->max_unavailable).unavailable > 0
               : workload->rollout != ROLLOUT_NONE;
}

static void note_gap(void *state, const Interval *interval)
{
    Gap *gap = state;
    const WorkloadView *now = interval->now;
    const int32_t replicas = interval->before->replicas;
    const bool rolling = gap->replaced || now->rolling || interval->before->rolling;
    const bool is_short = interval->ready_pods < replicas - 0.01;
    /* The old ReplicaSet may be gone long before the new pods are ready. */
    gap->replaced = rolling && now->ready < replicas && now->ready <= interval->before->ready;
    if (!rolling || !is_short || !may_go_short(now->spec, replicas) ||
        interval->rps > replicas * interval->pod_rps ||
        (!interval->overloaded && interval_failed_by(interval, FAILURE_NO_READY_POD) < SOME_REQUESTS)) {
        return;
    }
    const int32_t ready = interval_failed_by(interval, FAILURE_NO_READY_POD) > 0
                              ? 0
                              : MIN(now->ready, (int32_t)interval->ready_pods);
    if (!gap->workload || ready < gap->fewest_ready) {
        gap->fewest_ready = ready;
        gap->replicas = replicas;
    }
    gap->workload = now->spec;
    interval_stats_add(&gap->intervals, interval, interval->span_s);
}

static void report_gap(const void *state, Report *report)
{
    const Gap *gap = state;
    if (!gap->workload) {
        return;
    }
    const WorkloadSpec *workload = gap->workload;
    report_raise(report, CODE_ROLLOUT_GAP, LEVEL_WARNING,
                 "A rollout stopped old pods before new ones were ready, and left %d of %s: too few for the "
                 "load, first at %s.",
                 gap->fewest_ready, format_count(gap->replicas, "pod").text,
                 format_time(gap->intervals.periods.first_s).text);
    report_harm(report, &gap->intervals);
    if (workload->rollout == ROLLOUT_ONE_BY_ONE) {
        report_fix(report, "A StatefulSet has no surge, so it needs a pod to spare.");
        report_keep_pods(report, gap->replicas + 1);
        return;
    }
    report_fix(report, "Start new pods first%s.",
               workload->rollout == ROLLOUT_RECREATE ? ", if two versions can run side by side" : "");
    report_set(
        report,
        "deployment.strategy={type: RollingUpdate, rollingUpdate: {maxSurge: 25%%, maxUnavailable: 0}}");
}

const Detector DETECT_ROLLOUT_GAP = {
    .state_size = sizeof(Gap), .interval_passed = note_gap, .on_event = note_replaced, .report = report_gap};

typedef struct {
    Periods periods;
    double failed, requests; /* the requests of the intervals with such failures */
    bool strained;           /* in one of them, the pods were overloaded or turned requests away */
} Loss;

typedef struct {
    /* Until when a failure may be due to each kind of end. */
    double crashed_until_s, killed_until_s, stopped_until_s;
    int64_t killed;
    char *why;                    /* of the first that was killed */
    const WorkloadSpec *workload; /* the version in force when requests were cut off */
    Loss cut_off, sudden;
    NodeLoss with_nodes;
} Ends;

static void note_end(void *state, const WorkloadSpec *workload, const Event *event)
{
    Ends *ends = state;
    const double until_s = time_to_s(event->at_ms) + AFTERMATH_S;
    const EventKind kind = event->kind;
    node_loss_note_event(&ends->with_nodes, event);
    if (kind == EVENT_POD_OOM_KILLED || kind == EVENT_POD_PROBE_KILLED || kind == EVENT_POD_EVICTED) {
        ends->crashed_until_s = until_s;
    } else if (kind == EVENT_POD_DELETED && !event->abrupt) {
        ends->stopped_until_s = until_s + time_to_s(workload->pod.grace_ms);
    } else if (kind == EVENT_POD_DELETED && event->deletion != DELETED_BY_NODE_PRESSURE &&
               event->deletion != DELETED_BY_NODE_LOSS) {
        ends->killed_until_s = until_s;
        if (ends->killed++ == 0) {
            ends->why = g_strdup(event->text);
        }
    }
}

static void add_loss(Loss *loss, const Interval *interval, double failed)
{
    periods_add_interval(&loss->periods, interval);
    loss->failed += failed;
    loss->strained |=
        interval->overloaded || interval_failed_by(interval, FAILURE_TIMED_OUT) +
                                        interval_failed_by(interval, FAILURE_NO_WAITING_PLACE) >=
                                    SOME_REQUESTS;
    loss->requests += interval->rps * interval->span_s;
}

static void note_losses(void *state, const Interval *interval)
{
    Ends *ends = state;
    if (node_loss_note_interval(&ends->with_nodes, interval)) {
        return;
    }
    const double interrupted = interval->now->traffic.interrupted - interval->before->traffic.interrupted;
    const double died = interval_failed_by(interval, FAILURE_POD_DIED) + interrupted;
    /* Without a probe it is the new pods that refuse, and that has a finding of its own. */
    const WorkloadSpec *workload = interval->now->spec;
    const bool starts_deaf = !has_start_gate(workload) && workload->app.startup_ms > 0;
    const double refused = starts_deaf ? 0 : interval_failed_by(interval, FAILURE_NOT_LISTENING);
    if (died + refused <= 0 || interval->start_s < ends->crashed_until_s) {
        return; /* a crash has a finding of its own */
    }
    if (interval->start_s < ends->killed_until_s) {
        add_loss(&ends->sudden, interval, died + refused - interrupted);
    } else if (died > 0 && interval->start_s < ends->stopped_until_s &&
               workload->app.on_sigterm != SIGTERM_EXIT) {
        add_loss(&ends->cut_off, interval, died);
        ends->workload = interval->now->spec;
    }
}

static void report_cut_off(Report *report, const Ends *ends)
{
    const WorkloadSpec *workload = ends->workload;
    const ServerModel *model = &workload->app.model;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double service_s = capacity_service_s(model, &pod);
    const double grace_s = time_to_s(workload->pod.grace_ms);
    const double pre_stop_s = time_to_s(pod_template_main(&workload->pod)->pre_stop_ms);
    const bool hurt = ends->cut_off.failed > HARMLESS_FAILED_SHARE * ends->cut_off.requests;
    report_raise(report, CODE_GRACE_TOO_SHORT, hurt ? LEVEL_WARNING : LEVEL_INFO,
                 "Pods that were stopping still held about %s when their grace period of %s ended, first at "
                 "%s. A request "
                 "takes %s on average, without its wait in a queue.",
                 format_some_requests(ends->cut_off.failed).text, format_duration(grace_s).text,
                 format_time(ends->cut_off.periods.first_s).text, format_duration(service_s).text);
    if (workload_is_queue(workload)) {
        report_more(report, "Those jobs went back to the queue, and began again.");
    }
    report_measured(report, &ends->cut_off.periods, ends->cut_off.failed,
                    workload_is_queue(workload) ? 0 : ends->cut_off.failed);
    if (pre_stop_s > 0) {
        report_more(report, "The preStop hook takes %s of that period.", format_duration(pre_stop_s).text);
    }
    const double slowest_s = slowest_request_s(workload);
    const double queue_s = isfinite(model->timeout_s) && !workload_is_queue(workload) ? model->timeout_s : 0;
    report_fix(report, "Allow for the hook, the queue and the slowest request.");
    report_set(
        report, "deployment.template.spec.terminationGracePeriodSeconds=%.0f",
        fmin(10 * ceil(fmax(pre_stop_s + queue_s + slowest_s + AFTERMATH_S, 2 * grace_s) / 10), 86400));
}

static void report_ends(const void *state, Report *report)
{
    const Ends *ends = state;
    if (ends->cut_off.failed >= SOME_REQUESTS) {
        report_cut_off(report, ends);
    }
    node_loss_report(&ends->with_nodes, report);
    if (ends->sudden.failed >= SOME_REQUESTS) {
        const bool hurt = ends->sudden.failed > HARMLESS_FAILED_SHARE * report->run->requests;
        report_raise(
            report, CODE_PODS_LOST, hurt ? LEVEL_WARNING : LEVEL_INFO,
            "%s ended without a grace period (%s), first at %s. About %s had been sent there, and failed.",
            format_count((double)ends->killed, "pod").text, ends->why,
            format_time(ends->sudden.periods.first_s).text, format_some_requests(ends->sudden.failed).text);
        report_measured(report, &ends->sudden.periods, 0, ends->sudden.failed);
        if (report->run->failed_by[FAILURE_NO_READY_POD] >= SOME_REQUESTS) {
            report_fix(
                report,
                "No pod was left for a second try. Keep one alive first, then have callers try again.");
            return;
        }
        if (ends->sudden.strained) {
            report_fix(report,
                       "The pods were overloaded at the time, so a second try would only join a queue. "
                       "Mend that first, then have callers try again (app.retries).");
            return;
        }
        report_fix(report, "Have callers try again, where a request is safe to repeat. A try may still meet "
                           "a dead pod until its endpoint is gone.");
        report_set_retries(report, MIN(report_callers(report, 0).retries + 2, 10));
    }
}

static void clear_ends(void *state)
{
    g_free(((Ends *)state)->why);
}

const Detector DETECT_POD_ENDS = {.state_size = sizeof(Ends),
                                  .interval_passed = note_losses,
                                  .on_event = note_end,
                                  .report = report_ends,
                                  .clear = clear_ends};
