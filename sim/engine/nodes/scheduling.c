/* The scheduler's adapter. Pods wait in lines of alike pods, so a full cluster costs one try for each line
 * when room appears, and nothing otherwise. */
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

void scheduling_init(Nodes *nodes)
{
    const World *world = nodes->world;
    nodes->scheduling = (Scheduling){
        .model = {.kubernetes_minor = world->spec->kubernetes.minor,
                  .random = random_stream(random_key(world->seed, "cluster", "scheduler"))},
        .queues = g_hash_table_new_full(hash_shape, equal_shapes, NULL, g_free),
        .lowest_priority = INT32_MAX,
        .untried = g_sequence_new(NULL),
        .stuck = g_sequence_new(NULL),
    };
}

void scheduling_clear(Nodes *nodes)
{
    Scheduling *scheduling = &nodes->scheduling;
    clock_stop(&nodes->world->clock, &scheduling->timer);
    g_sequence_free(scheduling->untried);
    g_sequence_free(scheduling->stuck);
    g_hash_table_unref(scheduling->queues);
}

static int compare_lines(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    const PendingQueue *a = first;
    const PendingQueue *b = second;
    if (a->shape.template->priority != b->shape.template->priority) {
        return COMPARE(b->shape.template->priority, a->shape.template->priority);
    }
    return a->since_ms != b->since_ms ? COMPARE(a->since_ms, b->since_ms)
                                      : COMPARE(a->shape.replica_set, b->shape.replica_set);
}

static void move_queue(PendingQueue *queue, GSequence *to)
{
    if (queue->place) {
        g_sequence_remove(queue->place);
    }
    const Pod *first = queue->pods.head->data;
    queue->since_ms = first->times.created_ms;
    queue->place = g_sequence_insert_sorted(to, queue, compare_lines, NULL);
}

/* Returns false if that was the end of the line, which is then freed. */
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

void pending_queue_announce(Nodes *nodes, const PendingQueue *queue, uint32_t *told, guint count,
                            EventKind kind, char *(*explain)(const Nodes *nodes, const PodShape *shape))
{
    const GList *first = NULL;
    for (const GList *link = queue->pods.tail; link && count > 0; link = link->prev, count--) {
        if (((const Pod *)link->data)->number <= *told) {
            break;
        }
        first = link;
    }
    g_autofree char *why = first ? explain(nodes, &queue->shape) : NULL;
    for (const GList *link = first; link; link = link->next) {
        const Pod *pod = link->data;
        *told = pod->number;
        world_announce(
            nodes->world,
            (Event){.kind = kind, .workload = pod->workload_index, .pod = pod->number, .text = why});
    }
}

/* Of the pools that may still get nodes at time 0, the one in which such pods cost least. */
static Node *add_first_node(Nodes *nodes, const PodShape *shape)
{
    const ClusterSnapshot *snapshot = &nodes->snapshot;
    const FreeResources need = cluster_need(snapshot, shape);
    size_t best = 0;
    double best_price = INFINITY;
    for (size_t i = 0; i < snapshot->pool_count; i++) {
        const NodePool *pool = &snapshot->pools[i];
        const FreeResources empty = free_resources_of_empty_node(&pool->types[0], i);
        const int64_t fit = free_resources_count(&empty, &need);
        if (pool->initial != POOL_INITIAL_AS_NEEDED || fit == 0 ||
            scale_up_headroom(&nodes->world->spec->cluster.cluster_autoscaler, snapshot, i) == 0) {
            continue;
        }
        const double price = pool->types[0].price_per_hour / (double)fit;
        if (price < best_price) {
            best = i;
            best_price = price;
        }
    }
    return isfinite(best_price) ? node_add_ready(nodes, best) : NULL;
}

static Node *choose_node(Nodes *nodes, const PodShape *shape)
{
    return node_of(scheduler_choose(&nodes->scheduling.model, &nodes->snapshot, shape));
}

Node *scheduling_first_node(Nodes *nodes, const PodShape *shape)
{
    const ClusterSpec *cluster = &nodes->world->spec->cluster;
    const bool expendable =
        cluster->autoscaler == NODE_AUTOSCALER_CLUSTER_AUTOSCALER &&
        shape->template->priority < cluster->cluster_autoscaler.expendable_priority_cutoff;
    Node *node = choose_node(nodes, shape);
    if (node || expendable) {
        return node;
    }
    return karpenter_runs(nodes) ? karpenter_first_node(nodes, shape) : add_first_node(nodes, shape);
}

static void give_up(Nodes *nodes, PendingQueue *queue)
{
    const uint32_t told_before = queue->told_stuck;
    move_queue(queue, nodes->scheduling.stuck);
    pending_queue_announce(nodes, queue, &queue->told_stuck, queue->pods.length, EVENT_POD_UNSCHEDULABLE,
                           reason_unschedulable);
    if (queue->told_stuck != told_before) {
        autoscaling_notice_stuck_pod(nodes);
    }
}

static void try_first_pod(Nodes *nodes, PendingQueue *queue)
{
    Scheduling *scheduling = &nodes->scheduling;
    Pod *pod = queue->pods.head->data;
    Node *node = NULL;
    Node *nominated = NULL;
    if (!pod->terminating) {
        node = nodes->world->clock.now_ms <= 0 ? scheduling_first_node(nodes, &queue->shape)
                                               : choose_node(nodes, &queue->shape);
        nominated = node ? NULL : preempting_make_way(nodes, pod);
        if (!node && !nominated) {
            give_up(nodes, queue);
            return;
        }
    }
    if (leave_queue(scheduling, queue, pod) &&
        ((Pod *)queue->pods.head->data)->times.created_ms != queue->since_ms) {
        move_queue(queue, scheduling->untried);
    }
    if (node) {
        node_admit(node, pod);
        pod_bind(pod);
    } else if (nominated) {
        preempting_nominate(nominated, pod);
    }
}

static void wake_lines_that_fit(Nodes *nodes)
{
    GSequenceIter *place = g_sequence_get_begin_iter(nodes->scheduling.stuck);
    while (!g_sequence_iter_is_end(place)) {
        PendingQueue *queue = g_sequence_get(place);
        place = g_sequence_iter_next(place);
        const FreeResources need = cluster_need(&nodes->snapshot, &queue->shape);
        if (free_index_find(&nodes->snapshot.free_by_node, 0, &need) != NO_SLOT ||
            preempting_is_possible(nodes, &queue->shape)) {
            move_queue(queue, nodes->scheduling.untried);
        }
    }
}

static void schedule(void *owner)
{
    Nodes *nodes = owner;
    Scheduling *scheduling = &nodes->scheduling;
    if (scheduling->more_room) {
        scheduling->more_room = false;
        preempting_seat_nominees(nodes);
        wake_lines_that_fit(nodes);
    }
    while (!g_sequence_is_empty(scheduling->untried)) {
        try_first_pod(nodes, g_sequence_get(g_sequence_get_begin_iter(scheduling->untried)));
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

void scheduling_retry(Nodes *nodes)
{
    if (g_hash_table_size(nodes->scheduling.queues) > 0 || nodes->scheduling.nominees.length > 0) {
        nodes->scheduling.more_room = true;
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
        g_hash_table_insert(scheduling->queues, &queue->shape, queue);
    }
    pod->node_link = (GList){.data = pod};
    join_queue(queue, pod);
    if (!queue->place || g_sequence_iter_get_sequence(queue->place) != scheduling->untried) {
        move_queue(queue, scheduling->untried);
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
        autoscaling_notice_change(nodes);
    }
}
