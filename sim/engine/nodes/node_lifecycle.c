/* A node's life: requested, ready, tainted, drained, gone. It is billed from the first of these to the last.
 */
#include "sim/engine/nodes/node_lifecycle.h"

#include "sim/engine/pods/budgets.h"
#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/pods/process.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

#define EVICTION_RETRY_MS (10 * SECOND_MS)

typedef struct {
    const char *name;
    TimeMs present_ms;
} Image;

void nodes_notify_changed(Nodes *nodes)
{
    WORLD_NOTIFY(nodes->world, cluster_changed, nodes);
}

void nodes_notify_freed(Nodes *nodes)
{
    WORLD_NOTIFY(nodes->world, capacity_freed, nodes);
    nodes_notify_changed(nodes);
}

static int32_t count_ready(const Nodes *nodes)
{
    return cluster_size(&nodes->cluster) - nodes->cluster.in_phase[NODE_BOOTING] - nodes->failures.not_ready;
}

NodesView nodes_view(const Nodes *nodes)
{
    const CostCounter *counter = &nodes->cost_counter;
    const double since_s = time_to_s(MAX(nodes->world->clock.now_ms - counter->until_ms, 0));
    return (NodesView){.ready = count_ready(nodes),
                       .booting = nodes->cluster.in_phase[NODE_BOOTING],
                       .most = nodes->most_ready,
                       .node_s = counter->node_s + since_s * cluster_size(&nodes->cluster),
                       .cost = counter->cost + since_s / time_to_s(HOUR_MS) * counter->price_per_hour};
}

GPtrArray *nodes_ready_names(const Nodes *nodes)
{
    GPtrArray *names = g_ptr_array_new();
    for (const GList *link = nodes->all.head; link; link = link->next) {
        const Node *node = link->data;
        if (!node->gone && node->info.phase == NODE_READY) {
            g_ptr_array_add(names, node->name);
        }
    }
    return names;
}

/* Call it before the cluster changes. */
static void change_cost_rate(Nodes *nodes, double change_per_hour)
{
    const NodesView view = nodes_view(nodes);
    const double before_per_hour = cluster_size(&nodes->cluster) > 0 ? nodes->cost_counter.price_per_hour : 0;
    nodes->cost_counter = (CostCounter){MAX(nodes->world->clock.now_ms, 0), view.node_s, view.cost,
                                        fmax(before_per_hour + change_per_hour, 0)};
}

void node_announce(const Node *node, EventKind kind, const char *text)
{
    world_announce(node->nodes->world,
                   (Event){.kind = kind, .workload = EVERY_WORKLOAD, .node = node->name, .text = text});
}

static void after(Node *node, TimeMs delay_ms, TimerFunc step)
{
    Clock *clock = &node->nodes->world->clock;
    clock_set(clock, &node->timer, clock->now_ms + delay_ms, PRIORITY_PODS, step, node);
}

static Node *node_new(Nodes *nodes, size_t pool_index, const NodeType *type, const char *zone)
{
    if (!cluster_pool_is_up(&nodes->cluster, pool_index)) {
        return NULL;
    }
    const NodePool *pool = &nodes->cluster.pools[pool_index];
    if (cluster_size(&nodes->cluster) >= LIMIT_NODES) {
        world_fail(
            nodes->world,
            "cluster.pools: pool %s grows past the limit of %s nodes, expected larger nodes or a lower `max`",
            pool->name, format_number(LIMIT_NODES).text);
        return NULL;
    }
    Node *node = g_new0(Node, 1);
    node->nodes = nodes;
    node->name = g_strdup_printf("%s-%u", pool->name, ++nodes->made[pool_index]);
    node->images = g_array_new(FALSE, FALSE, sizeof(Image));
    node->link.data = node;
    g_queue_push_tail_link(&nodes->all, &node->link);
    node->requested_ms = MAX(nodes->world->clock.now_ms, 0);
    change_cost_rate(nodes, type->price_per_hour);
    cluster_add(&nodes->cluster, &node->info, pool_index, type, zone);
    return node;
}

void node_notice_pods_changed(Node *node)
{
    g_clear_pointer(&node->movable.groups, g_array_unref);
}

void node_free(Node *node)
{
    Nodes *nodes = node->nodes;
    if (!node->gone) {
        cluster_remove(&nodes->cluster, &node->info);
    }
    clock_stop(&nodes->world->clock, &node->timer);
    clock_stop(&nodes->world->clock, &node->failure.timer);
    g_queue_unlink(&nodes->all, &node->link);
    node_notice_pods_changed(node);
    g_array_unref(node->images);
    g_free(node->removal_reason);
    g_free(node->name);
    g_free(node);
}

