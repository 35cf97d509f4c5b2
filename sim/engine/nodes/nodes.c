#include "sim/engine/nodes/nodes.h"

#include "sim/engine/nodes/node_failures.h"
#include "sim/engine/nodes/state.h"
#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/workload.h"

static bool has_cluster(const Nodes *nodes)
{
    return nodes->cluster.pool_count > 0;
}

static void pod_terminating(const Pod *pod)
{
    if (pod->node) {
        node_notice_pods_changed(pod->node);
    }
}

static void pod_ended(Pod *pod)
{
    if (pod->node) {
        node_release(pod->node, pod);
    } else {
        scheduling_forget(pod->workload->world->nodes, pod);
    }
}

static const Hooks HOOKS = {.pod_terminating = pod_terminating, .pod_ended = pod_ended};

Nodes *nodes_new(World *world)
{
    const ClusterSpec *spec = &world->spec->cluster;
    Nodes *nodes = g_new0(Nodes, 1);
    nodes->world = world;
    node_failures_init(nodes);
    cluster_init(&nodes->cluster, spec->pools, spec->pool_count);
    world_subscribe(world, &HOOKS);
    scheduling_init(nodes);
    if (spec->autoscaler == NODE_AUTOSCALER_CLUSTER_AUTOSCALER) {
        autoscaling_init(nodes);
    } else if (karpenter_runs(nodes)) {
        karpenter_init(nodes);
    }
    for (size_t pool = 0; pool < spec->pool_count; pool++) {
        for (int32_t i = 0; i < MAX(spec->pools[pool].min, spec->pools[pool].initial); i++) {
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
    node_failures_clear(nodes);
    karpenter_clear(nodes);
    scheduling_clear(nodes);
    cluster_clear(&nodes->cluster);
    g_free(nodes);
}

bool nodes_place_initial(Nodes *nodes, Pod *pod)
{
    if (!has_cluster(nodes)) {
        return true;
    }
    const PodShape shape = shape_of(pod);
    Node *node = initial_node_for(nodes, &shape);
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
        nodes_start_pod(nodes, pod);
    }
}

ResizeFit nodes_fit_resize(const Pod *pod, Resources requests)
{
    if (pod->unreachable) { /* no kubelet is there to carry it out */
        return RESIZE_DEFERRED;
    }
    ResizeFit fit = RESIZE_FITS;
    for (ResourceKind kind = 0; pod->node && kind < RESOURCE_KINDS; kind++) {
        const NodeInfo *node = &pod->node->info;
        if (requests.of[kind] > free_resources_of_empty_node(node->type).resources.of[kind]) {
            return RESIZE_INFEASIBLE;
        }
        if (requests.of[kind] - pod->requests.of[kind] > MAX(node->remaining.resources.of[kind], 0)) {
            fit = RESIZE_DEFERRED;
        }
    }
    return fit;
}

static void resize_on_node(const Pod *pod, const PodTemplate *template)
{
    Nodes *nodes = pod->node->nodes;
    const PodShape from = shape_of(pod);
    const PodShape to = {from.replica_set, pod_template_requests(template), template, from.terminating};
    cluster_reshape(&nodes->cluster, &pod->node->info, &from, &to);
    node_notice_pods_changed(pod->node);
    nodes_notify_freed(nodes);
}

void nodes_resize(Pod *pod, const PodTemplate *template)
{
    if (pod->node) {
        resize_on_node(pod, template);
    }
    pod_resize(pod, template);
}

void nodes_reconfigure(Nodes *nodes)
{
    const ClusterSpec *spec = &nodes->world->spec->cluster;
    g_assert(spec->pool_count == nodes->cluster.pool_count);
    nodes->cluster.pools = spec->pools;
    nodes_restore_minimums(nodes);
    nodes_notify_freed(nodes);
}
