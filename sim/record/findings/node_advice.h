/* What the cluster's nodes allow a fix to ask for. */
#pragma once

#include "sim/record/findings/advice.h"

/* The pool whose empty nodes hold the most of the workload's pods. */
typedef struct {
    size_t index;
    double pods_per_node;
    const NodeType *type; /* NULL: no pool takes the pod */
} BestPool;

BestPool best_pool(const ClusterSpec *cluster, const PodTemplate *pod, Resources requests);

/* Has the latest fix set the pool's `key` ("min", "max" or "initial"), and the others that must follow it. */
void report_set_nodes(Report *report, const BestPool *home, double nodes, const char *key);

/* The same, for `more` nodes than today on behalf of this workload. */
void report_add_nodes(Report *report, const BestPool *home, double today, double more, const char *key);

/* Has it raise each limit of a Karpenter pool by that many nodes of the type that holds the most pods. */
void report_raise_limits(Report *report, const BestPool *home, double more);

/* The CPU that pods can have on the largest node that suits this one; INT64_MAX if no node is known. */
int64_t largest_node_milli(const ClusterSpec *cluster, const PodTemplate *pod);

/* Adds to the latest fix the nodes that the run's pods need at this CPU request, if their pool cannot grow so
 * far. */
void report_nodes_for(Report *report, const PodTemplate *pod, int64_t request_milli);
