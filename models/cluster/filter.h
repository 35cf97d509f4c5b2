/* Whether a pod may go to a node: kube-scheduler's filter plugins. The scheduler, preemption, the Cluster
 * Autoscaler and Karpenter all ask here.
 *
 * A filter is made for one pod and the cluster as it stands, and is renewed after pods or nodes change. */
#pragma once

#include "models/cluster/cluster_snapshot.h"

/* In the order in which the scheduler finds them. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_TAINT,
    OBSTACLE_NODE_AFFINITY,
    OBSTACLE_PORTS,
    OBSTACLE_EXTRA_RESOURCE,
    OBSTACLE_SPREAD_LABEL,
    OBSTACLE_SPREAD,
    OBSTACLE_AFFINITY,
    OBSTACLE_ANTI_AFFINITY,
    OBSTACLE_OTHERS_ANTI_AFFINITY,
    OBSTACLE_KINDS,
} Obstacle;

/* The scheduler's words. Those for a resource are followed by its name. */
const char *obstacle_text(Obstacle obstacle);

/* Where a node autoscaler reads the rules otherwise than the scheduler, whose outlook is a zeroed one. */
typedef struct {
    const GArray *offered; /* of size_t, or NULL: sites that are domains of a spread even without a node */
    bool endless_nodes;    /* there is always one more empty node, so the least count over hostnames is 0 */
    bool strict;           /* preferences are taken as requirements */
} Outlook;

typedef struct {
    const ClusterSnapshot *cluster;
    Family *family;
    Outlook outlook;
    FreeResources need;
    GArray *checks; /* NULL if other pods bear on it only through `need` */
    bool reopens;   /* placing such a pod can let the next one onto a node that refused this one */
} Filter;

Filter filter_new(const ClusterSnapshot *cluster, const PodShape *pod, Outlook outlook);
void filter_renew(Filter *filter);
void filter_clear(Filter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filter, filter_clear)

/* All but `need`, for the pods of that slot on a node of that site. NO_SLOT is a new node. */
Obstacle filter_obstacle(const Filter *filter, size_t site, size_t slot);

/* The same for a node that does not hold `need`, where the scheduler stops after the resources. */
Obstacle filter_obstacle_when_full(const Filter *filter, size_t site, size_t slot);

/* Whether the slot's free resources hold the pod, and there is no obstacle. */
bool filter_passes(const Filter *filter, size_t slot);

/* The first slot at or after `from` that passes, or NO_SLOT. */
size_t filter_find(const Filter *filter, size_t from);

/* Whether the node lacks the pod's extra resource of that index. */
bool filter_lacks_extra(const Filter *filter, size_t site, size_t slot, size_t extra);

/* Whether the two sites are in the same domain for each rule that bears on the pod. */
bool filter_sees_alike(const Filter *filter, size_t site, size_t other);
