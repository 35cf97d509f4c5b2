/* A queue's workload goes to zero in the middle of steady work, because its pods keep the queue empty. */
#include "sim/record/findings/detector.h"

#define STEADY_RPS 0.25

typedef struct {
    bool was_busy;          /* in the last whole minute */
    int64_t fresh, pending; /* falls to zero: in this minute; in the last, if work came before and in it */
    int64_t falls;          /* after which the work went on */
} FallsToZero;

static void note_fall(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    FallsToZero *naps = state;
    naps->fresh += event->kind == EVENT_SCALED && event->to == 0 && event->by != NULL;
}

static void note_minute(void *state, const Interval *minute)
{
    FallsToZero *naps = state;
    const bool busy = minute->rps >= STEADY_RPS;
    naps->falls += busy ? naps->pending : 0;
    naps->pending = busy && naps->was_busy ? naps->fresh : 0;
    naps->fresh = 0;
    naps->was_busy = busy;
}

static void report_naps(const void *state, Report *report)
{
    const FallsToZero *naps = state;
    const WorkloadSpec *workload = report->workload;
    if (naps->falls == 0 || !workload_is_queue(workload) || workload->app.autoscaler ||
        report_has(report, "never-wakes") || report_has(report, "asleep-with-work")) {
        return;
    }
    report_raise(
        report, "sleeps-under-load", LEVEL_WARNING,
        "It went to 0 replicas %s while jobs kept coming, and they waited for the next wake. Pods that keep "
        "up leave the queue empty, or under its activation threshold, when the autoscaler looks.",
        format_count((double)naps->falls, "time").text);
    report_fix(report, "Keep one pod, or scale on a metric that also counts running jobs or arrivals.");
    report_keep_pods(report, 1);
    if (workload->keda && workload->keda->rules.has_idle) {
        report_set(report, "keda.idleReplicaCount=null");
    }
}

const Detector DETECT_SLEEPS_UNDER_LOAD = {.state_size = sizeof(FallsToZero),
                                           .on_event = note_fall,
                                           .minute_passed = note_minute,
                                           .report = report_naps};
