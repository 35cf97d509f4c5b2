/* Karpenter's provisioner: the nodes that it launches for a batch of pods.
 *
 * A claim keeps every type of its pool that still holds its pods, and takes pods until none would be left. So
 * a batch gets few nodes rather than cheap ones. */
#pragma once

#include "models/cluster/trial.h"

/* What a pool may still add. */
typedef struct {
    Resources capacity;
    int32_t nodes;
    int32_t claims; /* opened so far; they take its zones in turn */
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
    uint64_t words[TYPES_MOST / 64];
} TypeSet;

typedef struct {
    size_t pool;
    const char *zone; /* settled by its first pod */
    TypeSet types;    /* those of the pool that are still possible */
    size_t type;      /* the first of them */
    Resources requests;
    int32_t pods;
    size_t slot; /* in the trial */
} NodeClaim;

/* The first that is still possible, which is the one that is launched. */
const NodeType *claim_type(const ClusterSnapshot *cluster, const NodeClaim *claim);

/* Sorts an array of PodGroup into the order in which Karpenter places them: most CPU, then memory, first. */
void provisioning_sort(GArray *groups);

/* Karpenter's scheduling simulation. The nodes that are leaving take no part in it, nor do their pods. */
typedef struct {
    Trial trial;
    Allowances left;
    GArray *claims;          /* of NodeClaim */
    GPtrArray *claimed_pods; /* for each claim, an array of PodGroup */
    GArray *offered;         /* of size_t: the sites of all pools, once a spread constraint has asked */
} Provisioner;

void provisioner_init(Provisioner *provisioner, ClusterSnapshot *cluster);
void provisioner_clear(Provisioner *provisioner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Provisioner, provisioner_clear)

/* Puts the pods on nodes, else in claims, and opens more claims until there are `most`. Preferences hold
 * unless no new node could meet them. Returns how many pods found no place. */
int32_t provisioner_place(Provisioner *provisioner, const PodGroup *pods, guint most);

/* Drops the claims, and goes back to that mark of its trial. The allowances are the caller's to restore. */
void provisioner_undo(Provisioner *provisioner, guint mark);

/* The node that it would launch for this one pod; false if there is none. */
bool provisioning_first_claim(const ClusterSnapshot *cluster, const Allowances *left, const Filter *filter,
                              NodeClaim *claim);

/* The claims for a batch (of PodGroup), once ready and booting nodes are full. The batch is
 * sorted, and each count becomes that of the pods for which no node can be had. */
GArray *provisioning_plan(ClusterSnapshot *cluster, GArray *batch);
