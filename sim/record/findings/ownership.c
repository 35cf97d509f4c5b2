/* Something other than its autoscaler decides a workload's replicas. */
#include "sim/record/findings/detector.h"

static const AttachedHpa *written_hpa(const WorkloadSpec *workload)
{
    for (size_t i = 0; i < workload->hpa_count; i++) {
        if (workload->hpas[i].owner == &HPA_AUTOSCALER) {
            return &workload->hpas[i];
        }
    }
    return NULL;
}

static void report_keda_and_hpa(Report *report, const KedaSpec *keda, const AttachedHpa *hpa)
{
    report_raise(
        report, CODE_TWO_AUTOSCALERS, LEVEL_ERROR,
        "ScaledObject/%s (%s) and the HPA %s (%s) scale the same workload. If the HPA was there first, "
        "KEDA refuses the ScaledObject. If it is added later, as in a run, it and KEDA's own HPA stop "
        "each other with AmbiguousSelector.",
        keda->name, keda->origin, hpa->spec.name, hpa->origin);
    report_fix(report,
               "Delete the HPA, and give the ScaledObject a trigger for each of its metrics. In a policy: "
               "remove = { \"HorizontalPodAutoscaler/%s\" }.",
               hpa->spec.name);
}

static void report_two_scaled_objects(Report *report, const KedaSpec *keda)
{
    report_raise(report, CODE_TWO_AUTOSCALERS, LEVEL_ERROR,
                 "The ScaledObjects %s (%s) and %s scale the same workload. KEDA refuses whichever comes "
                 "second; a run keeps %s.",
                 keda->name, keda->origin, keda->rival, keda->name);
    report_fix(report, "Keep one ScaledObject and list every trigger in it.");
}

static void report_hpa_beside(Report *report, const char *other)
{
    const AttachedHpa *hpa = workload_hpa(report->workload);
    report_raise(report, CODE_TWO_AUTOSCALERS, LEVEL_ERROR,
                 "%s and the HPA %s (%s) both write the replicas, and each undoes the other.", other,
                 hpa->spec.name, hpa->origin);
    report_fix(report, "Keep one of them. In a policy: remove = { \"KIND/NAME\" }.");
}

static void report_two_hpas(Report *report)
{
    const WorkloadSpec *workload = report->workload;
    const AttachedHpa *hpas = workload->hpas;
    report_raise(
        report, CODE_TWO_AUTOSCALERS, LEVEL_ERROR,
        "%zu HPAs select the same pods, among them %s (%s) and %s (%s). The controller stops them all "
        "with AmbiguousSelector, so the replicas no longer follow the load.",
        workload->hpa_count, hpas[0].spec.name, hpas[0].origin, hpas[1].spec.name, hpas[1].origin);
    report_fix(report,
               "Keep one HPA and list every metric in its hpa.metrics: it follows the one that asks for the "
               "most pods. In a policy: remove = { \"HorizontalPodAutoscaler/NAME\" }.");
}

/* A proxy's rivals are wake.c's. */
static void report_two(const void *state G_GNUC_UNUSED, Report *report)
{
    const WorkloadSpec *workload = report->workload;
    const Autoscaler *by = workload->range.by;
    if (workload->keda && written_hpa(workload)) {
        report_keda_and_hpa(report, workload->keda, written_hpa(workload));
    } else if (workload->keda && workload->keda->rival) {
        report_two_scaled_objects(report, workload->keda);
    } else if (workload->hpa_count > 1) {
        report_two_hpas(report);
    } else if (workload_has_hpa(workload) && workload_hpa(workload)->owner != by) {
        report_hpa_beside(report, by->name);
    }
}

const Detector DETECT_TWO_AUTOSCALERS = {.report = report_two};

typedef struct {
    int64_t count;
    Event deepest; /* only its numbers are used */
    Periods periods;
} Resets;

