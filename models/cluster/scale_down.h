/* The Cluster Autoscaler's scale-down: which nodes the cluster can do without, and which of them go now.
 *
 * A node is unneeded if little of it is requested, no pod blocks it, and its pods fit on the other ready
 * nodes, together with the pods of every other unneeded node. */
#pragma once

#include "models/cluster/cluster_autoscaler_options.h"
#include "models/cluster/fleet.h"

/* The larger of its requested shares of CPU and memory; of a node with GPUs, the share of those. */
double scale_down_utilization(const ClusterAutoscalerOptions *options, const FleetNode *node);

/* Renews each node's `unneeded_since_ms` and `recheck_ms`, and appends the unneeded ones to `unneeded`, empty
 * ones first. Returns the first moment at which it could find otherwise in an unchanged fleet. */
TimeMs scale_down_survey(const ClusterAutoscalerOptions *options, Fleet *fleet, GPtrArray *unneeded,
                         TimeMs now_ms);

/* Keeps in `unneeded` the nodes that go now; none of a pool goes before its `allowed_from_ms`. Returns when
 * the next of the others is due, unless it waits for the fleet to change. */
TimeMs scale_down_choose(const ClusterAutoscalerOptions *options, const Fleet *fleet,
                         const TimeMs *allowed_from_ms, GPtrArray *unneeded, TimeMs now_ms);
