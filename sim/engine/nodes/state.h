/* What the adapters in this folder share: the nodes, and the pending pods. Its files are listed below from
 * the lowest layer up, and nodes.c is above them all. */
#pragma once

#include "models/cluster/cluster_autoscaler.h"
#include "models/cluster/consolidation.h"
#include "models/cluster/scheduler.h"
#include "sim/engine/node.h"
#include "sim/engine/nodes/nodes.h"
#include "sim/engine/pods/pod.h"

/* Of a queue's first pod when it took its place. No two are equal. */
typedef struct {
    int32_t priority;
    TimeMs since_ms;
    uint64_t replica_set;
    uint32_t pod;
} QueueRank;

/* Pending pods of one shape, oldest first. If one fits nowhere, none does. */
typedef struct {
    QueueRank rank; /* first, so that a queue is compared as its rank */
    PodShape shape;
    GQueue pods;
    GSequenceIter *place;             /* in `active` or in `unschedulable` */
    uint32_t announced_unschedulable; /* the newest pod with an EVENT_POD_UNSCHEDULABLE */
    uint32_t announced_no_scale_up;   /* likewise, for EVENT_NO_NODE_HELPS */
} PendingQueue;

typedef struct {
    Scheduler scheduler;
    GHashTable *queues;                /* of PendingQueue, by shape */
    GSequence *active, *unschedulable; /* of PendingQueue, by priority and then age */
    GQueue nominees;                   /* of Pod */
    int32_t lowest_priority;           /* of all pods that have had a node */
    bool capacity_freed;               /* since the unschedulable ones were tried */
    Timer timer;
} Scheduling;

typedef struct {
    ClusterAutoscaler autoscaler;
    Timer timer;
    TimeMs due_ms;
    bool has_system_pods;
} Autoscaling;

typedef struct {
    Timer batch_timer, pass_timer;
    TimeMs batch_opened_ms; /* or TIME_NEVER */
    TimeMs last_pass_ms, pass_due_ms;
    TimeMs kept_notice_ms; /* when it next looks for nodes that only a disruption budget keeps */
    Consolidation move;    /* waits to be checked again */
} Karpenter;

/* The cost of the nodes until `until_ms`, and the rate since. */
typedef struct {
    TimeMs until_ms;
    double node_s, cost;
    double price_per_hour;
} CostCounter;

struct Nodes {
    World *world;
    ClusterSnapshot cluster;
    GQueue all; /* of Node, gone ones too */
    uint32_t made[POOLS_MOST];
    int32_t most_ready;
    CostCounter cost_counter;
    NodeFailures failures;
    Scheduling scheduling;
    Autoscaling autoscaling;
    Karpenter karpenter;
};

static inline Node *node_of(NodeInfo *info)
{
    return (Node *)info;
}

static inline PodShape shape_of(const Pod *pod)
{
    return (PodShape){(uint64_t)pod->workload_index << 32 | pod->revision, pod->requests, pod->template,
                      pod->terminating};
}

static inline const NodePool *pool_of(const Node *node)
{
    return &node->nodes->cluster.pools[node->info.pool];
}

static inline bool node_is_spot(const Node *node)
{
    return node->info.type->spot;
}

/* NULL if its pool has no zones. */
static inline const char *node_zone(const Node *node)
{
    return node->info.zone;
}

static inline bool nodes_zone_is_down(const Nodes *nodes, const char *zone)
{
    return cluster_zone_is_down(&nodes->cluster, zone);
}

/* No node is added in a zone that is down. The name must outlive the run. */
static inline void nodes_set_zone_down(Nodes *nodes, const char *zone, bool down)
{
    guint place = 0;
    if (g_ptr_array_find_with_equal_func(nodes->cluster.zones_down, zone, g_str_equal, &place)) {
        g_ptr_array_remove_index(nodes->cluster.zones_down, place);
    }
    if (down) {
        g_ptr_array_add(nodes->cluster.zones_down, (char *)zone);
    }
}

static inline bool karpenter_runs(const Nodes *nodes)
{
    return nodes->world->spec->cluster.autoscaler == NODE_AUTOSCALER_KARPENTER;
}

/* The scheduler's choice among the nodes that exist, or NULL. */
static inline Node *nodes_choose(Nodes *nodes, const PodShape *shape)
{
    return node_of(scheduler_choose(&nodes->scheduling.scheduler, &nodes->cluster, shape));
}

/* node_lifecycle.c. At the limit on nodes the first four fail the run, and give NULL or false, as
 * they do if all zones of the pool are down. A NULL zone is left to the pool. */
Node *node_add_ready(Nodes *nodes, size_t pool);
bool node_request(Nodes *nodes, size_t pool, const char *why);
Node *node_add_ready_type(Nodes *nodes, size_t pool, const NodeType *type, const char *zone);
bool node_request_type(Nodes *nodes, size_t pool, const NodeType *type, const char *zone, const char *why);
void node_admit(Node *node, Pod *pod);
void node_admit_promised(Node *node, Pod *pod); /* the cluster counts it already */
void node_release(Node *node, Pod *pod);
void node_notice_pods_changed(Node *node);
void node_keep_image(Node *node, const Pod *pod);
void node_retire(Node *node, const char *why, DrainRules rules); /* taints, drains and deletes it */
void node_free(Node *node);
void nodes_start_pod(Nodes *nodes, Pod *pod); /* pulls its image to pod->node, and calls pod_bind */
void nodes_restore_minimums(Nodes *nodes);
void nodes_count_disruptions(Nodes *nodes); /* renews the cluster's `disruptions_allowed` */
void nodes_notify_changed(Nodes *nodes);    /* the `cluster_changed` hooks */
void nodes_notify_freed(Nodes *nodes);      /* the `capacity_freed` hooks, and then those */

/* reasons.c: sentences for the caller to free. */
char *reason_unschedulable(const Nodes *nodes, const PodShape *shape);
char *reason_no_pool_helps(const Nodes *nodes, const PodShape *shape);

/* initial_nodes.c: a node for a pod of time 0, which is added if a pool's `initial` is left open; or NULL. */
Node *initial_node_for(Nodes *nodes, const PodShape *shape);

/* preempting.c */
bool preempting_is_possible(const Nodes *nodes, const PodShape *shape); /* a quick test that may err to yes */
Node *preempting_delete_victims(Nodes *nodes,
                                const Pod *pod); /* deletes the victims; NULL if that helps nowhere */
void preempting_nominate(Node *node, Pod *pod);
void preempting_withdraw(Nodes *nodes, Pod *pod);
void preempting_bind_nominees(Nodes *nodes);

/* scheduling.c */
void scheduling_init(Nodes *nodes);
void scheduling_clear(Nodes *nodes);
void scheduling_enqueue(Nodes *nodes, Pod *pod);
void scheduling_forget(Nodes *nodes, Pod *pod);

/* Announces the last `count` pods of the queue, but none up to number `*announced`, which it moves on. */
void pending_queue_announce(Nodes *nodes, const PendingQueue *queue, uint32_t *announced, guint count,
                            EventKind kind, char *(*explain)(const Nodes *nodes, const PodShape *shape));

/* autoscaling.c and karpenter.c. At most one of them is started. */
void autoscaling_init(Nodes *nodes);
void karpenter_init(Nodes *nodes);
void karpenter_clear(Nodes *nodes);
