/* Why a pod has no node, in the scheduler's and the Cluster Autoscaler's terms. */
#include "sim/engine/nodes/state.h"
#include "sim/spec/format.h"

static void add_count(GString *text, int32_t count, const char *reason, const char *detail)
{
    if (count > 0) {
        g_string_append_printf(text, "%s%d %s%s", text->len > 0 ? ", " : "", count, reason, detail);
    }
}

char *reason_unschedulable(const Nodes *nodes, const PodShape *shape)
{
    const FitErrors fit_errors = scheduler_fit_errors(&nodes->cluster, shape);
    if (fit_errors.nodes == 0) {
        return g_strdup("no nodes available to schedule pods");
    }
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        add_count(reasons, fit_errors.lacking[kind], "Insufficient ", resource_name(kind));
    }
    add_count(reasons, fit_errors.full_of_pods, "Too many pods", "");
    for (Obstacle obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLE_KINDS; obstacle++) {
        add_count(reasons, fit_errors.hindered[obstacle], obstacle_text(obstacle),
                  obstacle == OBSTACLE_EXTRA_RESOURCE ? fit_errors.extra : "");
    }
    add_count(reasons, fit_errors.leaving, "node(s) are being removed", "");
    return g_strdup_printf("0/%d nodes are available: %s", fit_errors.nodes, reasons->str);
}

static char *at_maximum(const NodePool *pool)
{
    return g_strdup_printf("is at its maximum of %d node%s", pool->max, plural((size_t)pool->max));
}

/* Names the limit that rules out the cheapest type that holds the pod. */
static char *karpenter_obstacle(const Nodes *nodes, size_t index, const PodShape *shape)
{
    const NodePool *pool = &nodes->cluster.pools[index];
    const Allowance left = allowances_of(&nodes->cluster).of[index];
    for (const NodeType *type = pool->types; type < pool->types + pool->type_count; type++) {
        if (node_type_pod_count(pool, type, shape->template, shape->requests) <= 0) {
            continue;
        }
        for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
            if (type->capacity.of[kind] > left.capacity.of[kind]) {
                return g_strdup_printf("would exceed its limit of %s %s",
                                       format_resource(kind, pool->karpenter.limits.of[kind]).text,
                                       resource_name(kind));
            }
        }
        return at_maximum(pool);
    }
    return g_strdup("has no instance type that holds the pod");
}

/* What keeps the pod off the new node of the pool that comes nearest to taking it; NULL if it is no rule. */
static char *rule_obstacle(const ClusterSnapshot *cluster, size_t index, const PodShape *shape)
{
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(size_t));
    cluster_list_sites(cluster, index, sites);
    if (sites->len == 0) {
        return g_strdup("has no zone that is up");
    }
    g_auto(Filter) filter = filter_new(cluster, shape, (Outlook){0});
    Obstacle furthest = OBSTACLE_NONE;
    size_t nearest = 0;
    for (guint i = 0; i < sites->len; i++) {
        const Obstacle obstacle = filter_obstacle(&filter, g_array_index(sites, size_t, i), NO_SLOT);
        if (obstacle == OBSTACLE_NONE) {
            return NULL;
        }
        if (obstacle > furthest) {
            furthest = obstacle;
            nearest = g_array_index(sites, size_t, i);
        }
    }
    const Label *label = site_missing_label(census_site_at(cluster->census, nearest), shape->template);
    if (label) {
        return g_strdup_printf("lacks the label %s=%s that the pod selects", label->key, label->value);
    }
    if (furthest == OBSTACLE_TAINT) {
        return g_strdup_printf("has the taint %s, which the pod does not tolerate",
                               node_pool_repelling_taint(&cluster->pools[index], shape->template)->key);
    }
    size_t extra = 0;
    while (furthest == OBSTACLE_EXTRA_RESOURCE && !filter_lacks_extra(&filter, nearest, NO_SLOT, extra)) {
        extra++;
    }
    return g_strdup_printf(
        "would not help (%s%s)", obstacle_text(furthest),
        furthest == OBSTACLE_EXTRA_RESOURCE ? placement_rules_of(shape->template)->extras[extra].name : "");
}

static char *pool_obstacle(const Nodes *nodes, size_t index, const PodShape *shape)
{
    const NodePool *pool = &nodes->cluster.pools[index];
    char *obstacle = rule_obstacle(&nodes->cluster, index, shape);
    if (obstacle) {
        return obstacle;
    }
    if (karpenter_runs(nodes)) {
        return karpenter_obstacle(nodes, index, shape);
    }
    const FreeResources empty = free_resources_of_empty_node(&pool->types[0]);
    if (empty.pods == 0) {
        return g_strdup("has nodes whose pod slots are all taken by DaemonSets");
    }
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        const int64_t allocatable = empty.resources.of[kind];
        if (shape->requests.of[kind] > allocatable) {
            return g_strdup_printf("has nodes with %s %s%s, and the pod requests %s",
                                   format_resource(kind, allocatable).text, resource_name(kind),
                                   pool->types[0].daemons.requests.of[kind] > 0 ? " beside their DaemonSets"
                                                                                : "",
                                   format_resource(kind, shape->requests.of[kind]).text);
        }
    }
    if (nodes->cluster.pool_size[index] >= pool->max) {
        return at_maximum(pool);
    }
    return g_strdup_printf("cannot grow past max-nodes-total, which is %d",
                           nodes->world->spec->cluster.cluster_autoscaler.max_nodes_total);
}

char *reason_no_pool_helps(const Nodes *nodes, const PodShape *shape)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < nodes->cluster.pool_count; i++) {
        g_autofree char *obstacle = pool_obstacle(nodes, i, shape);
        g_string_append_printf(text, "%spool %s %s", i > 0 ? "; " : "", nodes->cluster.pools[i].name,
                               obstacle);
    }
    return g_string_free(text, FALSE);
}
