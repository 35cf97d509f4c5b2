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
    add_count(reasons, fit_errors.unselected, "node(s) didn't match Pod's node affinity/selector", "");
    add_count(reasons, fit_errors.tainted, "node(s) had untolerated taint(s)", "");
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
    const FreeResources need = cluster_need(&nodes->cluster, shape);
    const Allowance left = allowances_of(&nodes->cluster).of[index];
    for (const NodeType *type = pool->types; type < pool->types + pool->type_count; type++) {
        const FreeResources remaining = free_resources_of_empty_node(type, index);
        if (free_resources_count(&remaining, &need) <= 0) {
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

static char *pool_obstacle(const Nodes *nodes, size_t index, const PodShape *shape)
{
    const NodePool *pool = &nodes->cluster.pools[index];
    const Label *label = node_pool_missing_label(pool, shape->template);
    if (label) {
        return g_strdup_printf("lacks the label %s=%s that the pod selects", label->key, label->value);
    }
    const Taint *taint = node_pool_repelling_taint(pool, shape->template);
    if (taint) {
        return g_strdup_printf("has the taint %s, which the pod does not tolerate", taint->key);
    }
    if (karpenter_runs(nodes)) {
        return karpenter_obstacle(nodes, index, shape);
    }
    const FreeResources empty = free_resources_of_empty_node(&pool->types[0], index);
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
