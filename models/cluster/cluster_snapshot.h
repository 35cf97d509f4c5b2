/* The nodes of a cluster and the pods on them, as the scheduler and the node autoscalers see them.
 *
 * Alike pods are counted, not listed. Only ready nodes take pods, and none takes more requests than it can
 * allocate. Nodes belong to the caller, who reads their fields and changes them through these functions. */
#pragma once

#include "models/cluster/census.h"
#include "models/cluster/free_resources.h"

/* Pods of one shape are interchangeable. */
typedef struct {
    uint64_t replica_set; /* or any other owner */
    Resources requests;
    const PodTemplate *template;
    bool terminating; /* of the one pod that it was taken from; shapes are equal without it */
} PodShape;

bool pod_shape_equal(const PodShape *a, const PodShape *b);

/* The requests by which nodes are ranked: 100m and 200Mi stand in for none. */
Resources pod_shape_scored_requests(const PodShape *shape);

typedef struct {
    PodShape shape;
    int32_t count;
} PodGroup;

typedef enum {
    NODE_BOOTING,
    NODE_READY,
    NODE_TAINTED,  /* chosen for removal; some of its pods are yet to be evicted */
    NODE_DRAINING, /* its pods have been evicted */
    NODE_PHASES,
} NodePhase;

typedef struct {
    size_t slot;
    size_t pool;
    const NodeType *type;
    const char *zone; /* or NULL */
    size_t site;      /* in the census */
    NodePhase phase;
    FreeResources remaining; /* below zero while it is promised before others have ended */
    Resources scored;        /* the sum of its pods' scored requests */
    GArray *pods;            /* of PodGroup, none of them empty */

    /* The node autoscaler's notes. */
    TimeMs unneeded_since_ms; /* or TIME_NEVER */
    TimeMs recheck_ms;        /* it could not be removed, and is left alone until then */
    TimeMs system_pod_ms;     /* the creation of its newest kube-system pod; the caller keeps it */
    bool needs_drain;         /* it had pods to move when it was chosen */
    bool kept_by_budget;      /* nothing else stood in the way; for the caller to tell and reset */
} NodeInfo;

static inline bool node_info_is_staying(const NodeInfo *node)
{
    return node->phase == NODE_BOOTING || node->phase == NODE_READY;
}

enum {
    MARK_CHANGED = 0
};

typedef struct {
    const NodePool *pools; /* may be replaced by as many others */
    size_t pool_count;
    GPtrArray *nodes; /* of NodeInfo, by slot; NULL in a free slot */
    GArray *free_slots;
    Census *census;
    GHashTable *nodes_by_zone[POOLS_MOST]; /* each pool's count, by the zone's name */
    GByteArray *marks; /* by slot, for the node autoscaler; any change to a slot sets it to MARK_CHANGED */
    FreeIndex free_by_node;      /* of the ready nodes */
    GArray *disruptions_allowed; /* of int32_t, by budget; the caller renews it before a decision */
    GPtrArray *zones_down;       /* of names, which the caller keeps: no node can be added there */
    int32_t in_phase[NODE_PHASES];
    int32_t pool_size[POOLS_MOST];       /* in every phase */
    Resources pool_capacity[POOLS_MOST]; /* of the nodes that are not leaving */
} ClusterSnapshot;

void cluster_init(ClusterSnapshot *cluster, const NodePool *pools, size_t pool_count);
void cluster_clear(ClusterSnapshot *cluster); /* after its nodes have been removed */

int32_t cluster_size(const ClusterSnapshot *cluster);

static inline Family *cluster_family(const ClusterSnapshot *cluster, const PodShape *shape)
{
    return census_family(cluster->census, shape->replica_set, shape->template);
}

/* The site of a pool's type in the zone of that index (pool_place). */
size_t cluster_site(const ClusterSnapshot *cluster, size_t pool, const NodeType *type, size_t place);

/* Appends to `sites` (of size_t) those of the pool whose zones are up. */
void cluster_list_sites(const ClusterSnapshot *cluster, size_t pool, GArray *sites);

/* Lists the pool's places that are up, those with the fewest nodes first, and returns how many they are.
 * `planned` (by place; or NULL) counts nodes that are about to be added. */
size_t cluster_rank_places(const ClusterSnapshot *cluster, size_t pool, const int32_t *planned,
                           size_t places[ZONES_MOST]);

bool cluster_zone_is_down(const ClusterSnapshot *cluster, const char *zone); /* false for NULL */

/* False if all its zones are down. */
bool cluster_pool_is_up(const ClusterSnapshot *cluster, size_t pool);

/* Fills in `node` as an empty one that is booting. Without a `zone` it goes to the one, among the pool's that
 * are up, in which the pool has the fewest nodes. */
void cluster_add(ClusterSnapshot *cluster, NodeInfo *node, size_t pool, const NodeType *type,
                 const char *zone);
void cluster_remove(ClusterSnapshot *cluster, NodeInfo *node);
void cluster_set_phase(ClusterSnapshot *cluster, NodeInfo *node, NodePhase phase);

/* What the node would have left as another type, which may be less than nothing; and making it that type. */
FreeResources cluster_free_as(const NodeInfo *node, const NodeType *type);
void cluster_retype(ClusterSnapshot *cluster, NodeInfo *node, const NodeType *type);

void cluster_bind(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape);
/* Counts a pod that will be bound when those that it has preempted are gone. */
void cluster_promise(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape);
void cluster_unbind(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape);
/* A bound pod starts to end. It keeps its resources, but spread constraints no longer count it. */
void cluster_note_terminating(ClusterSnapshot *cluster, const NodeInfo *node, const PodShape *shape);
/* A bound pod is resized, on a node in any phase. */
void cluster_reshape(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *from, const PodShape *to);