static void make_ready(Node *node)
{
    Nodes *nodes = node->nodes;
    cluster_set_phase(&nodes->cluster, &node->info, NODE_READY);
    nodes->most_ready = MAX(nodes->most_ready, count_ready(nodes));
    nodes_notify_freed(nodes);
}

Node *node_add_ready(Nodes *nodes, size_t pool)
{
    return node_add_ready_type(nodes, pool, nodes->cluster.pools[pool].types, NULL);
}

Node *node_add_ready_type(Nodes *nodes, size_t pool, const NodeType *type, const char *zone)
{
    Node *node = node_new(nodes, pool, type, zone);
    if (node) {
        make_ready(node);
    }
    return node;
}

static void finish_boot(void *node)
{
    make_ready(node);
    node_announce(node, EVENT_NODE_READY, NULL);
}

bool node_request(Nodes *nodes, size_t pool, const char *why)
{
    return node_request_type(nodes, pool, nodes->cluster.pools[pool].types, NULL, why);
}

bool node_request_type(Nodes *nodes, size_t pool, const NodeType *type, const char *zone, const char *why)
{
    Node *node = node_new(nodes, pool, type, zone);
    if (node) {
        node->launched = true;
        after(node, nodes->cluster.pools[pool].boot_ms, finish_boot);
        node_announce(node, EVENT_NODE_REQUESTED, why);
        nodes_notify_changed(nodes);
    }
    return node != NULL;
}

void node_admit(Node *node, Pod *pod)
{
    const PodShape shape = shape_of(pod);
    cluster_bind(&node->nodes->cluster, &node->info, &shape);
    node_admit_promised(node, pod);
}

void node_admit_promised(Node *node, Pod *pod)
{
    Scheduling *scheduling = &node->nodes->scheduling;
    scheduling->lowest_priority = MIN(scheduling->lowest_priority, pod->template->priority);
    node->pods_changed_ms = node->nodes->world->clock.now_ms;
    node_notice_pods_changed(node);
    pod->node = node;
    pod->node_link = (GList){.data = pod};
    g_queue_push_tail_link(&node->pods, &pod->node_link);
    nodes_notify_changed(node->nodes);
}

/* The pod's image on the node, added with the time TIME_NEVER if it is new there. */
static Image *find_image(Node *node, const Pod *pod)
{
    const Image wanted = {pod_template_main(pod->template)->image, TIME_NEVER};
    guint i = 0;
    while (i < node->images->len && g_strcmp0(g_array_index(node->images, Image, i).name, wanted.name) != 0) {
        i++;
    }
    if (i == node->images->len) {
        g_array_append_val(node->images, wanted);
    }
    return &g_array_index(node->images, Image, i);
}

void node_keep_image(Node *node, const Pod *pod)
{
    find_image(node, pod)->present_ms = -TIME_NEVER;
}

/* When the image will be on the pod's node. Pulls go one at a time. */
static TimeMs pull_image(Nodes *nodes, const Pod *pod)
{
    const TimeMs now_ms = nodes->world->clock.now_ms;
    const TimeMs pull_ms = nodes->world->spec->workloads[pod->workload_index].app.image_pull_ms;
    Node *node = pod->node;
    if (!node || pull_ms == 0) {
        return now_ms + pull_ms;
    }
    Image *image = find_image(node, pod);
    if (image->present_ms == TIME_NEVER) {
        node->pulls_end_ms = MAX(node->pulls_end_ms, now_ms) + pull_ms;
        image->present_ms = node->pulls_end_ms;
    }
    return MAX(image->present_ms, now_ms);
}

void nodes_start_pod(Nodes *nodes, Pod *pod)
{
    pod_bind(pod, pull_image(nodes, pod));
    if (pod->node && pod->node->failure.health != NODE_ALIVE) {
        process_lose(pod, pod->node->failure.noticed_ms);
    }
}

void node_delete(Node *node, const char *why)
{
    Nodes *nodes = node->nodes;
    clock_stop(&nodes->world->clock, &node->timer);
    WORLD_NOTIFY(node->nodes->world, node_cordoned, node);
    change_cost_rate(nodes, -node->info.type->price_per_hour);
    cluster_remove(&nodes->cluster, &node->info);
    nodes->failures.not_ready -= node->failure.health == NODE_NOT_READY;
    node->gone = true;
    node_announce(node, EVENT_NODE_REMOVED, why);
    if (node->failure.health == NODE_ALIVE) {
        nodes_notify_changed(nodes);
    } else {
        nodes_notify_freed(nodes); /* it may have held a place in its pool, or a zone in a spread */
    }
    if (node->pods.length == 0) {
        node_free(node);
    }
}

/* Whatever still runs on it goes with it. */
static void finish_removal(void *owner)
{
    Node *node = owner;
    Nodes *nodes = node->nodes;
    const bool was_taken = node->failure.terminated;
    clock_stop(&nodes->world->clock, &node->failure.timer);
    for (GList *link = node->pods.head; link; link = link->next) {
        pod_kill(link->data, node->drain.deletion);
    }
    node_delete(node, node->removal_reason);
    if (was_taken) {
        nodes_restore_minimums(nodes);
    }
}

