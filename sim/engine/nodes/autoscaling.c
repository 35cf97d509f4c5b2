/* The Cluster Autoscaler's adapter. It skips the scans that would find nothing new. */
#include "sim/engine/nodes/state.h"
#include "sim/engine/pods/budgets.h"
#include "sim/spec/format.h"

static const ClusterAutoscalerOptions *options_of(const Nodes *nodes)
{
    return &nodes->world->spec->cluster.cluster_autoscaler;
}

static void loop(void *owner);

static void loop_by(Nodes *nodes, TimeMs at_ms)
{
    Autoscaling *autoscaling = &nodes->autoscaling;
    if (at_ms < (timer_is_set(&autoscaling->timer) ? autoscaling->due_ms : TIME_NEVER)) {
        autoscaling->due_ms = at_ms;
        clock_set(&nodes->world->clock, &autoscaling->timer, at_ms, PRIORITY_AUTOSCALERS, loop, nodes);
    }
}

static void cluster_changed(Nodes *nodes)
{
    const TimeMs now_ms = MAX(nodes->world->clock.now_ms, 0);
    loop_by(nodes, cluster_autoscaler_next_scan(&nodes->autoscaling.autoscaler, options_of(nodes), now_ms));
}

static void pod_unschedulable(Nodes *nodes)
{
    if (options_of(nodes)->frequent_loops) {
        loop_by(nodes, nodes->world->clock.now_ms);
    }
}

static const Hooks HOOKS = {.pod_unschedulable = pod_unschedulable, .cluster_changed = cluster_changed};

void autoscaling_init(Nodes *nodes)
{
    world_subscribe(nodes->world, &HOOKS);
    const Random random = random_stream(random_key(nodes->world->seed, "cluster", "autoscaler"));
    nodes->autoscaling.autoscaler = cluster_autoscaler_start(options_of(nodes), random);
    const Spec *spec = nodes->world->spec;
    for (size_t i = 0; i < spec->namespace_count; i++) {
        nodes->autoscaling.has_system_pods |= g_strcmp0(spec->namespaces[i].name, "kube-system") == 0;
    }
}

/* The API server keeps creation times in whole seconds. */
static TimeMs created_ms(const GList *link)
{
    return time_floor(((const Pod *)link->data)->times.created_ms);
}

/* Pods created by `settled_ms` make one entry; later ones, one for each second. */
static void list_queue(const PendingQueue *queue, TimeMs settled_ms, GArray *waiting)
{
    const GList *recent = NULL;
    int32_t settled = (int32_t)queue->pods.length;
    for (const GList *link = queue->pods.tail; link && created_ms(link) > settled_ms; link = link->prev) {
        recent = link;
        settled--;
    }
    WaitingPods pods = {.shape = queue->shape, .count = settled, .created_ms = settled_ms};
    for (; recent; recent = recent->next) {
        if (created_ms(recent) != pods.created_ms) {
            g_array_append_vals(waiting, &pods, pods.count > 0);
            pods.count = 0;
            pods.created_ms = created_ms(recent);
        }
        pods.count++;
    }
    g_array_append_val(waiting, pods);
}

static GArray *list_waiting(const Nodes *nodes)
{
    GArray *waiting = g_array_new(FALSE, FALSE, sizeof(WaitingPods));
    GSequenceIter *place = g_sequence_get_begin_iter(nodes->scheduling.unschedulable);
    for (; !g_sequence_iter_is_end(place); place = g_sequence_iter_next(place)) {
        const PendingQueue *queue = g_sequence_get(place);
        const TimeMs age_ms = scale_up_settled_age_ms(options_of(nodes), queue->shape.template);
        list_queue(queue, nodes->world->clock.now_ms - age_ms, waiting);
    }
    return waiting;
}

static void announce_no_scale_up(Nodes *nodes, const GArray *waiting)
{
    for (guint i = 0; i < waiting->len;) {
        PendingQueue *queue =
            g_hash_table_lookup(nodes->scheduling.queues, &g_array_index(waiting, WaitingPods, i).shape);
        int32_t unplaced = 0;
        for (guint listed = 0; listed < queue->pods.length; i++) {
            const WaitingPods *pods = &g_array_index(waiting, WaitingPods, i);
            listed += (guint)pods->count;
            unplaced += pods->unplaced;
        }
        pending_queue_announce(nodes, queue, &queue->announced_no_scale_up, (guint)unplaced,
                               EVENT_NO_NODE_HELPS, reason_no_pool_helps);
    }
}

