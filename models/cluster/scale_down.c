#include "models/cluster/scale_down.h"

/* Pods that a trial has sent to another node. */
typedef struct {
    PodGroup pods;
    size_t slot;
    guint earlier; /* the move to that slot before this one, counted from 1 */
} Move;

/* The fleet as it would be without the nodes found unneeded so far. */
typedef struct {
    const ClusterAutoscalerOptions *options;
    const Fleet *fleet;
    RoomIndex rooms;
    GArray *moves;
    guint *last_move; /* by slot, counted from 1 */
} Trial;

static bool is_expendable(const ClusterAutoscalerOptions *options, const PodGroup *pods)
{
    return pods->shape.template->priority < options->expendable_priority_cutoff;
}

static bool has_gpus(const FleetNode *node)
{
    return node->type->allocatable.of[RESOURCE_GPU] > 0;
}

static double requested_share(const ClusterAutoscalerOptions *options, const FleetNode *node,
                              ResourceKind kind)
{
    int64_t requested = 0;
    for (guint i = 0; i < node->pods->len; i++) {
        const PodGroup *pods = &g_array_index(node->pods, PodGroup, i);
        requested += is_expendable(options, pods) ? 0 : pods->count * pods->shape.requests.of[kind];
    }
    return (double)requested / (double)node->type->allocatable.of[kind];
}

double scale_down_utilization(const ClusterAutoscalerOptions *options, const FleetNode *node)
{
    if (has_gpus(node)) {
        return requested_share(options, node, RESOURCE_GPU);
    }
    return fmax(requested_share(options, node, RESOURCE_CPU),
                requested_share(options, node, RESOURCE_MEMORY));
}

static bool is_underused(const ClusterAutoscalerOptions *options, const FleetNode *node)
{
    const double threshold =
        has_gpus(node) ? options->gpu_utilization_threshold : options->utilization_threshold;
    const double utilization = scale_down_utilization(options, node);
    return options->threshold_inclusive ? utilization <= threshold : utilization < threshold;
}

static bool has_pods_to_move(const ClusterAutoscalerOptions *options, const FleetNode *node)
{
    for (guint i = 0; i < node->pods->len; i++) {
        if (!is_expendable(options, &g_array_index(node->pods, PodGroup, i))) {
            return true;
        }
    }
    return false;
}

static bool move_pods(Trial *trial, PodGroup pods)
{
    if (is_expendable(trial->options, &pods)) {
        return true;
    }
    if (pods.shape.template->blocks_cluster_autoscaler) {
        return false;
    }
    const Room need = fleet_need(trial->fleet, &pods.shape);
    size_t slot = 0;
    while (pods.count > 0 && (slot = room_index_find(&trial->rooms, slot, &need)) != NO_SLOT) {
        const int32_t placed = room_index_fill(&trial->rooms, slot, &need, pods.count);
        const Move move = {{pods.shape, placed}, slot, trial->last_move[slot]};
        g_array_append_val(trial->moves, move);
        trial->last_move[slot] = trial->moves->len;
        pods.count -= placed;
    }
    return pods.count == 0;
}

static void undo_moves(Trial *trial, guint kept)
{
    for (guint i = trial->moves->len; i > kept; i--) {
        const Move *move = &g_array_index(trial->moves, Move, i - 1);
        Room room = room_index_get(&trial->rooms, move->slot);
        room_take(&room, &(Room){.resources = move->pods.shape.requests}, -move->pods.count);
        room_index_set(&trial->rooms, move->slot, room);
        trial->last_move[move->slot] = move->earlier;
    }
    g_array_set_size(trial->moves, kept);
}

/* Finds homes for the node's pods and for those sent to it. If there are none, nothing changes. */
static bool try_without(Trial *trial, const FleetNode *node)
{
    const Room room = room_index_get(&trial->rooms, node->slot);
    const guint moves_before = trial->moves->len;
    room_index_set(&trial->rooms, node->slot, (Room){0});
    bool moved = true;
    for (guint i = 0; moved && i < node->pods->len; i++) {
        moved = move_pods(trial, g_array_index(node->pods, PodGroup, i));
    }
    for (guint number = trial->last_move[node->slot]; moved && number > 0;) {
        const Move guests = g_array_index(trial->moves, Move, number - 1);
        moved = move_pods(trial, guests.pods);
        number = guests.earlier;
    }
    if (!moved) {
        undo_moves(trial, moves_before);
        room_index_set(&trial->rooms, node->slot, room);
    }
    return moved;
}

/* Nodes are tried in this order. Those that were unneeded come before their like, so their timers run on. */
typedef enum {
    RANK_LEAVING, /* chosen already: its pods are about to need room */
    RANK_EMPTY_AGAIN,
    RANK_EMPTY,
    RANK_UNDERUSED_AGAIN,
    RANK_UNDERUSED,
    RANK_STAYS,
} Rank;

static Rank rank_node(const ClusterAutoscalerOptions *options, const Fleet *fleet, const FleetNode *node,
                      TimeMs now_ms)
{
    if (node->phase != NODE_READY) {
        return node->phase == NODE_TAINTED ? RANK_LEAVING : RANK_STAYS;
    }
    if (fleet->pool_size[node->pool] <= fleet->pools[node->pool].min || now_ms < node->recheck_ms ||
        !is_underused(options, node)) {
        return RANK_STAYS;
    }
    const bool again = node->unneeded_since_ms != TIME_NEVER;
    if (has_pods_to_move(options, node)) {
        return again ? RANK_UNDERUSED_AGAIN : RANK_UNDERUSED;
    }
    return again ? RANK_EMPTY_AGAIN : RANK_EMPTY;
}

