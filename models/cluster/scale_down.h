/* The Cluster Autoscaler's scale-down: which nodes the cluster can do without, and which of them go now.
 *
 * A node is unneeded if little of it is requested, no pod blocks it, and its pods fit on the other ready
 * nodes, together with the pods of every other unneeded node. Those pods also use up their disruption
 * budgets. */
#pragma once

#include "models/cluster/cluster_autoscaler_options.h"
#include "models/cluster/cluster_snapshot.h"

/* The larger of its requested shares of CPU and memory; of a node with GPUs, the share of those.
 * DaemonSets count, unless the options take them out of both the requests and the node. */
double scale_down_utilization(const ClusterAutoscalerOptions *options, const NodeInfo *node);

/* A pod in kube-system that keeps its node while it is young: no budget selects it, nor is it safe to evict.
 */
bool scale_down_is_system_pod(const PodTemplate *pod);

/* What one survey leaves for the next, which looks again only at the nodes that have changed. Starts zeroed.
 */
typedef struct {
    const ClusterAutoscalerOptions *options;
    bool above_minimum[POOLS_MOST];
    TimeMs recheck_ms; /* no node that is left alone is due earlier */
    int64_t unneeded;
} Survey;

/* Renews each node's `unneeded_since_ms` and `recheck_ms`, and appends the unneeded ones to `unneeded`, empty
 * ones first. Returns the first moment at which it could find otherwise in an unchanged cluster. */
TimeMs scale_down_survey(Survey *survey, const ClusterAutoscalerOptions *options, ClusterSnapshot *cluster,
                         GPtrArray *unneeded, TimeMs now_ms);

/* After a survey: keeps in `unneeded` the nodes that go now; none of a pool goes before its
 * `allowed_from_ms`. Returns when the next of the others is due, unless it waits for a change. */
TimeMs scale_down_choose(const ClusterAutoscalerOptions *options, const ClusterSnapshot *cluster,
                         const TimeMs *allowed_from_ms, GPtrArray *unneeded, TimeMs now_ms);
