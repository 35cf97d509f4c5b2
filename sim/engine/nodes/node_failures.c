#include "sim/engine/nodes/node_failures.h"

#include "sim/engine/nodes/node_lifecycle.h"
#include "sim/engine/pods/budgets.h"
#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/pods/process.h"
#include "sim/engine/workload.h"

#define SPOT_NOTICE_MS (2 * MINUTE_MS)
#define TAINT_GAP_MS (10 * SECOND_MS)  /* node-eviction-rate: 0.1 nodes a second in each zone */
#define CLOUD_CHECK_MS (5 * SECOND_MS) /* the cloud controller's node-monitor-period */

/* The pod garbage collector looks every 20 s, and then gives a missing node 40 s to turn up. */
#define ORPHAN_COLLECTION_MS (50 * SECOND_MS)

typedef struct {
    Nodes *nodes;
    const char *zone;
    TimeMs until_ms;
    Timer timer;
} ZoneOutage;

static TimeMs now_of(const Node *node)
{
    return node->nodes->world->clock.now_ms;
}

static void at(Node *node, TimeMs at_ms, TimerFunc step)
{
    clock_set(&node->nodes->world->clock, &node->failure.timer, at_ms, PRIORITY_PODS, step, node);
}

/* No kubelet confirms the end of such a pod, and a StatefulSet makes no other of that name until it is gone.
 */
static bool waits_for_its_node(const Pod *pod)
{
    return g_str_equal(pod->workload->spec->kind, "StatefulSet");
}

static TimeMs eviction_ms(const Node *node, const Pod *pod)
{
    const TimeMs tolerated_ms =
        waits_for_its_node(pod) ? TIME_NEVER : pod_template_toleration_ms(pod->template, TAINT_UNREACHABLE);
    return MIN(node->failure.tainted_ms + tolerated_ms, node->failure.orphans_ms);
}

/* Neither the taint's eviction nor the garbage collector heeds a PodDisruptionBudget. */
static void evict_due_pods(void *owner)
{
    Node *node = owner;
    TimeMs next_ms = TIME_NEVER;
    for (GList *link = node->pods.head; link; link = link->next) {
        Pod *pod = link->data;
        const TimeMs due_ms = pod->terminating ? TIME_NEVER : eviction_ms(node, pod);
        if (due_ms <= now_of(node)) {
            pod_kill(pod, DELETED_BY_NODE_LOSS);
        } else {
            next_ms = MIN(next_ms, due_ms);
        }
    }
    if (next_ms < TIME_NEVER) {
        at(node, next_ms, evict_due_pods);
    }
}

/* Karpenter's finalizer tries one drain before it sees that the machine is gone. */
static void drain_once(Node *node)
{
    for (GList *link = node->pods.head; link; link = link->next) {
        Pod *pod = link->data;
        if (!waits_for_its_node(pod) && !pod->template->blocks_karpenter) {
            budgets_evict(pod, DELETED_BY_NODE_LOSS);
        }
    }
}

static void delete_terminated(void *owner)
{
    Node *node = owner;
    Nodes *nodes = node->nodes;
    if (karpenter_runs(nodes)) {
        drain_once(node);
    }
    node->failure.orphans_ms = now_of(node) + ORPHAN_COLLECTION_MS;
    evict_due_pods(node);
    node_delete(node, "its machine no longer exists");
    nodes_restore_minimums(nodes);
}

static void notice_death(void *owner)
{
    Node *node = owner;
    node_mark_not_ready(node);
    for (GList *link = node->pods.head; link; link = link->next) {
        process_notice_loss(link->data);
    }
    evict_due_pods(node);
    if (node->failure.terminated) {
        at(node, now_of(node) + CLOUD_CHECK_MS, delete_terminated);
    }
}

/* `taint_wait_ms` is its wait behind others for the NoExecute taint. */
static void die(Node *node, const char *why, TimeMs taint_wait_ms)
{
    NodeFailure *failure = &node->failure;
    failure->health = NODE_SILENT;
    failure->noticed_ms = now_of(node) + node->nodes->world->spec->control.node_monitor_grace_ms;
    failure->tainted_ms = failure->noticed_ms + taint_wait_ms;
    failure->orphans_ms = TIME_NEVER;
    node_announce(node, EVENT_NODE_DIED, why);
    for (GList *link = node->pods.head; link; link = link->next) {
        process_lose(link->data, failure->noticed_ms);
    }
    at(node, failure->noticed_ms, notice_death);
}

static void end_notice(void *node)
{
    die(node, "its interruption notice ran out", 0);
}

static void interrupt(Node *node)
{
    node->failure.terminated = true;
    node_announce(node, EVENT_NODE_INTERRUPTED, NULL);
    node_retire(node, "drained after an interruption notice",
                (DrainRules){.deletion = DELETED_BY_INTERRUPTION,
                             .timeout_ms = TIME_NEVER,
                             .max_grace_ms = TIME_NEVER});
    at(node, now_of(node) + SPOT_NOTICE_MS, end_notice);
    if (karpenter_runs(node->nodes)) {
        /* It launches a replacement without waiting for a Pending pod. */
        WORLD_NOTIFY(node->nodes->world, pod_unschedulable, node->nodes);
    }
}

static GPtrArray *list_targets(const Nodes *nodes, const TimedEvent *event)
{
    GPtrArray *targets = g_ptr_array_new();
    for (GList *link = nodes->all.head; link; link = link->next) {
        Node *node = link->data;
        if (!node->gone && node->failure.health == NODE_ALIVE &&
            (!event->pool || g_str_equal(event->pool, pool_of(node)->name)) &&
            (!event->zone || g_strcmp0(event->zone, node_zone(node)) == 0)) {
            g_ptr_array_add(targets, node);
        }
    }
    return targets;
}

