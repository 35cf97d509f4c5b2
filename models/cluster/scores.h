/* kube-scheduler's score plugins, with the weights of its default profile. */
#pragma once

#include "models/cluster/cluster_snapshot.h"

typedef struct {
    NodeInfo *node;
    int64_t score;
    double raw; /* of the plugin at work */
} ScoredNode;

/* Sets the score of each feasible node: higher is better. */
void scores_assign(const ClusterSnapshot *cluster, const PodShape *pod, int kubernetes_minor,
                   ScoredNode *nodes, size_t count);
