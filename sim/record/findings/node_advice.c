#include "sim/record/findings/node_advice.h"

#include "models/cluster/free_resources.h"
#include "models/cluster/site.h"
#include "sim/spec/limits.h"

BestPool best_pool(const ClusterSpec *cluster, const PodTemplate *pod, Resources requests)
{
    BestPool home = {0};
    for (size_t i = 0; i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        for (size_t type = 0; type < pool->type_count; type++) {
            const double pods = (double)node_type_pod_count(pool, &pool->types[type], pod, requests);
            if (pods > home.pods_per_node) {
                home = (BestPool){i, pods, &pool->types[type]};
            }
        }
    }
    return home;
}

int64_t largest_node_milli(const ClusterSpec *cluster, const PodTemplate *pod)
{
    int64_t most = 0;
    for (size_t i = 0; cluster->present && i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        for (size_t type = 0; type < pool->type_count; type++) {
            const FreeResources empty = free_resources_of_empty_node(&pool->types[type]);
            if (node_type_admits(pool, &pool->types[type], pod)) {
                most = MAX(most, empty.resources.of[RESOURCE_CPU]);
            }
        }
    }
    return most > 0 ? most : INT64_MAX;
}

void report_set_nodes(Report *report, const BestPool *home, double nodes, const char *key)
{
    const NodePool *pool = &report->spec->cluster.pools[home->index];
    nodes = fmin(nodes, LIMIT_NODES);
    report_set(report, "cluster.pools[%zu].%s=%.0f", home->index, key, nodes);
    if (!g_str_equal(key, "max") && pool->max < nodes) {
        report_set(report, "cluster.pools[%zu].max=%.0f", home->index, nodes);
    }
    if (g_str_equal(key, "min") && pool->initial != POOL_INITIAL_AS_NEEDED && pool->initial < nodes) {
        report_set(report, "cluster.pools[%zu].initial=%.0f", home->index, nodes);
    }
}

static void add_to_key(Report *report, const BestPool *home, const char *key, double today, double more)
{
    g_autofree char *path = g_strdup_printf("cluster.pools[%zu].%s", home->index, key);
    report_set_more(report, path, today, more, "");
}

void report_add_nodes(Report *report, const BestPool *home, double today, double more, const char *key)
{
    const NodePool *pool = &report->spec->cluster.pools[home->index];
    add_to_key(report, home, key, today, more);
    if (!g_str_equal(key, "max") && pool->max < INT32_MAX) {
        add_to_key(report, home, "max", fmax(pool->max, today), more);
    }
    if (g_str_equal(key, "min") && pool->initial != POOL_INITIAL_AS_NEEDED) {
        add_to_key(report, home, "initial", today, more);
    }
}

void report_raise_limits(Report *report, const BestPool *home, double more)
{
    static const char *const KEYS[RESOURCE_KINDS] = {".cpu", ".memory", "[nvidia.com/gpu]"};
    static const double UNITS[RESOURCE_KINDS] = {1000, 1 << 30, 1};
    const NodePool *pool = &report->spec->cluster.pools[home->index];
    g_autofree char *path = pool->karpenter.from_manifest
                                ? g_strdup_printf("nodepool[%s]", pool->name)
                                : g_strdup_printf("cluster.pools[%zu]", home->index);
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        const int64_t limit = pool->karpenter.limits.of[kind];
        const double added = ceil(more) * (double)home->type->capacity.of[kind];
        if (limit != RESOURCE_UNSET && added > 0) {
            g_autofree char *key = g_strdup_printf("%s.limits%s", path, KEYS[kind]);
            report_set_more(report, key, (double)limit / UNITS[kind], added / UNITS[kind],
                            kind == RESOURCE_MEMORY ? "Gi" : "");
        }
    }
    if (pool->karpenter.limits_nodes) {
        g_autofree char *key = g_strconcat(path, ".limits.nodes", NULL);
        report_set_more(report, key, pool->max, more, "");
    }
    if (!pool->karpenter.from_manifest && pool->max < INT32_MAX) {
        add_to_key(report, home, "max", pool->max, more);
    }
}

void report_nodes_for(Report *report, const PodTemplate *pod, int64_t request_milli)
{
    const ClusterSpec *cluster = &report->spec->cluster;
    Resources requests = pod_template_requests(pod);
    requests.of[RESOURCE_CPU] = request_milli;
    const BestPool home = best_pool(cluster, pod, requests);
    if (!home.type) {
        return;
    }
    const NodePool *pool = &cluster->pools[home.index];
    const bool fixed = cluster->autoscaler == NODE_AUTOSCALER_NONE;
    if (fixed && pool->initial == POOL_INITIAL_AS_NEEDED && pool->max == INT32_MAX) {
        return;
    }
    const bool by_initial = fixed && pool->initial != POOL_INITIAL_AS_NEEDED;
    const double allowed = by_initial ? pool->initial : pool->max;
    const double needed = ceil(report->run->replicas_max / home.pods_per_node);
    if (needed <= allowed) {
        return;
    }
    report_fix_more(report, "Pool %s cannot grow past %s, and these pods then need %s.", pool->name,
                    format_count(allowed, "node").text, format_number(needed).text);
    if (cluster->autoscaler == NODE_AUTOSCALER_KARPENTER) {
        report_raise_limits(report, &home, needed - allowed);
    } else {
        report_set_nodes(report, &home, needed, by_initial ? "initial" : "max");
    }
}
