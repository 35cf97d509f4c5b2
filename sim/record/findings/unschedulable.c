/* Pods wait for a node: one that is on its way, or one that will never come. */
#include <string.h>

#include "models/cluster/cluster_autoscaler.h"
#include "models/cluster/filter.h"
#include "sim/record/findings/detector.h"
#include "sim/record/findings/node_advice.h"

typedef struct {
    IntervalStats intervals;
    char *why_pending, *why_no_node; /* the latest of each */
    int32_t most_pending;
    double peak_rps;
} Waits;

static void note_reason(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Waits *waits = state;
    if (event->kind == EVENT_POD_UNSCHEDULABLE) {
        g_free(waits->why_pending);
        waits->why_pending = g_strdup(event->text);
    } else if (event->kind == EVENT_NO_NODE_HELPS) {
        g_free(waits->why_no_node);
        waits->why_no_node = g_strdup(event->text);
    }
}

static void note_minute(void *state, const Interval *minute)
{
    Waits *waits = state;
    const double pending_s = minute->now->pending_s - minute->before->pending_s;
    interval_stats_add(&waits->intervals, minute, pending_s);
    waits->most_pending = MAX(waits->most_pending, minute->now->pending);
    if (pending_s > 0) {
        waits->peak_rps = fmax(waits->peak_rps, minute->rps);
    }
}

static void report_taints(Report *report)
{
    const ClusterSpec *cluster = &report->spec->cluster;
    for (size_t i = 0; i < cluster->pool_count; i++) {
        const Taint *taint = node_pool_repelling_taint(&cluster->pools[i], &report->workload->pod);
        if (taint) {
            report_more(report, "Pool %s has the taint %s, which the pod does not tolerate.",
                        cluster->pools[i].name, taint->key);
        }
    }
}

/* What to change about the rule that the scheduler's message names, or NULL if it names none. */
static const char *rule_fix(const char *message)
{
    static const char *const FIXES[OBSTACLE_KINDS] = {
        [OBSTACLE_PORTS] =
            "A host port allows one such pod on a node: put a Service in place of hostPort or hostNetwork.",
        [OBSTACLE_SPREAD_LABEL] = "Give the pools the label that the spread constraint has as its "
                                  "topologyKey, or use whenUnsatisfiable: ScheduleAnyway.",
        [OBSTACLE_SPREAD] = "Have room in every domain of the spread constraint, and as many domains as its "
                            "minDomains; or use whenUnsatisfiable: ScheduleAnyway.",
        [OBSTACLE_AFFINITY] =
            "Have room beside the pods that its podAffinity selects, or make that a preferred term.",
        [OBSTACLE_ANTI_AFFINITY] =
            "A required podAntiAffinity allows one such pod in each domain of its topologyKey: make it a "
            "preferred term, or use a topology spread constraint.",
        [OBSTACLE_OTHERS_ANTI_AFFINITY] = "Another workload's required podAntiAffinity selects these pods: "
                                          "narrow its labelSelector, or make it a preferred term."};
    if (message && strstr(message, obstacle_text(OBSTACLE_SPREAD_LABEL))) {
        return FIXES[OBSTACLE_SPREAD_LABEL]; /* its words include those of the next */
    }
    for (Obstacle obstacle = 0; message && obstacle < OBSTACLE_KINDS; obstacle++) {
        if (FIXES[obstacle] && strstr(message, obstacle_text(obstacle))) {
            return FIXES[obstacle];
        }
    }
    return NULL;
}

/* Returns false if some pool's labels suit the pod. */
static bool report_unselected(Report *report)
{
    const ClusterSpec *cluster = &report->spec->cluster;
    const PodTemplate *pod = &report->workload->pod;
    const Label *label = NULL;
    for (const NodePool *pool = cluster->pools; pool < cluster->pools + cluster->pool_count; pool++) {
        for (size_t i = 0; i < pool->type_count * pool_place_count(pool); i++) {
            const Site site = {pool, &pool->types[i % pool->type_count],
                               pool_place(pool, i / pool->type_count)};
            if (site_is_selected(&site, pod)) {
                return false;
            }
            label = label ? label : site_missing_label(&site, pod);
        }
    }
    report_more(report, "No pool matches its node affinity/selector.");
    if (label) {
        report_fix(report,
                   "Give a pool the labels of its nodeSelector, such as %s=%s, or correct the selector.",
                   label->key, label->value);
    } else {
        report_fix(
            report,
            "Give a pool the labels that its required nodeAffinity asks for, or make that a preferred term.");
    }
    return true;
}

