/* Admission refuses pods: all of them, or those past a ResourceQuota. */
#include "sim/record/findings/detector.h"

typedef struct {
    IntervalStats intervals;
    char *why; /* the first refusal */
    int32_t wanted, had;
    double peak_rps;
} Refusals;

static void note_refusal(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Refusals *refusals = state;
    if (event->kind == EVENT_POD_REFUSED && !refusals->why) {
        refusals->why = g_strdup(event->text);
    }
}

static void note_minute(void *state, const Interval *minute)
{
    Refusals *refusals = state;
    const WorkloadView *now = minute->now;
    interval_stats_add(&refusals->intervals, minute, now->refused_s - minute->before->refused_s);
    if (now->refused > refusals->wanted - refusals->had) {
        refusals->wanted = now->pods + now->refused;
        refusals->had = now->pods;
    }
    if (now->refused > 0) {
        refusals->peak_rps = fmax(refusals->peak_rps, minute->rps);
    }
}

/* Why the namespace refuses the `count`th pod even with nothing else in it, or NULL. */
static char *refusal_of_pod(const Report *report, int32_t count)
{
    const NamespaceSpec *namespace = &report->spec->namespaces[report->workload->namespace_index];
    QuotaAmounts used = {0};
    admission_charge(&used, &report->workload->pod, count - 1);
    char *why = NULL;
    for (size_t i = 0; i < namespace->quota_count && !why; i++) {
        why = admission_check_quota(&namespace->quotas[i], &used, &report->workload->pod);
    }
    return why;
}

static void fix_for(Report *report, double pods)
{
    const Resources requests = pod_template_requests(&report->workload->pod);
    report_fix(
        report,
        "Raise the ResourceQuota's spec.hard to fit %s such pods (requests of %s CPU and %s) beside the "
        "rest of the namespace and a rollout's surge, or make the pods smaller (requests.cpu, "
        "requests.memory). A higher maximum does not help.",
        format_number(pods).text, format_cpu(pods * (double)requests.of[RESOURCE_CPU] / 1000).text,
        format_bytes(pods * (double)requests.of[RESOURCE_MEMORY]).text);
}

static void report_run(Report *report, const Refusals *refusals, int32_t most)
{
    const IntervalStats *intervals = &refusals->intervals;
    report_raise(report, CODE_QUOTA_LIMITED, interval_stats_level(intervals),
                 "New pods were refused for %s (%s).", format_duration(intervals->total_s).text,
                 refusals->why ? refusals->why : "by a ResourceQuota");
    if (refusals->wanted > 0) {
        report_more(report, "%d were wanted and %d existed; the others never show as Pending.",
                    refusals->wanted, refusals->had);
    }
    report_harm(report, intervals);
    report_latest(report)->shared =
        g_strdup(report->spec->namespaces[report->workload->namespace_index].name);
    const double by_load =
        workload_pods_for_load(report->workload, &report->spec->kubernetes, refusals->peak_rps);
    fix_for(report, fmax(MAX(refusals->wanted, report->run->replicas_max), fmin(by_load, most)));
}

static void report_refusals(const void *state, Report *report)
{
    const Refusals *refusals = state;
    const WorkloadSpec *workload = report->workload;
    if (workload->refusal) {
        report_raise(report, CODE_POD_REFUSED, LEVEL_ERROR, "No pod can be created: %s.", workload->refusal);
        report_fix(report,
                   "Bring the pod's requests and limits (requests.cpu, limits.memory, ...) within the "
                   "namespace's LimitRange, or change the LimitRange.");
        return;
    }
    const int32_t most = workload_is_autoscaled(workload) ? workload->range.max : workload->replicas;
    g_autofree char *first = most > 0 ? refusal_of_pod(report, 1) : NULL;
    g_autofree char *last = most > 0 ? refusal_of_pod(report, most) : NULL;
    if (first) {
        report_raise(report, CODE_QUOTA_LIMITED, LEVEL_ERROR, "Not even one pod can be created: %s.", first);
        report_fix(report, "Give every container the requests and limits that the ResourceQuota tracks "
                           "(requests.cpu, limits.memory, ...), within its spec.hard, or raise that.");
    } else if (refusals->intervals.total_s >= NOTABLE_S) {
        report_run(report, refusals, most);
    } else if (last && !report->run) {
        report_raise(
            report, CODE_QUOTA_LIMITED, LEVEL_INFO,
            "The workload may ask for %d pods, and the quota refuses that many even with nothing else "
            "in the namespace: %s.",
            most, last);
        fix_for(report, most);
    }
}

static void clear(void *state)
{
    Refusals *refusals = state;
    g_free(refusals->why);
}

const Detector DETECT_QUOTA = {.state_size = sizeof(Refusals),
                               .minute_passed = note_minute,
                               .on_event = note_refusal,
                               .report = report_refusals,
                               .clear = clear};