static GPtrArray *those_that(bool (*holds)(const Node *node), const GPtrArray *all)
{
    GPtrArray *some = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        if (holds(all->pdata[i])) {
            g_ptr_array_add(some, all->pdata[i]);
        }
    }
    return some;
}

static bool has_booted(const Node *node)
{
    return node->info.phase != NODE_BOOTING;
}

static bool is_in_use(const Node *node)
{
    return node->info.phase == NODE_READY;
}

static bool has_pods(const Node *node)
{
    return node->pods.length > 0;
}

static bool is_empty(const Node *node)
{
    return node->pods.length == 0;
}

static Node *draw(Nodes *nodes, GPtrArray *from)
{
    return g_ptr_array_steal_index_fast(from, random_below(&nodes->failures.random, from->len));
}

static void kill_nodes(Nodes *nodes, const GPtrArray *targets, int32_t count)
{
    g_autoptr(GPtrArray) booted = those_that(has_booted, targets);
    for (; count > 0 && booted->len > 0; count--) {
        Node *node = draw(nodes, booted);
        node->failure.terminated = true;
        die(node, "a kill_nodes event", 0);
    }
}

static void interrupt_nodes(Nodes *nodes, const GPtrArray *targets, int32_t count)
{
    g_autoptr(GPtrArray) in_use = those_that(is_in_use, targets);
    g_autoptr(GPtrArray) spot = those_that(node_is_spot, in_use);
    g_autoptr(GPtrArray) busy = those_that(has_pods, spot->len > 0 ? spot : in_use);
    g_autoptr(GPtrArray) empty = those_that(is_empty, spot->len > 0 ? spot : in_use);
    for (; count > 0 && busy->len + empty->len > 0; count--) {
        interrupt(draw(nodes, busy->len > 0 ? busy : empty));
    }
}

static void revive(Node *node)
{
    clock_stop(&node->nodes->world->clock, &node->failure.timer);
    for (GList *link = node->pods.head; link; link = link->next) {
        process_recover(link->data);
    }
    node_mark_ready(node);
}

static void end_outage(void *owner)
{
    const ZoneOutage *outage = owner;
    Nodes *nodes = outage->nodes;
    nodes_set_zone_down(nodes, outage->zone, false);
    for (GList *link = nodes->all.head; link; link = link->next) {
        Node *node = link->data;
        if (!node->gone && node->failure.health != NODE_ALIVE && !node->failure.terminated &&
            g_strcmp0(node_zone(node), outage->zone) == 0) {
            revive(node);
        }
    }
    nodes_restore_minimums(nodes);
    nodes_notify_freed(nodes);
}

static ZoneOutage *outage_of(Nodes *nodes, const char *zone)
{
    GPtrArray *outages = nodes->failures.zone_outages;
    for (guint i = 0; i < outages->len; i++) {
        if (g_str_equal(((ZoneOutage *)outages->pdata[i])->zone, zone)) {
            return outages->pdata[i];
        }
    }
    ZoneOutage *outage = g_new(ZoneOutage, 1);
    *outage = (ZoneOutage){.nodes = nodes, .zone = zone};
    g_ptr_array_add(outages, outage);
    return outage;
}

static void begin_outage(Nodes *nodes, const GPtrArray *targets, const TimedEvent *event)
{
    ZoneOutage *outage = outage_of(nodes, event->zone);
    const TimeMs until_ms = event->duration_ms > 0 ? event->at_ms + event->duration_ms : TIME_NEVER;
    outage->until_ms = MAX(outage->until_ms, until_ms);
    clock_set(&nodes->world->clock, &outage->timer, outage->until_ms, PRIORITY_PODS, end_outage, outage);
    nodes_set_zone_down(nodes, event->zone, true);
    g_autofree char *why = g_strdup_printf("zone %s is down", event->zone);
    TimeMs taint_wait_ms = 0;
    for (guint i = 0; i < targets->len; i++) {
        Node *node = targets->pdata[i];
        if (has_booted(node)) {
            die(node, why, taint_wait_ms);
            taint_wait_ms += TAINT_GAP_MS;
        } else {
            node_delete(node, why);
        }
    }
    nodes_restore_minimums(nodes);
}

void node_failures_apply(Nodes *nodes, const TimedEvent *event)
{
    g_autoptr(GPtrArray) targets = list_targets(nodes, event);
    if (event->kind == TIMED_KILL_NODES) {
        kill_nodes(nodes, targets, event->count);
    } else if (event->kind == TIMED_INTERRUPT_NODES) {
        interrupt_nodes(nodes, targets, event->count);
    } else {
        g_assert(event->kind == TIMED_ZONE_OUTAGE);
        begin_outage(nodes, targets, event);
    }
}

static void outage_free(void *data)
{
    ZoneOutage *outage = data;
    clock_stop(&outage->nodes->world->clock, &outage->timer);
    g_free(outage);
}

void node_failures_init(Nodes *nodes)
{
    nodes->failures =
        (NodeFailures){.random = random_stream(random_key(nodes->world->seed, "cluster", "failures")),
                       .zone_outages = g_ptr_array_new_with_free_func(outage_free)};
}

void node_failures_clear(Nodes *nodes)
{
    g_ptr_array_unref(nodes->failures.zone_outages);
}
