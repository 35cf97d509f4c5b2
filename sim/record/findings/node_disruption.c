/* A node autoscaler or an interruption drained a node, and the pods that were left could not carry the load
 * until the others were back. */
#include "sim/record/findings/detector.h"
#include "sim/record/findings/node_advice.h"
#include "sim/spec/limits.h"

typedef struct {
    int64_t pods;         /* evicted since all were last ready */
    PodDeletion deletion; /* of the latest of those */
    int32_t replicas;     /* at that time */
    IntervalStats intervals;
} Gap;

typedef struct {
    Gap open;
    int64_t pods; /* in the gaps that hurt */
    IntervalStats harm;
    Gap worst;
} Disruptions;

static void note_eviction(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Gap *open = &((Disruptions *)state)->open;
    if (event->kind == EVENT_POD_DELETED && event->deletion >= DELETED_BY_NODE_SCALE_DOWN) {
        open->pods++;
        open->deletion = event->deletion;
    }
}

static void note_interval(void *state, const Interval *interval)
{
    Disruptions *disruptions = state;
    Gap *open = &disruptions->open;
    if (open->pods == 0) {
        return;
    }
    open->replicas = open->replicas > 0 ? open->replicas : interval->before->replicas;
    const bool hurts = interval->failed >= SOME_REQUESTS || interval->overloaded;
    if (hurts && interval->rps < open->replicas * interval->pod_rps) {
        disruptions->pods += open->intervals.total_s == 0 ? open->pods : 0;
        interval_stats_add(&open->intervals, interval, interval->span_s);
        interval_stats_add(&disruptions->harm, interval, interval->span_s);
        if (disruptions->worst.pods == 0 || open->intervals.failed >= disruptions->worst.intervals.failed) {
            disruptions->worst = *open;
        }
    }
    if (interval->now->ready >= MIN(open->replicas, interval->now->replicas)) {
        *open = (Gap){0};
    }
}

static void fix_pool(Report *report, const BestPool *home, const char *in_manifest, const char *in_scenario)
{
    const NodePool *pool = &report->spec->cluster.pools[home->index];
    if (pool->karpenter.from_manifest) {
        report_set(report, "nodepool[%s].%s", pool->name, in_manifest);
    } else {
        report_set(report, "cluster.pools[%zu].%s", home->index, in_scenario);
    }
}

/* No annotation holds off an interruption. */
static void fix_interruption(Report *report, const Gap *worst)
{
    if (worst->pods < worst->replicas || worst->replicas == 1) {
        report_fix(report, "Keep enough pods that those on the other nodes carry the load.");
        report_keep_pods(report, (int32_t)MIN(worst->replicas + worst->pods, LIMIT_PODS));
    }
    if (report->workload->pod.budget_count == 0) {
        report_fix(report,
                   "Add a PodDisruptionBudget, so that the drain waits for new pods while the notice lasts.");
    }
    report_fix(report, "Spread the pods over nodes and zones with topologySpreadConstraints, or keep some on "
                       "on-demand nodes.");
}

static const char *evictor(PodDeletion deletion)
{
    return deletion == DELETED_BY_CONSOLIDATION  ? "Karpenter's consolidation"
           : deletion == DELETED_BY_NODE_EXPIRY  ? "A node's expiry (expireAfter)"
           : deletion == DELETED_BY_INTERRUPTION ? "The drain after an interruption notice"
                                                 : "The Cluster Autoscaler's scale-down";
}

static void report_fixes(Report *report, const Gap *worst, const BestPool *home)
{
    if (worst->deletion == DELETED_BY_NODE_EXPIRY) {
        report_fix(
            report,
            "Do not let nodes expire, and replace them when it suits you: expiry waits for no new node.");
        fix_pool(report, home, "template.spec.expireAfter=Never", "expireAfter=Never");
    } else {
        report_fix(report, "Keep the node autoscaler away from these pods, at the price of emptier nodes.");
        report_set(report, "deployment.template.metadata.annotations[%s",
                   worst->deletion == DELETED_BY_CONSOLIDATION
                       ? "karpenter.sh/do-not-disrupt]=\"true\""
                       : "cluster-autoscaler.kubernetes.io/safe-to-evict]=\"false\"");
    }
    if (worst->deletion == DELETED_BY_CONSOLIDATION) {
        report_fix(report, "Consolidate only empty nodes.");
        fix_pool(report, home, "disruption.consolidationPolicy=WhenEmpty", "consolidationPolicy=WhenEmpty");
    }
    if (report->workload->pod.budget_count == 0) {
        report_fix(report, "With a pod to spare and a PodDisruptionBudget, a drain takes one pod at a time.");
    }
}

static void report_disruptions(const void *state, Report *report)
{
    const Disruptions *disruptions = state;
    const Gap *worst = &disruptions->worst;
    if (worst->pods == 0) {
        return;
    }
    report_raise(report, CODE_NODE_DISRUPTION, interval_stats_level(&disruptions->harm),
                 "%s evicted %s, and too few were ready until others had started, first at %s. At worst it "
                 "took %s of %s.",
                 evictor(worst->deletion),
                 format_count((double)MAX(disruptions->pods, worst->pods), "pod").text,
                 format_time(disruptions->harm.periods.first_s).text,
                 format_number((double)MIN(worst->pods, worst->replicas)).text,
                 format_count(worst->replicas, "replica").text);
    if (disruptions->harm.failed >= SOME_REQUESTS) {
        report_more(report, "About %s failed meanwhile.",
                    format_some_requests(disruptions->harm.failed).text);
    }
    report_during(report, &disruptions->harm);
    if (worst->deletion == DELETED_BY_INTERRUPTION) {
        fix_interruption(report, worst);
        return;
    }
    const PodTemplate *pod = &report->workload->pod;
    const BestPool home = best_pool(&report->spec->cluster, pod, pod_template_requests(pod));
    report_latest(report)->shared =
        g_strdup_printf("%s %d", report->spec->cluster.pools[home.index].name, (int)worst->deletion);
    report_fixes(report, worst, &home);
}

const Detector DETECT_NODE_DISRUPTION = {.state_size = sizeof(Disruptions),
                                         .interval_passed = note_interval,
                                         .on_event = note_eviction,
                                         .report = report_disruptions};
