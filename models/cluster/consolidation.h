/* Karpenter's consolidation: which nodes to delete, or to replace by one that costs less.
 *
 * There is no threshold. A node goes if its pods fit elsewhere and its pool's budget allows it. */
#pragma once

#include "models/cluster/provisioning.h"

enum {
    CONSOLIDATION_PERIOD_MS = 10000,     /* between passes that find nothing */
    CONSOLIDATION_VALIDATION_MS = 15000, /* a move waits this long, and is then checked again */
};

/* A ready node that has been quiet for its pool's consolidateAfter, and whose pods may all be evicted. */
typedef struct {
    const NodeInfo *node;
    GArray *pods; /* of PodGroup: those that would need another node, so none that is terminating */
    double gain;  /* its price over its disruption cost; set by consolidation_plan */
} Candidate;

/* No slots: there is nothing to do. */
typedef struct {
    GArray *slots; /* of size_t: the nodes that go */
    DisruptionReason reason;
    const NodeType *replacement; /* or NULL */
    size_t replacement_pool;
    const char *replacement_zone;
} Consolidation;

void consolidation_clear(Consolidation *move);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Consolidation, consolidation_clear)

/* One pass over an array of Candidate, which it sorts: empty nodes, else several together, else one. */
Consolidation consolidation_plan(ClusterSnapshot *cluster, GArray *candidates, int64_t now_unix_s);

/* Whether a move that was planned earlier can still be made. */
bool consolidation_holds(ClusterSnapshot *cluster, GArray *candidates, const Consolidation *move,
                         int64_t now_unix_s);