static void report_no_pool(Report *report, const Waits *waits)
{
    const Resources requests = pod_template_requests(&report->workload->pod);
    report_raise(
        report, CODE_UNSCHEDULABLE, LEVEL_ERROR,
        "No pool has a node that takes this pod even when empty. It requests: cpu %s, memory %s, GPUs %s.",
        format_cpu((double)requests.of[RESOURCE_CPU] / 1000).text,
        format_bytes((double)requests.of[RESOURCE_MEMORY]).text,
        format_number((double)requests.of[RESOURCE_GPU]).text);
    report_taints(report);
    const PlacementRules *rules = placement_rules_of(&report->workload->pod);
    for (size_t i = 0; i < rules->extra_count; i++) {
        report_more(report, "It also requests %s of %s.", format_number((double)rules->extras[i].amount).text,
                    rules->extras[i].name);
    }
    if (report_unselected(report)) {
        return;
    }
    if (waits->why_pending && strstr(waits->why_pending, obstacle_text(OBSTACLE_PORTS))) {
        report_fix(report, "Use a host port that no DaemonSet has.");
        return;
    }
    if (report->spec->cluster.autoscaler == NODE_AUTOSCALER_KARPENTER) {
        report_fix(report,
                   "Request less (requests.cpu, requests.memory), or let a pool whose labels and taints suit "
                   "the pod choose larger types (a NodePool's requirements, or `types`).");
        return;
    }
    report_fix(report,
               "Request less (requests.cpu, requests.memory), or add to cluster.pools one with larger "
               "nodes whose labels and taints suit the pod.");
}

/* What the load at its peak called for, within the HPA's range. */
static double pods_at_peak(const Report *report, const Waits *waits)
{
    const WorkloadSpec *workload = report->workload;
    if (!workload_is_autoscaled(workload)) {
        return report->run->replicas_max;
    }
    const double by_load = workload_pods_for_load(workload, &report->spec->kubernetes, waits->peak_rps);
    return fmax(report->run->replicas_max, fmin(by_load, workload->range.max));
}

/* A NodePool has no minimum: only pods keep its nodes. */
static void keep_nodes_by_pods(Report *report, const Waits *waits, bool loses_nodes)
{
    const WorkloadSpec *workload = report->workload;
    const double pods = fmin(pods_at_peak(report, waits), workload->range.max);
    if (!loses_nodes && workload_is_autoscaled(workload) && pods > workload->range.min) {
        report_fix_by_reserve(report, pods);
    }
    report_fix(report, "Karpenter keeps no spare capacity; placeholder pods of low priority do.");
}

/* Whether a rule keeps the pod off a new node of the pool as well. */
static bool is_beyond_nodes(const Waits *waits, const PodTemplate *pod)
{
    if (waits->why_no_node) {
        return rule_fix(waits->why_no_node) != NULL;
    }
    const PlacementRules *rules = placement_rules_of(pod);
    bool over_nodes_only = true;
    for (size_t i = 0; i < rules->pod_rule_count; i++) {
        const PodRule *rule = &rules->pod_rules[i];
        over_nodes_only &= !rule->required ||
                           (rule->kind != RULE_AFFINITY && g_str_equal(rule->topology_key, LABEL_HOSTNAME));
    }
    return !over_nodes_only && waits->why_pending && rule_fix(waits->why_pending) &&
           !strstr(waits->why_pending, obstacle_text(OBSTACLE_EXTRA_RESOURCE));
}

