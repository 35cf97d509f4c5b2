/* The nodes that a node autoscaler is taken to have added, before time 0, for the pods that a run starts
 * with. */
#include "sim/engine/nodes/state.h"

/* Of the pools that may still get nodes at time 0, the one in which such pods cost least. */
static Node *add_first_node(Nodes *nodes, const PodShape *shape)
{
    const ClusterSnapshot *cluster = &nodes->cluster;
    const FreeResources need = cluster_need(cluster, shape);
    size_t best = 0;
    double best_price = INFINITY;
    for (size_t i = 0; i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        const FreeResources empty = free_resources_of_empty_node(&pool->types[0], i);
        const int64_t fit = free_resources_count(&empty, &need);
        if (pool->initial != POOL_INITIAL_AS_NEEDED || fit == 0 ||
            scale_up_headroom(&nodes->world->spec->cluster.cluster_autoscaler, cluster, i) == 0) {
            continue;
        }
        const double price = pool->types[0].price_per_hour / (double)fit;
        if (price < best_price) {
            best = i;
            best_price = price;
        }
    }
    return isfinite(best_price) ? node_add_ready(nodes, best) : NULL;
}

/* As a claim does, the node becomes the cheapest type that holds its pods and one more. */
static bool grow_first_node(Node *node, const PodShape *shape, Allowance left)
{
    ClusterSnapshot *cluster = &node->nodes->cluster;
    const NodePool *pool = pool_of(node);
    const FreeResources need = cluster_need(cluster, shape);
    allowance_charge(&left, node->info.type, -1);
    for (const NodeType *type = pool->types; type < pool->types + pool->type_count; type++) {
        const FreeResources remaining = cluster_free_as(&node->info, type);
        if (allowance_covers(&left, type) && free_resources_count(&remaining, &need) > 0 &&
            remaining.resources.of[RESOURCE_CPU] >= 0 && remaining.resources.of[RESOURCE_MEMORY] >= 0 &&
            remaining.resources.of[RESOURCE_GPU] >= 0) {
            node->nodes->cost_counter.price_per_hour +=
                type->price_per_hour - node->info.type->price_per_hour;
            cluster_retype(cluster, &node->info, type);
            return true;
        }
    }
    return false;
}

/* As if time 0 were one batch. */
static Node *karpenter_first_node(Nodes *nodes, const PodShape *shape)
{
    const ClusterSnapshot *cluster = &nodes->cluster;
    Allowances left = allowances_of(cluster);
    Node *last = g_queue_peek_tail(&nodes->all);
    if (last && !last->gone && last->info.phase == NODE_READY &&
        pool_of(last)->initial == POOL_INITIAL_AS_NEEDED &&
        grow_first_node(last, shape, left.of[last->info.pool])) {
        return last;
    }
    for (size_t i = 0; i < cluster->pool_count; i++) {
        if (cluster->pools[i].initial != POOL_INITIAL_AS_NEEDED) {
            left.of[i].nodes = 0;
        }
    }
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(NodeClaim));
    if (provisioning_claim(cluster, &left, claims, 1, shape, 1) > 0) {
        return NULL;
    }
    const NodeClaim *claim = &g_array_index(claims, NodeClaim, 0);
    return node_add_ready_type(nodes, claim->pool, claim_type(cluster, claim), NULL);
}

Node *initial_node_for(Nodes *nodes, const PodShape *shape)
{
    const ClusterSpec *spec = &nodes->world->spec->cluster;
    const bool expendable = spec->autoscaler == NODE_AUTOSCALER_CLUSTER_AUTOSCALER &&
                            shape->template->priority < spec->cluster_autoscaler.expendable_priority_cutoff;
    Node *node = nodes_choose(nodes, shape);
    if (node || expendable) {
        return node;
    }
    return karpenter_runs(nodes) ? karpenter_first_node(nodes, shape) : add_first_node(nodes, shape);
}
