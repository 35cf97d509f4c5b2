/* What the rest of the engine asks of the nodes. */
#include "sim/engine/nodes/state.h"
#include "sim/engine/pods/budgets.h"

static bool has_cluster(const Nodes *nodes)
{
    return nodes->snapshot.pool_count > 0;
}

Nodes *nodes_new(World *world)
{
    const ClusterSpec *cluster = &world->spec->cluster;
    Nodes *nodes = g_new0(Nodes, 1);
    nodes->world = world;
    nodes->failures = random_stream(random_key(world->seed, "cluster", "failures"));
    cluster_init(&nodes->snapshot, cluster->pools, cluster->pool_count);
    scheduling_init(nodes);
    autoscaling_init(nodes);
    karpenter_init(nodes);
    for (size_t pool = 0; pool < cluster->pool_count; pool++) {
        for (int32_t i = 0; i < MAX(cluster->pools[pool].min, cluster->pools[pool].initial); i++) {
            node_add_ready(nodes, pool);
        }
    }
    return nodes;
}

void nodes_free(Nodes *nodes)
{
    while (nodes->all.head) {
        node_free(nodes->all.head->data);
    }
    clock_stop(&nodes->world->clock, &nodes->autoscaling.timer);
    karpenter_clear(nodes);
    scheduling_clear(nodes);
    cluster_clear(&nodes->snapshot);
    g_free(nodes);
}

void nodes_count_disruptions(Nodes *nodes)
{
    GArray *allowed =
        g_array_set_size(nodes->snapshot.disruptions_allowed, (guint)nodes->world->spec->budget_count);
    for (guint i = 0; i < allowed->len; i++) {
        g_array_index(allowed, int32_t, i) = budgets_allowed(nodes->world, i);
    }
}

bool nodes_seat(Nodes *nodes, Pod *pod)
{
    if (!has_cluster(nodes)) {
        return true;
    }
    const PodShape shape = shape_of(pod);
    Node *node = scheduling_first_node(nodes, &shape);
    if (node) {
        node_admit(node, pod);
        node_keep_image(node, pod);
    }
    return node != NULL;
}

void nodes_enqueue(Nodes *nodes, Pod *pod)
{
    if (has_cluster(nodes)) {
        scheduling_enqueue(nodes, pod);
    } else {
        pod_bind(pod);
    }
}

void nodes_notice_termination(const Pod *pod)
{
    if (pod->node) {
        node_notice_pods_changed(pod->node);
    }
}

void nodes_release(Nodes *nodes, Pod *pod)
{
    if (pod->node) {
        node_release(pod->node, pod);
    } else {
        scheduling_forget(nodes, pod);
    }
}

ResizeFit nodes_fit_resize(const Pod *pod, Resources requests)
{
    ResizeFit fit = RESIZE_FITS;
    for (ResourceKind kind = 0; pod->node && kind < RESOURCE_KINDS; kind++) {
        const NodeInfo *node = &pod->node->state;
        if (requests.of[kind] > free_resources_of_empty_node(node->type, node->pool).resources.of[kind]) {
            return RESIZE_INFEASIBLE;
        }
        if (requests.of[kind] - pod->requests.of[kind] > MAX(node->available.resources.of[kind], 0)) {
            fit = RESIZE_DEFERRED;
        }
    }
    return fit;
}

void nodes_resize(const Pod *pod, const PodTemplate *template)
{
    if (!pod->node) {
        return;
    }
    Nodes *nodes = pod->node->nodes;
    const PodShape from = shape_of(pod);
    const PodShape to = {from.replica_set, pod_template_requests(template), template};
    cluster_reshape(&nodes->snapshot, &pod->node->state, &from, &to);
    node_notice_pods_changed(pod->node);
    scheduling_retry(nodes);
    autoscaling_notice_change(nodes);
}

/* A cloud's group of machines does this by itself, with or without an autoscaler. */
void nodes_restore_minimums(Nodes *nodes)
{
    const ClusterSnapshot *snapshot = &nodes->snapshot;
    for (size_t pool = 0; pool < snapshot->pool_count; pool++) {
        while (snapshot->pool_size[pool] < snapshot->pools[pool].min) {
            if (!node_request(nodes, pool, "to bring its pool up to its minimum")) {
                return;
            }
        }
    }
}

void nodes_kill(Nodes *nodes, int32_t count)
{
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    for (GList *link = nodes->all.head; link; link = link->next) {
        Node *node = link->data;
        if (!node->gone && node->state.phase != NODE_BOOTING) {
            g_ptr_array_add(ready, node);
        }
    }
    for (; count > 0 && ready->len > 0; count--) {
        node_kill(g_ptr_array_steal_index_fast(ready, random_below(&nodes->failures, ready->len)));
    }
    nodes_restore_minimums(nodes);
}

void nodes_reconfigure(Nodes *nodes)
{
    const ClusterSpec *cluster = &nodes->world->spec->cluster;
    g_assert(cluster->pool_count == nodes->snapshot.pool_count);
    nodes->snapshot.pools = cluster->pools;
    nodes_restore_minimums(nodes);
    scheduling_retry(nodes);
    autoscaling_notice_change(nodes);
}
