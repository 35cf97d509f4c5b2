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
    bool spot;
} NodeType;

/* The processors that a program on it sees. */
int32_t node_type_cores(const NodeType *type);

enum {
    POOL_INITIAL_AS_NEEDED = -1, /* `initial` left out: as many nodes as the pods of time 0 need */
    POOLS_MOST = 64,
    ZONES_MOST = 64,   /* of a pool */
    TYPES_MOST = 1024, /* of a pool */
};

typedef struct {
    const char *name;
    const NodeType *types; /* one, except under Karpenter, which takes the first that suits */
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
    bool spot;                        /* some of its types are */
    const Requirements *requirements; /* of a NodePool manifest; else NULL */
    KarpenterRules karpenter;
} NodePool;

/* The first of the pool's taints that keeps the pod off, or NULL. */
const Taint *node_pool_repelling_taint(const NodePool *pool, const PodTemplate *pod);

/* How many it does not tolerate, PreferNoSchedule ones too. */
int32_t node_pool_untolerated_taints(const NodePool *pool, const PodTemplate *pod);
