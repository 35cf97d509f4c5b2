/* Preemption's adapter. A pod that has preempted others is nominated to their node: its requests are reserved
 * there until they have ended, and meanwhile it triggers no scale-up. */
#include "models/cluster/preemption.h"
#include "sim/engine/nodes/state.h"
#include "sim/engine/pods/pod_lifecycle.h"

/* Nominated pods are not among them, and so keep their reservations. */
static GArray *list_occupants(const Node *node, int32_t below_priority)
{
    GArray *occupants = g_array_new(FALSE, FALSE, sizeof(Occupant));
    for (const GList *link = node->pods.head; link; link = link->next) {
        Pod *pod = link->data;
        if (pod->template->priority < below_priority) {
            const Occupant occupant = {shape_of(pod), pod->times.scheduled_ms, .pod = pod};
            g_array_append_val(occupants, occupant);
        }
    }
    return occupants;
}

/* NULL if preemption helps nowhere. Else `*victims` is for the caller to free. */
static Node *choose_node(Nodes *nodes, const PodShape *shape, GArray **victims)
{
    ClusterSnapshot *cluster = &nodes->cluster;
    g_auto(Filter) filter = filter_new(cluster, shape, (Outlook){0});
    /* A site that other pods close to it may open with their removal. */
    const FreeResources need = {shape->requests, 1, filter.checks ? EVERY_SITE : filter.need.sites};
    const guint slots = cluster->nodes->len;
    const guint offset = random_below(&nodes->scheduling.scheduler.random, slots);
    int32_t wanted = preemption_sample_size(cluster->in_phase[NODE_READY]);
    Node *best = NULL;
    PreemptionCost least = {0};
    for (guint i = 0; i < slots && (wanted > 0 || least.broken_budgets > 0); i++) {
        Node *node = cluster->nodes->pdata[(offset + i) % slots];
        if (!node || !preemption_can_help(&node->info, &need, shape->template->priority)) {
            continue;
        }
        g_autoptr(GArray) occupants = list_occupants(node, shape->template->priority);
        const PreemptionCost cost = preemption_choose_victims(cluster, &node->info, &filter, occupants);
        if (cost.victims == 0) {
            continue;
        }
        wanted--;
        if (!best || preemption_is_cheaper(&cost, &least)) {
            best = node;
            least = cost;
            g_clear_pointer(victims, g_array_unref);
            *victims = g_steal_pointer(&occupants);
        }
    }
    return best;
}

bool preempting_is_possible(const Nodes *nodes, const PodShape *shape)
{
    return !shape->template->never_preempts &&
           shape->template->priority > nodes->scheduling.lowest_priority &&
           nodes->cluster.in_phase[NODE_READY] > 0;
}

Node *preempting_delete_victims(Nodes *nodes, const Pod *pod)
{
    const PodShape shape = shape_of(pod);
    if (!preempting_is_possible(nodes, &shape)) {
        return NULL;
    }
    nodes_count_disruptions(nodes);
    g_autoptr(GArray) victims = NULL;
    Node *node = choose_node(nodes, &shape, &victims);
    for (guint i = 0; node && i < victims->len; i++) {
        pod_preempt(g_array_index(victims, Occupant, i).pod, pod);
    }
    return node;
}

void preempting_nominate(Node *node, Pod *pod)
{
    const PodShape shape = shape_of(pod);
    cluster_promise(&node->nodes->cluster, &node->info, &shape);
    pod->nominated = node;
    pod->node_link = (GList){.data = pod};
    g_queue_push_tail_link(&node->nodes->scheduling.nominees, &pod->node_link);
    nodes_notify_changed(node->nodes);
}

static void leave_nominees(Nodes *nodes, Pod *pod)
{
    g_queue_unlink(&nodes->scheduling.nominees, &pod->node_link);
    pod->node_link.data = NULL;
    pod->nominated = NULL;
}

void preempting_withdraw(Nodes *nodes, Pod *pod)
{
    const PodShape shape = shape_of(pod);
    cluster_unbind(&nodes->cluster, &pod->nominated->info, &shape);
    leave_nominees(nodes, pod);
    nodes_notify_freed(nodes);
}

/* Beside the pods that are really there. */
static bool fits_now(const Node *node, const Pod *pod)
{
    FreeResources remaining = free_resources_of_empty_node(node->info.type);
    for (const GList *link = node->pods.head; link; link = link->next) {
        free_resources_take(&remaining, &(FreeResources){.resources = ((const Pod *)link->data)->requests},
                            1);
    }
    return free_resources_hold(&remaining, &(FreeResources){pod->requests, 1, EVERY_SITE});
}

/* A victim that is still ending may hold a port or an extra resource, or repel the pod. */
static bool waits_for_victims(const Node *node, const PodShape *shape)
{
    bool any_ending = false;
    for (const GList *link = node->pods.head; link; link = link->next) {
        any_ending = any_ending || ((const Pod *)link->data)->terminating;
    }
    if (!any_ending) {
        return false;
    }
    g_auto(Trial) trial = trial_begin(&node->nodes->cluster);
    trial_bind(&trial, node->info.slot, shape, -1);
    g_auto(Filter) filter = filter_new(trial.cluster, shape, (Outlook){0});
    return filter_obstacle(&filter, node->info.site, node->info.slot) != OBSTACLE_NONE;
}

void preempting_bind_nominees(Nodes *nodes)
{
    for (GList *link = nodes->scheduling.nominees.head; link;) {
        Pod *pod = link->data;
        link = link->next;
        if (pod->terminating) {
            continue;
        }
        const PodShape shape = shape_of(pod);
        Node *node = pod->nominated;
        if (fits_now(node, pod) && !waits_for_victims(node, &shape)) {
            leave_nominees(nodes, pod);
            node_admit_promised(node, pod);
            nodes_start_pod(nodes, pod);
        } else if ((node = nodes_choose(nodes, &shape))) {
            preempting_withdraw(nodes, pod);
            node_admit(node, pod);
            nodes_start_pod(nodes, pod);
        }
    }
}