static void note_reset(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Resets *resets = state;
    if (event->kind != EVENT_SCALED || !event->applied) {
        return;
    }
    periods_add_event(&resets->periods, event);
    if (resets->count++ == 0 || event->from - event->to > resets->deepest.from - resets->deepest.to) {
        resets->deepest = (Event){.at_ms = event->at_ms, .from = event->from, .to = event->to};
    }
}

static void report_reset(const void *state, Report *report)
{
    const Resets *resets = state;
    const WorkloadSpec *workload = report->workload;
    if (!workload_is_autoscaled(workload) || (resets->count == 0 && !workload->has_replicas)) {
        return;
    }
    if (resets->count > 0) {
        report_raise(report, CODE_REPLICAS_RESET, LEVEL_WARNING,
                     "Applying the manifest at %s took the replicas from %d to %d, because it writes "
                     "spec.replicas over the autoscaler's choice.",
                     format_time(time_to_s(resets->deepest.at_ms)).text, resets->deepest.from,
                     resets->deepest.to);
        report_measured(report, &resets->periods, 0, 0);
    } else {
        report_raise(report, CODE_REPLICAS_RESET, LEVEL_INFO,
                     "The %s writes replicas: %d, so each apply goes back to that count, whatever the "
                     "autoscaler has chosen.",
                     workload->kind, workload->replicas);
    }
    report_fix(report, "Remove spec.replicas from the manifest, after taking it out with `kubectl apply "
                       "edit-last-applied`; else the next apply drops to 1 pod once.");
    report_set(report, "deployment.replicas=null");
}

const Detector DETECT_REPLICAS_RESET = {
    .state_size = sizeof(Resets), .on_event = note_reset, .report = report_reset};

typedef struct {
    IntervalStats disabled;
    bool disabled_now;
} Zero;

static void note_zero(void *state, const Sync *sync)
{
    Zero *zero = state;
    const HpaDecision *decision = sync->decision;
    zero->disabled_now = decision->outcome == HPA_OUTCOME_DISABLED && sync->hpa->owner == &HPA_AUTOSCALER;
    if (zero->disabled_now) {
        interval_stats_add(&zero->disabled, &sync->since, sync->since.span_s);
    }
}

/* Up to 1.35 an HPA with minReplicas 0 also activates a workload that it did not scale to zero itself. */
static bool is_written_at_zero(const Report *report)
{
    const WorkloadSpec *workload = report->workload;
    return workload->range.by == &HPA_AUTOSCALER && workload->has_replicas && workload->replicas == 0 &&
           (workload_hpa(workload)->spec.min_replicas > 0 || report->spec->kubernetes.minor >= 36);
}

static void report_zero(const void *state, Report *report)
{
    const Zero *zero = state;
    if (is_written_at_zero(report)) {
        report_raise(report, CODE_MANUAL_ZERO, LEVEL_ERROR,
                     "The %s writes replicas: 0. The HPA takes a zero that it did not choose as an order to "
                     "stay off (ScalingDisabled), whatever the load.",
                     report->workload->kind);
        report_fix(report, "Remove spec.replicas from the manifest, and scale to 1 once.");
        report_set(report, "deployment.replicas=null");
    } else if (zero->disabled.total_s > 0) {
        report_raise(report, CODE_MANUAL_ZERO,
                     zero->disabled_now ? LEVEL_ERROR : interval_stats_level(&zero->disabled),
                     "The workload was at 0 replicas for %s, first seen at %s. The HPA takes a zero that it "
                     "did not choose as an order to stay off (ScalingDisabled); about %s came "
                     "meanwhile.",
                     format_duration(zero->disabled.total_s).text,
                     format_time(zero->disabled.periods.first_s).text,
                     format_some_requests(zero->disabled.requests).text);
        report_during(report, &zero->disabled);
        report_fix(report, "Scale it to 1 or more (`kubectl scale`, or an event with scale = 1), and the HPA "
                           "takes over again.");
    }
}

const Detector DETECT_STUCK_AT_ZERO = {
    .state_size = sizeof(Zero), .synced = note_zero, .report = report_zero};
