/* A site is a pool's node type in one zone. Its nodes have the same labels but for the hostname, and the same
 * taints and DaemonSets, so whatever does not depend on other pods is decided once for all of them. */
#pragma once

#include "models/cluster/node_pool.h"
#include "models/cluster/placement_rules.h"

typedef struct {
    const NodePool *pool;
    const NodeType *type;
    const char *zone; /* or NULL */
} Site;

/* A pool without zones has one place for nodes, whose zone is NULL. */
static inline size_t pool_place_count(const NodePool *pool)
{
    return pool->zone_count > 0 ? pool->zone_count : 1;
}

static inline const char *pool_place(const NodePool *pool, size_t index)
{
    return pool->zone_count > 0 ? pool->zones[index] : NULL;
}

/* NULL if its nodes lack the label. The hostname is one that no manifest can name. */
const char *site_label(const Site *site, const char *key);

bool site_meets(const Site *site, const NodeTerm *term);

/* The first label of the pod's nodeSelector that the site lacks, or NULL. */
const Label *site_missing_label(const Site *site, const PodTemplate *pod);

/* Whether it meets the pod's nodeSelector and required node affinity. */
bool site_is_selected(const Site *site, const PodTemplate *pod);

/* Whether labels and taints let the pod onto that type in some zone of the pool. */
bool node_type_admits(const NodePool *pool, const NodeType *type, const PodTemplate *pod);

/* What its DaemonSets leave of a resource. A disk whose size is not given holds anything. */
int64_t node_type_extra(const NodeType *type, const char *name);

bool node_type_has_ports_free(const NodeType *type, const PodTemplate *pod);

/* How many such pods an empty node of the type takes, going by all that does not depend on other workloads.
 */
int64_t node_type_pod_count(const NodePool *pool, const NodeType *type, const PodTemplate *pod,
                            Resources requests);
