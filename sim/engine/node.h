/* A node during a run. Pods read it, and only nodes/ changes it. */
#pragma once

#include "models/cluster/cluster_snapshot.h"
#include "sim/engine/world.h"

/* How a node autoscaler empties a node. Evictions obey PodDisruptionBudgets. */
typedef struct {
    PodDeletion deletion;
    TimeMs delay_ms;     /* before the first evictions */
    TimeMs timeout_ms;   /* after refusals for this long, the node is put back to use; or TIME_NEVER */
    TimeMs max_grace_ms; /* from the last eviction until the node goes anyway; or TIME_NEVER */
} DrainRules;

/* A node's pods that are not terminating, as Karpenter last saw them. */
typedef struct {
    GArray *groups;            /* of PodGroup; NULL once the pods have changed */
    TimeMs protected_until_ms; /* by do-not-disrupt; the latest among them */
    bool under_budget;         /* any of them */
} Movable;

typedef enum {
    NODE_ALIVE,
    NODE_SILENT,    /* dead, and still Ready to Kubernetes */
    NODE_NOT_READY, /* dead, and known to be */
} NodeHealth;

typedef struct {
    NodeHealth health;
    bool terminated;   /* its machine is gone for good, or has had notice of that */
    TimeMs noticed_ms; /* once it is dead: when it becomes NotReady */
    TimeMs tainted_ms; /* when its pods' tolerations begin to run out */
    TimeMs orphans_ms; /* when the pods of its deleted Node object are collected; or TIME_NEVER */
    Timer timer;
} NodeFailure;

/* Of all nodes. */
typedef struct {
    Random random;
    int32_t not_ready; /* in the cluster */
    GPtrArray *zone_outages;
} NodeFailures;

struct Node {
    NodeInfo info; /* first, so that a model's choice leads back here */
    Nodes *nodes;
    char *name;
    GQueue pods;
    Movable movable;
    GArray *images; /* present or being pulled */
    TimeMs pulls_end_ms;
    TimeMs requested_ms, pods_changed_ms;
    bool launched;        /* else it was there at time 0 */
    Timer timer;          /* its boot, or the next step of its removal */
    char *removal_reason; /* once it is leaving */
    DrainRules drain;
    TimeMs drain_since_ms;
    NodeFailure failure;
    bool gone; /* out of the cluster, and kept until its last pod is released */
    GList link;
};

static inline const NodeType *node_type(const Node *node)
{
    return node->info.type;
}