static void report_full(Report *report, const Waits *waits, const BestPool *home)
{
    const ClusterSpec *cluster = &report->spec->cluster;
    const NodePool *pool = &cluster->pools[home->index];
    const bool fixed = cluster->autoscaler == NODE_AUTOSCALER_NONE;
    report_raise(report, CODE_UNSCHEDULABLE, LEVEL_WARNING,
                 "Pods were Pending for %s (%s), and no node was added: %s.",
                 format_duration(waits->intervals.total_s).text,
                 waits->why_pending ? waits->why_pending : "no node has the free resources",
                 fixed ? "the cluster has no node autoscaler" : waits->why_no_node);
    report_harm(report, &waits->intervals);
    if (waits->why_no_node && strstr(waits->why_no_node, HALT_FLAG)) {
        report_fix(report,
                   "Spread the nodes over three zones or more, or keep enough of them in each zone to "
                   "carry the load without the others.");
        return;
    }
    const char *by_rule =
        rule_fix(waits->why_pending) ? rule_fix(waits->why_pending) : rule_fix(waits->why_no_node);
    if (by_rule) {
        report_fix(report, "%s", by_rule);
    }
    if (is_beyond_nodes(waits, &report->workload->pod)) {
        return;
    }
    const double short_of =
        MAX(waits->most_pending, 1) + pods_at_peak(report, waits) - report->run->replicas_max;
    const double more = short_of / home->pods_per_node;
    report_latest(report)->shared = g_strdup(pool->name);
    report_fix(report,
               fixed ? "Give pool %s more nodes, or a node autoscaler (cluster.autoscaler)."
                     : "Let pool %s grow further.",
               pool->name);
    if (cluster->autoscaler == NODE_AUTOSCALER_KARPENTER) {
        report_raise_limits(report, home, more);
        return;
    }
    const double had = !fixed                                    ? pool->max
                       : pool->initial == POOL_INITIAL_AS_NEEDED ? report->result->nodes_max
                                                                 : pool->initial;
    report_add_nodes(report, home, had, more, fixed ? "initial" : "max");
    if (!fixed && waits->intervals.failed >= SOME_REQUESTS) {
        report_fix(report, "Have the nodes of pool %s ready before the peak: new ones come too late.",
                   pool->name);
        report_add_nodes(report, home, had, more, "min");
    }
}

static void report_boot(Report *report, const Waits *waits, const BestPool *home)
{
    const NodePool *pool = &report->spec->cluster.pools[home->index];
    report_raise(
        report, CODE_NODE_WAIT, interval_stats_level(&waits->intervals),
        "Pods were Pending for %s in all while they waited for a node; a new one of pool %s takes %s "
        "to boot.",
        format_duration(waits->intervals.total_s).text, pool->name, format_ms(pool->boot_ms).text);
    report_harm(report, &waits->intervals);
    report_latest(report)->shared = g_strdup(pool->name);
    const int32_t lost = report_most_killed(report, TIMED_KILL_NODES);
    if (lost > 0) {
        report_more(report, "The scenario kills up to %s at once.", format_count(lost, "node").text);
    }
    if (report->spec->cluster.autoscaler == NODE_AUTOSCALER_KARPENTER) {
        keep_nodes_by_pods(report, waits, lost > 0);
        return;
    }
    const double at_peak =
        fmax(report->result->nodes_max, ceil(pods_at_peak(report, waits) / home->pods_per_node));
    const double nodes = fmin(at_peak, pool->max) + lost;
    if (nodes > pool->min) {
        report_fix(report, "Pay for nodes that stand ready.");
        report_set_nodes(report, home, nodes, "min");
    }
    report_fix(report, "Placeholder pods of low priority keep spare capacity at any size.");
}

/* It waits for nodes so that others need not. */
static bool is_placeholder(const WorkloadSpec *workload)
{
    return workload->pod.priority < 0 && !workload_has_traffic(workload);
}

static void report_waits(const void *state, Report *report)
{
    const Waits *waits = state;
    const ClusterSpec *cluster = &report->spec->cluster;
    const WorkloadSpec *workload = report->workload;
    if (!cluster->present || (workload->replicas == 0 && !workload_is_autoscaled(workload))) {
        return;
    }
    const BestPool home = best_pool(cluster, &workload->pod, pod_template_requests(&workload->pod));
    if (!home.type) {
        report_no_pool(report, waits);
    } else if (waits->intervals.total_s < NOTABLE_S) {
        return;
    } else if (waits->why_no_node || cluster->autoscaler == NODE_AUTOSCALER_NONE) {
        report_full(report, waits, &home);
    } else if (!is_placeholder(workload)) {
        report_boot(report, waits, &home);
    }
}

static void clear(void *state)
{
    Waits *waits = state;
    g_free(waits->why_pending);
    g_free(waits->why_no_node);
}

const Detector DETECT_UNSCHEDULABLE = {.state_size = sizeof(Waits),
                                       .minute_passed = note_minute,
                                       .on_event = note_reason,
                                       .report = report_waits,
                                       .clear = clear};
