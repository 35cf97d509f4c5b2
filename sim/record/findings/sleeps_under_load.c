/* A queue's workload goes to zero in the middle of steady work, because its pods keep the queue empty. */
#include "sim/record/findings/detector.h"

#define STEADY_RPS 0.25

typedef struct {
    bool was_busy;          /* in the last whole minute */
    int64_t fresh, pending; /* falls to zero: in this minute; in the last, if work came before and in it */
    int64_t falls;          /* after which the work went on */
    Periods periods;
} FallsToZero;

static void note_fall(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    FallsToZero *zero = state;
    zero->fresh += event->kind == EVENT_SCALED && event->to == 0 && event->by != NULL;
}

static void note_minute(void *state, const Interval *minute)
{
    FallsToZero *zero = state;
    const bool busy = minute->rps >= STEADY_RPS;
    if (busy && zero->pending > 0) {
        periods_add(&zero->periods, minute->start_s - minute->span_s, minute->start_s + minute->span_s);
    }
    zero->falls += busy ? zero->pending : 0;
    zero->pending = busy && zero->was_busy ? zero->fresh : 0;
    zero->fresh = 0;
    zero->was_busy = busy;
}

static void report_falls(const void *state, Report *report)
{
    const FallsToZero *zero = state;
    const WorkloadSpec *workload = report->workload;
    /* A ScaledJob's pods end with their messages, so none is left between two polls. */
    if (zero->falls == 0 || !workload_is_queue(workload) || workload->scaled_job ||
        workload->app.autoscaler) {
        return;
    }
    report_raise(report, CODE_SLEEPS_UNDER_LOAD, LEVEL_WARNING,
                 "It went to 0 replicas %s while jobs kept coming, and they waited for the next activation. "
                 "Pods that keep "
                 "up leave the queue empty, or under its activation threshold, when the autoscaler looks.",
                 format_count((double)zero->falls, "time").text);
    report_measured(report, &zero->periods, (double)zero->falls, 0);
    report_fix(report, "Keep one pod, or scale on a metric that also counts running jobs or arrivals.");
    report_keep_pods(report, 1);
    if (workload->keda && workload->keda->rules.has_idle) {
        report_set(report, "keda.idleReplicaCount=null");
    }
}

const Detector DETECT_SLEEPS_UNDER_LOAD = {.state_size = sizeof(FallsToZero),
                                           .on_event = note_fall,
                                           .minute_passed = note_minute,
                                           .report = report_falls};
