/* The nodes that a cluster can have, and which pods they accept. Plain data. */
#pragma once

#include "models/cluster/karpenter_options.h"

/* What DaemonSets take of each node, out of its allocatable resources and its pod slots. */
typedef struct {
    Resources requests;
    int32_t pods;
    const PodTemplate *const *templates; /* of those pods */
} DaemonLoad;

typedef struct {
    const char *name; /* an instance type, or the pool's name */
    Resources capacity, allocatable;
    int32_t max_pods;
    double price_per_hour;
    DaemonLoad daemons;
    const Label *labels; /* beside those of its pool */
    size_t label_count;
    const NamedAmount *extras; /* allocatable */
    size_t extra_count;
} NodeType;

/* The processors that a program on it sees. */
int32_t node_type_cores(const NodeType *type);

enum {
    POOL_INITIAL_AS_NEEDED = -1, /* `initial` left out: as many nodes as the pods of time 0 need */
    POOLS_MOST = 64,
};

/* One bit for each pool, by its index. */
typedef uint64_t PoolSet;

static inline PoolSet pool_set_of(size_t pool)
{
    return UINT64_C(1) << pool;
}

typedef struct {
    const char *name;
    const NodeType *types; /* one, except under Karpenter, which chooses; cheapest first */
    size_t type_count;
    int32_t min, max, initial;
    int32_t priority; /* for the Cluster Autoscaler's priority expander */
    TimeMs boot_ms;   /* from the request until it takes pods; billed */
    const Label *labels;
    size_t label_count;
    const Taint *taints;
    size_t taint_count;
    const char *const *zones; /* over which its nodes are dealt; there may be none */
    size_t zone_count;
    bool spot;
    KarpenterRules karpenter;
} NodePool;

/* The first label that the pod selects and the pool lacks, or NULL. */
const Label *node_pool_missing_label(const NodePool *pool, const PodTemplate *pod);

/* The first of the pool's taints that the pod does not tolerate, or NULL. */
const Taint *node_pool_repelling_taint(const NodePool *pool, const PodTemplate *pod);

/* Whether its labels and taints let the pod onto its nodes, whatever their size. */
static inline bool node_pool_admits(const NodePool *pool, const PodTemplate *pod)
{
    return !node_pool_missing_label(pool, pod) && !node_pool_repelling_taint(pool, pod);
}
