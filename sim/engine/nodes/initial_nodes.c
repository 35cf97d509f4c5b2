/* The nodes that a node autoscaler is taken to have added, before time 0, for the pods that a run starts
 * with. */
#include "sim/engine/nodes/state.h"

static bool may_grow(const Nodes *nodes, size_t pool)
{
    const ClusterSnapshot *cluster = &nodes->cluster;
    return cluster->pools[pool].initial == POOL_INITIAL_AS_NEEDED &&
           scale_up_headroom(&nodes->world->spec->cluster.cluster_autoscaler, cluster, pool) > 0;
}

/* Of the pools that may still get nodes at time 0, the one in which such pods cost least. */
static Node *add_first_node(Nodes *nodes, const PodShape *shape, const Filter *filter)
{
    const ClusterSnapshot *cluster = &nodes->cluster;
    size_t best_pool = 0, best_place = 0;
    double best_price = INFINITY;
    for (size_t i = 0; i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        const int64_t fit =
            may_grow(nodes, i) ? node_type_pod_count(pool, pool->types, shape->template, shape->requests) : 0;
        size_t places[ZONES_MOST];
        const size_t count = fit > 0 ? cluster_rank_places(cluster, i, NULL, places) : 0;
        for (size_t rank = 0; rank < count; rank++) {
            const double price = pool->types[0].price_per_hour / (double)fit;
            if (price < best_price &&
                filter_obstacle(filter, cluster_site(cluster, i, pool->types, places[rank]), NO_SLOT) ==
                    OBSTACLE_NONE) {
                best_pool = i;
                best_place = places[rank];
                best_price = price;
            }
        }
    }
    const NodePool *pool = &cluster->pools[best_pool];
    return isfinite(best_price)
               ? node_add_ready_type(nodes, best_pool, pool->types, pool_place(pool, best_place))
               : NULL;
}

/* Whether the node's own pods would be as well off on that site. */
static bool suits_residents(const ClusterSnapshot *cluster, const NodeInfo *node, size_t site)
{
    bool suits = true;
    for (guint i = 0; suits && i < node->pods->len; i++) {
        g_auto(Filter) filter =
            filter_new(cluster, &g_array_index(node->pods, PodGroup, i).shape, (Outlook){0});
        const unsigned flaws = census_site_flaws(cluster->census, filter.family, node->site);
        suits = (census_site_flaws(cluster->census, filter.family, site) & ~flaws) == 0 &&
                filter_sees_alike(&filter, node->site, site);
    }
    return suits;
}

/* As a claim does, the node becomes the first type that holds its pods and one more. */
static bool grow_first_node(Node *node, const Filter *filter, Allowance left)
{
    ClusterSnapshot *cluster = &node->nodes->cluster;
    const NodePool *pool = pool_of(node);
    const FreeResources need = {filter->need.resources, 1, EVERY_SITE};
    allowance_charge(&left, node->info.type, -1);
    for (const NodeType *type = pool->types; type < pool->types + pool->type_count; type++) {
        const FreeResources remaining = cluster_free_as(&node->info, type);
        if (!allowance_covers(&left, type) || !free_resources_hold(&remaining, &need)) {
            continue;
        }
        const size_t site = census_site(cluster->census, (Site){pool, type, node_zone(node)});
        if (filter_obstacle(filter, site, node->info.slot) == OBSTACLE_NONE &&
            suits_residents(cluster, &node->info, site)) {
            node->nodes->cost_counter.price_per_hour +=
                type->price_per_hour - node->info.type->price_per_hour;
            cluster_retype(cluster, &node->info, type);
            return true;
        }
    }
    return false;
}

/* As if time 0 were one batch. The newest nodes may grow: one for each zone, since a spread fills them in
 * turn. */
static Node *karpenter_first_node(Nodes *nodes, const Filter *filter)
{
    const ClusterSnapshot *cluster = &nodes->cluster;
    Allowances left = allowances_of(cluster);
    size_t open = MAX(nodes->world->spec->cluster.zone_count, 1);
    for (const GList *link = nodes->all.tail; link && open > 0; link = link->prev, open--) {
        Node *node = link->data;
        if (!node->gone && node->info.phase == NODE_READY &&
            pool_of(node)->initial == POOL_INITIAL_AS_NEEDED &&
            grow_first_node(node, filter, left.of[node->info.pool])) {
            return node;
        }
    }
    for (size_t i = 0; i < cluster->pool_count; i++) {
        if (cluster->pools[i].initial != POOL_INITIAL_AS_NEEDED) {
            left.of[i].nodes = 0;
        }
    }
    NodeClaim claim;
    return provisioning_first_claim(cluster, &left, filter, &claim)
               ? node_add_ready_type(nodes, claim.pool, claim_type(cluster, &claim), claim.zone)
               : NULL;
}

static Node *node_under(Nodes *nodes, const PodShape *shape, Outlook outlook)
{
    Node *node =
        node_of(scheduler_choose_with(&nodes->scheduling.scheduler, &nodes->cluster, shape, outlook));
    if (node) {
        return node;
    }
    g_auto(Filter) filter = filter_new(&nodes->cluster, shape, outlook);
    return karpenter_runs(nodes) ? karpenter_first_node(nodes, &filter)
                                 : add_first_node(nodes, shape, &filter);
}

/* A spread counts the zones that are yet to get their first node, or all its pods would start in one. */
Node *initial_node_for(Nodes *nodes, const PodShape *shape)
{
    const ClusterSpec *spec = &nodes->world->spec->cluster;
    if (spec->autoscaler == NODE_AUTOSCALER_CLUSTER_AUTOSCALER &&
        shape->template->priority < spec->cluster_autoscaler.expendable_priority_cutoff) {
        return nodes_choose(nodes, shape);
    }
    const PlacementRules *rules = placement_rules_of(shape->template);
    Node *node = NULL;
    if (rules->pod_rule_count + rules->node_term_count > 0) {
        g_autoptr(GArray) offered = g_array_new(FALSE, FALSE, sizeof(size_t));
        for (size_t pool = 0; pool < nodes->cluster.pool_count; pool++) {
            if (may_grow(nodes, pool)) {
                cluster_list_sites(&nodes->cluster, pool, offered);
            }
        }
        const bool karpenter = karpenter_runs(nodes) && offered->len > 0;
        node = node_under(nodes, shape, (Outlook){offered, .endless_nodes = karpenter, .strict = karpenter});
        if (!node && karpenter) {
            node = node_under(nodes, shape, (Outlook){offered, .endless_nodes = true});
        }
    }
    return node ? node : node_under(nodes, shape, (Outlook){0});
}