static void grow(Nodes *nodes, const ScaleUp *plan)
{
    const int32_t before = nodes->cluster.pool_size[plan->pool];
    g_autofree char *why =
        g_strdup_printf("for %d pending pod%s; pool %s grows from %d to %d", plan->pods_helped,
                        plural((size_t)plan->pods_helped), nodes->cluster.pools[plan->pool].name, before,
                        before + plan->nodes);
    const NodePool *pool = &nodes->cluster.pools[plan->pool];
    for (size_t place = 0; place < pool_place_count(pool); place++) {
        for (int32_t i = 0; i < plan->nodes_by_place[place]; i++) {
            if (!node_request_type(nodes, plan->pool, pool->types, pool_place(pool, place), why)) {
                return;
            }
        }
    }
}

static void retire(Nodes *nodes, NodeInfo *node)
{
    const double unneeded_s = time_to_s(nodes->world->clock.now_ms - node->unneeded_since_ms);
    g_autofree char *why =
        g_strdup_printf("unneeded for %s, with %s of it requested", format_duration(unneeded_s).text,
                        format_percent(scale_down_utilization(options_of(nodes), node)).text);
    const ClusterAutoscalerOptions *options = options_of(nodes);
    node_retire(node_of(node), why,
                (DrainRules){.deletion = DELETED_BY_NODE_SCALE_DOWN,
                             .delay_ms = options->delay_after_taint_ms,
                             .timeout_ms = options->max_eviction_ms,
                             .max_grace_ms = options->max_grace_ms});
}

static void announce_kept(const Node *node)
{
    for (const GList *link = node->pods.head; link; link = link->next) {
        const Pod *pod = link->data;
        if (!pod->template->safe_to_evict && !budgets_let_go(pod)) {
            budgets_announce_kept(pod);
            return;
        }
    }
}

static void announce_all_kept(const ClusterSnapshot *cluster)
{
    for (guint slot = 0; cluster->disruptions_allowed->len > 0 && slot < cluster->nodes->len; slot++) {
        NodeInfo *node = cluster->nodes->pdata[slot];
        if (node && node->kept_by_budget) {
            node->kept_by_budget = false;
            announce_kept(node_of(node));
        }
    }
}

static void date_system_pods(ClusterSnapshot *cluster)
{
    for (guint slot = 0; slot < cluster->nodes->len; slot++) {
        Node *node = cluster->nodes->pdata[slot];
        if (!node || cluster->marks->data[slot] != MARK_CHANGED) {
            continue;
        }
        node->info.system_pod_ms = -TIME_NEVER;
        for (const GList *link = node->pods.head; link; link = link->next) {
            if (scale_down_is_system_pod(((const Pod *)link->data)->template)) {
                node->info.system_pod_ms = MAX(node->info.system_pod_ms, created_ms(link));
            }
        }
    }
}

static char *reason_halted(const Nodes *nodes, const PodShape *shape G_GNUC_UNUSED)
{
    return g_strdup_printf(
        "the Cluster Autoscaler has halted, as %d nodes are NotReady, which is over %d%% of "
        "all (" HALT_FLAG ")",
        nodes->failures.not_ready, MAX_UNREADY_PERCENT);
}

static void announce_halt(Nodes *nodes)
{
    GSequenceIter *place = g_sequence_get_begin_iter(nodes->scheduling.unschedulable);
    for (; !g_sequence_iter_is_end(place); place = g_sequence_iter_next(place)) {
        PendingQueue *queue = g_sequence_get(place);
        pending_queue_announce(nodes, queue, &queue->announced_no_scale_up, queue->pods.length,
                               EVENT_NO_NODE_HELPS, reason_halted);
    }
}

static void loop(void *owner)
{
    Nodes *nodes = owner;
    if (nodes->world->error) {
        return;
    }
    if (cluster_autoscaler_halts(&nodes->cluster, nodes->failures.not_ready)) {
        announce_halt(nodes);
        return;
    }
    nodes_count_disruptions(nodes);
    if (nodes->autoscaling.has_system_pods) {
        date_system_pods(&nodes->cluster);
    }
    g_autoptr(GArray) waiting = list_waiting(nodes);
    g_autoptr(GPtrArray) removals = g_ptr_array_new();
    const ClusterAutoscalerDecision decision = cluster_autoscaler_loop(
        &nodes->autoscaling.autoscaler, options_of(nodes), &nodes->cluster,
        (WaitingPods *)(void *)waiting->data, waiting->len, removals, nodes->world->clock.now_ms);
    if (decision.scale_up.outcome == SCALE_UP_GROW) {
        grow(nodes, &decision.scale_up);
    } else if (decision.scale_up.outcome == SCALE_UP_NO_POOL_HELPS) {
        announce_no_scale_up(nodes, waiting);
    }
    announce_all_kept(&nodes->cluster);
    for (guint i = 0; i < removals->len; i++) {
        retire(nodes, removals->pdata[i]);
    }
    loop_by(nodes, decision.next_ms);
}