/* It takes no more pods. */
static void node_taint(Node *node)
{
    WORLD_NOTIFY(node->nodes->world, node_cordoned, node);
    cluster_set_phase(&node->nodes->cluster, &node->info, NODE_TAINTED);
}

/* Calls off its removal, unless all its pods have been evicted. */
static void node_untaint(Node *node)
{
    if (!node->gone && node->info.phase == NODE_TAINTED) {
        clock_stop(&node->nodes->world->clock, &node->timer);
        g_clear_pointer(&node->removal_reason, g_free);
        node->info.unneeded_since_ms = TIME_NEVER;
        make_ready(node);
    }
}

void node_mark_not_ready(Node *node)
{
    Nodes *nodes = node->nodes;
    clock_stop(&nodes->world->clock, &node->timer);
    g_clear_pointer(&node->removal_reason, g_free);
    WORLD_NOTIFY(nodes->world, node_cordoned, node);
    node->info.unneeded_since_ms = TIME_NEVER;
    node->info.needs_drain = false;
    cluster_set_phase(&nodes->cluster, &node->info, NODE_DRAINING);
    node->failure.health = NODE_NOT_READY;
    nodes->failures.not_ready++;
    node_announce(node, EVENT_NODE_NOT_READY, NULL);
    nodes_notify_changed(nodes);
}

void node_mark_ready(Node *node)
{
    const bool was_noticed = node->failure.health == NODE_NOT_READY;
    node->failure.health = NODE_ALIVE;
    if (was_noticed) {
        node->nodes->failures.not_ready--;
        finish_boot(node);
    }
}

/* Returns a pod whose eviction was refused, or NULL. */
static const Pod *evict_pods(Node *node)
{
    const Pod *refused = NULL;
    for (GList *link = node->pods.head; link; link = link->next) {
        if (!budgets_evict(link->data, node->drain.deletion)) {
            refused = link->data;
        }
    }
    return refused;
}

static void drain(void *owner)
{
    Node *node = owner;
    const TimeMs tried_ms = node->nodes->world->clock.now_ms - node->drain_since_ms;
    const Pod *refused = evict_pods(node);
    if (!refused) {
        cluster_set_phase(&node->nodes->cluster, &node->info, NODE_DRAINING);
        if (node->pods.length == 0 || node->drain.max_grace_ms != TIME_NEVER) {
            after(node, node->pods.length > 0 ? node->drain.max_grace_ms : 0, finish_removal);
        }
        nodes_notify_changed(node->nodes);
    } else if (tried_ms < node->drain.timeout_ms) {
        after(node, EVICTION_RETRY_MS, drain);
    } else {
        budgets_announce_kept(refused);
        node_untaint(node);
    }
}

void node_retire(Node *node, const char *why, DrainRules rules)
{
    g_assert(!node->removal_reason);
    node->removal_reason = g_strdup(why);
    node->drain = rules;
    node->drain_since_ms = node->nodes->world->clock.now_ms + rules.delay_ms;
    node_taint(node);
    after(node, rules.delay_ms, drain);
}

void node_release(Node *node, Pod *pod)
{
    g_queue_unlink(&node->pods, &pod->node_link);
    pod->node = NULL;
    node_notice_pods_changed(node);
    if (node->gone) {
        if (node->pods.length == 0) {
            node_free(node);
        }
        return;
    }
    const PodShape shape = shape_of(pod);
    cluster_unbind(&node->nodes->cluster, &node->info, &shape);
    node->pods_changed_ms = node->nodes->world->clock.now_ms;
    if (node->info.phase == NODE_DRAINING && node->removal_reason && node->pods.length == 0) {
        after(node, 0, finish_removal);
    }
    nodes_notify_freed(node->nodes);
}

/* A cloud's group of machines does this by itself, with or without an autoscaler. */
void nodes_restore_minimums(Nodes *nodes)
{
    const ClusterSnapshot *cluster = &nodes->cluster;
    for (size_t pool = 0; pool < cluster->pool_count; pool++) {
        while (cluster->pool_size[pool] < cluster->pools[pool].min) {
            if (!node_request(nodes, pool, "to bring its pool up to its minimum")) {
                break;
            }
        }
    }
}

void nodes_count_disruptions(Nodes *nodes)
{
    GArray *allowed =
        g_array_set_size(nodes->cluster.disruptions_allowed, (guint)nodes->world->spec->budget_count);
    for (guint i = 0; i < allowed->len; i++) {
        g_array_index(allowed, int32_t, i) = budgets_allowed(nodes->world, i);
    }
}
