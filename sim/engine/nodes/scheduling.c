/* The scheduler's adapter. Pending pods wait in one queue for each shape, so a full cluster costs one attempt
 * for each queue when resources are freed, and nothing otherwise. */
#include "models/base/compare.h"
#include "sim/engine/nodes/state.h"

static guint hash_shape(const void *shape)
{
    return (guint)random_mix(((const PodShape *)shape)->replica_set);
}

static gboolean equal_shapes(const void *a, const void *b)
{
    return pod_shape_equal(a, b);
}

static int compare_ranks(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    const QueueRank *a = first, *b = second;
    if (a->priority != b->priority) {
        return COMPARE(b->priority, a->priority);
    }
    if (a->since_ms != b->since_ms) {
        return COMPARE(a->since_ms, b->since_ms);
    }
    return a->replica_set != b->replica_set ? COMPARE(a->replica_set, b->replica_set)
                                            : COMPARE(a->pod, b->pod);
}

static void move_queue(PendingQueue *queue, GSequence *to)
{
    if (queue->place) {
        g_sequence_remove(queue->place);
    }
    const Pod *first = queue->pods.head->data;
    queue->rank = (QueueRank){queue->shape.template->priority, first->times.created_ms,
                              queue->shape.replica_set, first->number};
    queue->place = g_sequence_insert_sorted(to, queue, compare_ranks, NULL);
}

/* Returns false if that emptied the queue, which is then freed. */
static bool leave_queue(Scheduling *scheduling, PendingQueue *queue, Pod *pod)
{
    g_queue_unlink(&queue->pods, &pod->node_link);
    pod->node_link.data = NULL;
    if (queue->pods.length > 0) {
        return true;
    }
    g_sequence_remove(queue->place);
    g_hash_table_remove(scheduling->queues, &queue->shape);
    return false;
}

void pending_queue_announce(Nodes *nodes, const PendingQueue *queue, uint32_t *announced, guint count,
                            EventKind kind, char *(*explain)(const Nodes *nodes, const PodShape *shape))
{
    const GList *first = NULL;
    for (const GList *link = queue->pods.tail; link && count > 0; link = link->prev, count--) {
        if (((const Pod *)link->data)->number <= *announced) {
            break;
        }
        first = link;
    }
    g_autofree char *why = first ? explain(nodes, &queue->shape) : NULL;
    for (const GList *link = first; link; link = link->next) {
        const Pod *pod = link->data;
        *announced = pod->number;
        world_announce(
            nodes->world,
            (Event){.kind = kind, .workload = pod->workload_index, .pod = pod->number, .text = why});
    }
}

static void mark_unschedulable(Nodes *nodes, PendingQueue *queue)
{
    const uint32_t announced_before = queue->announced_unschedulable;
    move_queue(queue, nodes->scheduling.unschedulable);
    pending_queue_announce(nodes, queue, &queue->announced_unschedulable, queue->pods.length,
                           EVENT_POD_UNSCHEDULABLE, reason_unschedulable);
    if (queue->announced_unschedulable != announced_before) {
        WORLD_NOTIFY(nodes->world, pod_unschedulable, nodes);
        nodes_notify_changed(nodes);
    }
}

/* Returns whether it was given a node. */
static bool try_first_pod(Nodes *nodes, PendingQueue *queue)
{
    Scheduling *scheduling = &nodes->scheduling;
    Pod *pod = queue->pods.head->data;
    Node *node = NULL;
    Node *nominated = NULL;
    if (!pod->terminating) {
        node = nodes->world->clock.now_ms <= 0 ? initial_node_for(nodes, &queue->shape)
                                               : nodes_choose(nodes, &queue->shape);
        nominated = node ? NULL : preempting_delete_victims(nodes, pod);
        if (!node && !nominated) {
            mark_unschedulable(nodes, queue);
            return false;
        }
    }
    if (leave_queue(scheduling, queue, pod) &&
        ((Pod *)queue->pods.head->data)->times.created_ms != queue->rank.since_ms) {
        move_queue(queue, scheduling->active);
    }
    if (node) {
        node_admit(node, pod);
        nodes_start_pod(nodes, pod);
    } else if (nominated) {
        preempting_nominate(nominated, pod);
    }
    return node || nominated;
}

/* Without freed capacity, other pods' arrival may still have met an affinity or evened out a spread. */
static bool is_worth_trying(const Nodes *nodes, const PodShape *shape, bool capacity_freed)
{
    const FreeResources need = {shape->requests, 1, EVERY_SITE};
    if (free_index_find(&nodes->cluster.free_by_node, 0, &need) != NO_SLOT &&
        (capacity_freed || placement_rules_of(shape->template)->pod_rule_count > 0)) {
        g_auto(Filter) filter = filter_new(&nodes->cluster, shape, (Outlook){0});
        if (filter_find(&filter, 0) != NO_SLOT) {
            return true;
        }
    }
    return capacity_freed && preempting_is_possible(nodes, shape);
}

/* Tries the active queues that come before `rank`, or all. Returns whether a pod was given a node. */
static bool try_active(Nodes *nodes, const QueueRank *rank)
{
    GSequence *active = nodes->scheduling.active;
    bool placed = false;
    while (!g_sequence_is_empty(active)) {
        PendingQueue *queue = g_sequence_get(g_sequence_get_begin_iter(active));
        if (rank && compare_ranks(&queue->rank, rank, NULL) > 0) {
            break;
        }
        placed |= try_first_pod(nodes, queue);
    }
    return placed;
}