typedef struct {
    GQueue by_rank[RANK_STAYS];
    int64_t were_unneeded;
    bool any;
    TimeMs recheck_ms; /* the first of the nodes that are left alone */
} Candidates;

static Candidates list_candidates(const ClusterAutoscalerOptions *options, Fleet *fleet, GList *links,
                                  TimeMs now_ms)
{
    Candidates candidates = {.recheck_ms = TIME_NEVER};
    for (guint slot = 0; slot < fleet->nodes->len; slot++) {
        FleetNode *node = fleet->nodes->pdata[slot];
        if (!node) {
            continue;
        }
        candidates.were_unneeded += node->phase == NODE_READY && node->unneeded_since_ms != TIME_NEVER;
        if (node->recheck_ms > now_ms) {
            candidates.recheck_ms = MIN(candidates.recheck_ms, node->recheck_ms);
        }
        const Rank rank = rank_node(options, fleet, node, now_ms);
        if (rank == RANK_STAYS) {
            node->unneeded_since_ms = TIME_NEVER;
            continue;
        }
        links[slot] = (GList){.data = node};
        g_queue_push_tail_link(&candidates.by_rank[rank], &links[slot]);
        candidates.any = true;
    }
    return candidates;
}

/* Planner.unneededNodesLimit: the list of unneeded nodes grows by twice the parallelism in a loop, up to
 * what can be removed within one unneeded time. */
static int64_t most_unneeded(const ClusterAutoscalerOptions *options, int64_t before)
{
    const int64_t parallelism = options->max_removals;
    const int64_t loops = MAX(options->unneeded_ms / options->scan_interval_ms, 1);
    return MIN(before + 2 * parallelism, parallelism * (loops + 1));
}

TimeMs scale_down_survey(const ClusterAutoscalerOptions *options, Fleet *fleet, GPtrArray *unneeded,
                         TimeMs now_ms)
{
    g_autofree GList *links = g_new(GList, fleet->nodes->len);
    const Candidates candidates = list_candidates(options, fleet, links, now_ms);
    TimeMs next_ms = candidates.recheck_ms;
    if (!candidates.any) {
        return next_ms;
    }

    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(Move));
    g_autofree guint *last_move = g_new0(guint, fleet->nodes->len);
    Trial trial = {options, fleet, room_index_copy(&fleet->rooms), moves, last_move};
    for (const GList *link = candidates.by_rank[RANK_LEAVING].head; link; link = link->next) {
        try_without(&trial, link->data);
    }
    const int64_t most = most_unneeded(options, candidates.were_unneeded);
    for (Rank rank = RANK_EMPTY_AGAIN; rank < RANK_STAYS; rank++) {
        for (const GList *link = candidates.by_rank[rank].head; link; link = link->next) {
            FleetNode *node = link->data;
            if (unneeded->len >= most) {
                node->unneeded_since_ms = TIME_NEVER;
                next_ms = most > candidates.were_unneeded ? now_ms : next_ms;
            } else if (try_without(&trial, node)) {
                node->unneeded_since_ms = MIN(node->unneeded_since_ms, now_ms);
                g_ptr_array_add(unneeded, node);
            } else {
                node->unneeded_since_ms = TIME_NEVER;
                node->recheck_ms = now_ms + options->recheck_ms;
                next_ms = MIN(next_ms, node->recheck_ms);
            }
        }
    }
    room_index_clear(&trial.rooms);
    return next_ms;
}

/* The removals under way. */
typedef struct {
    int32_t all, drains;
    int32_t of_pool[POOLS_MOST];
} Removals;

static void count_removal(Removals *removals, const FleetNode *node)
{
    removals->all++;
    removals->drains += node->needs_drain;
    removals->of_pool[node->pool]++;
}

static Removals removals_under_way(const Fleet *fleet)
{
    Removals removals = {0};
    const int32_t leaving = fleet->in_phase[NODE_TAINTED] + fleet->in_phase[NODE_DRAINING];
    for (guint slot = 0; removals.all < leaving; slot++) {
        const FleetNode *node = fleet->nodes->pdata[slot];
        if (node && (node->phase == NODE_TAINTED || node->phase == NODE_DRAINING)) {
            count_removal(&removals, node);
        }
    }
    return removals;
}

TimeMs scale_down_choose(const ClusterAutoscalerOptions *options, const Fleet *fleet,
                         const TimeMs *allowed_from_ms, GPtrArray *unneeded, TimeMs now_ms)
{
    Removals removals = removals_under_way(fleet);
    TimeMs next_ms = TIME_NEVER;
    gint chosen = 0;
    for (guint i = 0; i < unneeded->len; i++) {
        FleetNode *node = unneeded->pdata[i];
        const TimeMs due_ms =
            MAX(node->unneeded_since_ms + options->unneeded_ms, allowed_from_ms[node->pool]);
        if (due_ms > now_ms) {
            next_ms = MIN(next_ms, due_ms);
            continue;
        }
        node->needs_drain = has_pods_to_move(options, node);
        const int32_t staying = fleet->pool_size[node->pool] - removals.of_pool[node->pool];
        if (staying > fleet->pools[node->pool].min && removals.all < options->max_removals &&
            (!node->needs_drain || removals.drains < options->max_drains)) {
            count_removal(&removals, node);
            unneeded->pdata[chosen++] = node;
        }
    }
    g_ptr_array_set_size(unneeded, chosen);
    return next_ms;
}
