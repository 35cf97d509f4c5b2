/* Karpenter's provisioner: the nodes that it launches for a batch of pods.
 *
 * A claim keeps every type of its pool that still holds its pods, and takes pods until none would be left. So
 * a batch gets few nodes rather than cheap ones. A pool's types must be sorted by price, cheapest first. */
#pragma once

#include "models/cluster/cluster_snapshot.h"

/* What a pool may still add. */
typedef struct {
    Resources capacity;
    int32_t nodes;
} Allowance;

typedef struct {
    Allowance of[POOLS_MOST];
} Allowances;

/* Nodes that are leaving count towards a pool's `max`, but not towards its limits. */
Allowances allowances_of(const ClusterSnapshot *cluster);

/* A negative count gives capacity back. */
void allowance_charge(Allowance *allowance, const NodeType *type, int32_t count);
bool allowance_covers(const Allowance *allowance, const NodeType *type);

typedef struct {
    size_t pool;
    uint64_t types; /* one bit for each of the pool's that is still possible */
    Resources requests;
    int32_t pods;
} NodeClaim;

/* The cheapest that is still possible, which is the one that is launched on demand. */
const NodeType *claim_type(const ClusterSnapshot *cluster, const NodeClaim *claim);

/* Sorts an array of PodGroup into the order in which Karpenter places them: most CPU, then memory, first. */
void provisioning_sort(GArray *groups);

/* Puts `count` such pods in `claims` (of NodeClaim), and opens more until there are `most`. Returns how many
 * found no place. */
int32_t provisioning_claim(const ClusterSnapshot *cluster, Allowances *left, GArray *claims, guint most,
                           const PodShape *shape, int32_t count);

/* The claims for a batch (of PodGroup), once ready and booting nodes are full. The batch is
 * sorted, and each count becomes that of the pods for which no node can be had. */
GArray *provisioning_plan(const ClusterSnapshot *cluster, GArray *batch);
