/* kube-scheduler's preemption: which pods of lower priority are deleted from a node, and which node loses
 * least.
 *
 * Disruption budgets are spared where that is possible, and broken where it is not. */
#pragma once

#include "models/cluster/filter.h"

/* A pod on the node whose priority is lower than the newcomer's. */
typedef struct {
    PodShape shape;
    TimeMs started_ms;
    void *pod;          /* the caller's */
    bool breaks_budget; /* set by preemption_choose_victims */
} Occupant;

typedef struct {
    int32_t broken_budgets, top_priority;
    int64_t priority_sum; /* each raised to be at least 0 */
    int32_t victims;
    TimeMs top_started_ms; /* the first start among those of the top priority */
} PreemptionCost;

/* Whether its resources would hold the pod if every pod of lower priority left the node. A quick test. */
bool preemption_can_help(const NodeInfo *node, const FreeResources *need, int32_t priority);

/* Leaves in `occupants` those that must go for the filter to pass. There are no victims if that is not
 * enough. */
PreemptionCost preemption_choose_victims(ClusterSnapshot *cluster, const NodeInfo *node, Filter *filter,
                                         GArray *occupants);

bool preemption_is_cheaper(const PreemptionCost *a, const PreemptionCost *b);

/* How many nodes it compares before it stops looking. */
int32_t preemption_sample_size(int32_t nodes);