/* Each unschedulable queue is looked at only when its turn has come, since a new node is full long before
 * most of them. */
static bool try_all(Nodes *nodes, bool capacity_freed)
{
    Scheduling *scheduling = &nodes->scheduling;
    bool placed = false;
    GSequenceIter *place = g_sequence_get_begin_iter(scheduling->unschedulable);
    while (!g_sequence_iter_is_end(place)) {
        PendingQueue *queue = g_sequence_get(place);
        if (!is_worth_trying(nodes, &queue->shape, capacity_freed)) {
            place = g_sequence_iter_next(place);
            continue;
        }
        QueueRank reached = queue->rank;
        move_queue(queue, scheduling->active);
        placed |= try_active(nodes, &reached);
        place = g_sequence_search(scheduling->unschedulable, &reached, compare_ranks, NULL);
    }
    return try_active(nodes, NULL) || placed;
}

static void schedule(void *owner)
{
    Nodes *nodes = owner;
    const bool capacity_freed = nodes->scheduling.capacity_freed;
    nodes->scheduling.capacity_freed = false;
    if (capacity_freed) {
        preempting_bind_nominees(nodes);
    }
    bool placed = capacity_freed ? try_all(nodes, true) : try_active(nodes, NULL);
    while (placed) {
        placed = try_all(nodes, false);
    }
}

static void schedule_soon(Nodes *nodes)
{
    Clock *clock = &nodes->world->clock;
    if (!timer_is_set(&nodes->scheduling.timer)) {
        clock_set(clock, &nodes->scheduling.timer, MAX(clock->now_ms, 0), PRIORITY_SCHEDULER, schedule,
                  nodes);
    }
}

static void capacity_freed(Nodes *nodes)
{
    if (g_hash_table_size(nodes->scheduling.queues) > 0 || nodes->scheduling.nominees.length > 0) {
        nodes->scheduling.capacity_freed = true;
        schedule_soon(nodes);
    }
}

/* Only a pod that has lost its nomination is not the newest, and it belongs near the front. */
static void join_queue(PendingQueue *queue, Pod *pod)
{
    const Pod *last = g_queue_peek_tail(&queue->pods);
    GList *next = last && last->number > pod->number ? queue->pods.head : NULL;
    while (next && ((const Pod *)next->data)->number < pod->number) {
        next = next->next;
    }
    g_queue_insert_before_link(&queue->pods, next, &pod->node_link);
}

void scheduling_enqueue(Nodes *nodes, Pod *pod)
{
    Scheduling *scheduling = &nodes->scheduling;
    const PodShape shape = shape_of(pod);
    PendingQueue *queue = g_hash_table_lookup(scheduling->queues, &shape);
    if (!queue) {
        queue = g_new0(PendingQueue, 1);
        queue->shape = shape;
        queue->shape.terminating = false;
        g_hash_table_insert(scheduling->queues, &queue->shape, queue);
    }
    pod->node_link = (GList){.data = pod};
    join_queue(queue, pod);
    if (!queue->place || g_sequence_iter_get_sequence(queue->place) != scheduling->active) {
        move_queue(queue, scheduling->active);
    }
    schedule_soon(nodes);
}

void scheduling_forget(Nodes *nodes, Pod *pod)
{
    if (pod->nominated) {
        preempting_withdraw(nodes, pod);
    } else if (pod->node_link.data) {
        const PodShape shape = shape_of(pod);
        leave_queue(&nodes->scheduling, g_hash_table_lookup(nodes->scheduling.queues, &shape), pod);
        nodes_notify_changed(nodes);
    }
}

/* Its nominated pods are queued again. */
static void node_cordoned(Node *node)
{
    for (GList *link = node->nodes->scheduling.nominees.head; link;) {
        Pod *pod = link->data;
        link = link->next;
        if (pod->nominated == node) {
            preempting_withdraw(node->nodes, pod);
            scheduling_enqueue(node->nodes, pod);
        }
    }
}

static void pod_terminating(const Pod *pod)
{
    if (pod->node && !pod->node->gone) {
        Nodes *nodes = pod->node->nodes;
        const PodShape shape = shape_of(pod);
        cluster_note_terminating(&nodes->cluster, &pod->node->info, &shape);
        if (cluster_family(&nodes->cluster, &shape)->selected_by->len > 0) {
            capacity_freed(nodes);
        }
    }
}

static const Hooks HOOKS = {
    .pod_terminating = pod_terminating, .node_cordoned = node_cordoned, .capacity_freed = capacity_freed};

void scheduling_init(Nodes *nodes)
{
    World *world = nodes->world;
    world_subscribe(world, &HOOKS);
    nodes->scheduling = (Scheduling){
        .scheduler = {.kubernetes_minor = world->spec->kubernetes.minor,
                      .random = random_stream(random_key(world->seed, "cluster", "scheduler"))},
        .queues = g_hash_table_new_full(hash_shape, equal_shapes, NULL, g_free),
        .lowest_priority = INT32_MAX,
        .active = g_sequence_new(NULL),
        .unschedulable = g_sequence_new(NULL),
    };
}

void scheduling_clear(Nodes *nodes)
{
    Scheduling *scheduling = &nodes->scheduling;
    clock_stop(&nodes->world->clock, &scheduling->timer);
    g_sequence_free(scheduling->active);
    g_sequence_free(scheduling->unschedulable);
    g_hash_table_unref(scheduling->queues);
}
