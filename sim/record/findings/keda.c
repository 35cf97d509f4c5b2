/* A ScaledObject leaves its workload without pods, or does not scale it at all. */
#include "sim/record/findings/detector.h"

/* An activation may take this long beyond two polls before anything is wrong: a rate needs its samples. */
#define GRACE_S 120.0

typedef struct {
    IntervalStats at_zero; /* the present time at zero, from its first request on */
    IntervalStats longest; /* of those that requests did not end in time */
    IntervalStats failing; /* all time at zero in which requests failed */
} KedaAtZero;

static void note_zero(void *state, const Sync *sync)
{
    KedaAtZero *zero = state;
    const Interval *since = &sync->since;
    if (sync->hpa->owner != &KEDA_AUTOSCALER || sync->decision->before > 0) {
        zero->at_zero = (IntervalStats){0};
        return;
    }
    if (since->ready_pods > 0) {
        return;
    }
    if (since->failed > 0) {
        interval_stats_add(&zero->failing, since, since->span_s);
    }
    const bool work_waits = zero->at_zero.requests >= 1 && since->now->traffic.inflight >= 1;
    if (since->rps > 0 || work_waits) {
        interval_stats_add(&zero->at_zero, since, since->span_s);
    }
    if (zero->at_zero.total_s > zero->longest.total_s) {
        zero->longest = zero->at_zero;
    }
}

static void keep_a_pod(Report *report, const KedaRules *rules)
{
    report_keep_pods(report, MAX(rules->min_replicas, 1));
    if (rules->has_idle) {
        report_set(report, "keda.idleReplicaCount=null");
    }
}

static void report_not_activated(const IntervalStats *intervals, Report *report)
{
    const KedaSpec *keda = report->workload->keda;
    report_raise(
        report, report->run->wakes > 0 ? CODE_ASLEEP_WITH_WORK : CODE_NEVER_WAKES, LEVEL_WARNING,
        "From %s on, work came or waited for %s while KEDA kept the workload at 0 replicas: about %s.",
        format_time(intervals->periods.first_s).text, format_duration(intervals->total_s).text,
        format_some_requests(intervals->requests).text);
    report_during(report, intervals);
    for (size_t i = 0; i < keda->trigger_count && !keda->rules.scale_out_paused; i++) {
        const KedaTrigger *trigger = &keda->triggers[i];
        if (trigger->activation > 0) {
            report_more(report, "A trigger is active only above its activation threshold, here %g.",
                        trigger->activation);
            report_fix(report, "Lower the threshold, unless work may wait until that much has gathered.");
            report_set(report, "keda.%s=0", trigger->activation_path);
            break;
        }
    }
    report_fix(report, "Add a trigger that shows this work while no pod runs, or keep one pod.");
    keep_a_pod(report, &keda->rules);
}

static void report_former_types(const KedaSpec *keda, Report *report)
{
    bool raised = false;
    for (size_t i = 0; i < keda->trigger_count; i++) {
        if (!keda->triggers[i].type_setting) {
            continue;
        }
        if (!raised) {
            report_raise(report, CODE_KEDA_TRIGGER_OUTDATED, LEVEL_ERROR,
                         "ScaledObject/%s (%s) has a cpu or memory trigger with metadata.type and no "
                         "metricType. KEDA 2.18 and later refuse it, and scale nothing.",
                         keda->name, keda->origin);
            report_fix(report, "Write it as metricType, beside the trigger's type.");
            raised = true;
        }
        report_set(report, "keda.%s", keda->triggers[i].type_setting);
        report_set(report, "keda.triggers[%zu].metadata.type=null", keda->triggers[i].position);
    }
}

static void report_keda(const void *state, Report *report)
{
    const KedaAtZero *zero = state;
    const KedaSpec *keda = report->workload->keda;
    if (!keda) {
        return;
    }
    report_former_types(keda, report);
    if (keda->paused) {
        report_raise(
            report, CODE_KEDA_PAUSED, LEVEL_WARNING,
            "ScaledObject/%s (%s) is paused by an annotation: it has no HPA, and the replicas do not "
            "follow the load.",
            keda->name, keda->origin);
        report_fix(report, "Remove autoscaling.keda.sh/paused and autoscaling.keda.sh/paused-replicas.");
    } else if (keda->rules.has_idle && keda->rules.idle_replicas > 0) {
        report_raise(report, CODE_KEDA_IDLE_UNDONE, LEVEL_WARNING,
                     "idleReplicaCount is %d, and the generated HPA raises any count but 0 to its minimum of "
                     "%d. While nothing is active the two take turns.",
                     keda->rules.idle_replicas, keda->rules.min_replicas);
        report_fix(report, "Leave it out, or set it to 0.");
        report_set(report, "keda.idleReplicaCount=null");
    }
    if (zero->longest.total_s > 2 * time_to_s(keda->rules.polling_ms) + GRACE_S) {
        report_not_activated(&zero->longest, report);
    } else if (zero->failing.failed >= 1 && report->workload->app.model.kind != SERVER_QUEUE) {
        report_raise(report, CODE_NOTHING_HOLDS_REQUESTS, LEVEL_WARNING,
                     "About %s failed while KEDA had the workload at 0 replicas, first at %s. A ScaledObject "
                     "does not hold requests while a pod starts.",
                     format_some_requests(zero->failing.failed).text,
                     format_time(zero->failing.periods.first_s).text);
        report_during(report, &zero->failing);
        report_fix(report, "Keep one pod, or put the KEDA HTTP add-on in front. If the pods pull their work "
                           "from a queue, say so with app.kind=queue.");
        keep_a_pod(report, &keda->rules);
    }
}

const Detector DETECT_KEDA = {.state_size = sizeof(KedaAtZero), .synced = note_zero, .report = report_keda};
