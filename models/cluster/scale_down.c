#include "models/cluster/scale_down.h"

#include <string.h>

#include "models/cluster/trial.h"

/* Pods that a trial has sent to another node. */
typedef struct {
    PodGroup pods;
    size_t slot;
    guint earlier; /* the move to that slot before this one, counted from 1 */
} Move;

/* The cluster as it would be without the nodes found unneeded so far. */
typedef struct {
    const ClusterAutoscalerOptions *options;
    const ClusterSnapshot *cluster;
    Trial trial;
    GArray *moves;
    GArray *placed;           /* room for trial_pack */
    guint *last_move;         /* by slot, counted from 1 */
    GArray *disruptions_left; /* of int32_t, by budget */
    TimeMs now_ms;
} Plan;

static bool is_expendable(const ClusterAutoscalerOptions *options, const PodGroup *pods)
{
    return pods->shape.template->priority < options->expendable_priority_cutoff;
}

static bool has_gpus(const NodeInfo *node)
{
    return node->type->allocatable.of[RESOURCE_GPU] > 0;
}

static double requested_share(const ClusterAutoscalerOptions *options, const NodeInfo *node,
                              ResourceKind kind)
{
    const int64_t daemons = node->type->daemons.requests.of[kind];
    const int64_t allocatable = node->type->allocatable.of[kind] - (options->ignore_daemons ? daemons : 0);
    int64_t requested = options->ignore_daemons ? 0 : daemons;
    for (guint i = 0; i < node->pods->len; i++) {
        const PodGroup *pods = &g_array_index(node->pods, PodGroup, i);
        requested += is_expendable(options, pods) ? 0 : pods->count * pods->shape.requests.of[kind];
    }
    return (double)requested / (double)MAX(allocatable, 1);
}

double scale_down_utilization(const ClusterAutoscalerOptions *options, const NodeInfo *node)
{
    if (has_gpus(node)) {
        return requested_share(options, node, RESOURCE_GPU);
    }
    return fmax(requested_share(options, node, RESOURCE_CPU),
                requested_share(options, node, RESOURCE_MEMORY));
}

static bool is_underused(const ClusterAutoscalerOptions *options, const NodeInfo *node)
{
    const double threshold =
        has_gpus(node) ? options->gpu_utilization_threshold : options->utilization_threshold;
    const double utilization = scale_down_utilization(options, node);
    return options->threshold_inclusive ? utilization <= threshold : utilization < threshold;
}

static bool has_pods_to_move(const ClusterAutoscalerOptions *options, const NodeInfo *node)
{
    for (guint i = 0; i < node->pods->len; i++) {
        if (!is_expendable(options, &g_array_index(node->pods, PodGroup, i))) {
            return true;
        }
    }
    return false;
}

bool scale_down_is_system_pod(const PodTemplate *pod)
{
    return !pod->safe_to_evict && pod->budget_count == 0 &&
           g_strcmp0(placement_rules_of(pod)->namespace_name, "kube-system") == 0;
}

/* The drainability rules. */
static bool keeps_node(const Plan *plan, const NodeInfo *node, const PodGroup *pods)
{
    const ClusterAutoscalerOptions *options = plan->options;
    const PodTemplate *pod = pods->shape.template;
    const bool is_young = options->system_pod_timeout_ms == TIME_NEVER ||
                          plan->now_ms - node->system_pod_ms < options->system_pod_timeout_ms;
    return !is_expendable(options, pods) &&
           (pod->blocks_cluster_autoscaler ||
            (options->skip_local_storage && placement_rules_of(pod)->has_local_storage) ||
            (options->skip_system_pods && is_young && scale_down_is_system_pod(pod)));
}

static bool move_pods(Plan *plan, PodGroup pods)
{
    if (is_expendable(plan->options, &pods)) {
        return true;
    }
    g_auto(Filter) filter = filter_new(plan->cluster, &pods.shape, (Outlook){0});
    const int32_t moved =
        trial_pack(&plan->trial, &filter, SLOTS_FROM(0), pods.count, g_array_set_size(plan->placed, 0));
    for (guint i = 0; i < plan->placed->len; i++) {
        const Placed *placed = &g_array_index(plan->placed, Placed, i);
        const Move move = {{pods.shape, placed->count}, placed->slot, plan->last_move[placed->slot]};
        g_array_append_val(plan->moves, move);
        plan->last_move[placed->slot] = plan->moves->len;
    }
    return moved == pods.count;
}

static void undo_moves(Plan *plan, guint kept, guint mark)
{
    for (guint i = plan->moves->len; i > kept; i--) {
        const Move *move = &g_array_index(plan->moves, Move, i - 1);
        plan->last_move[move->slot] = move->earlier;
    }
    g_array_set_size(plan->moves, kept);
    trial_undo(&plan->trial, mark);
}

/* Finds other nodes for the node's pods and for those sent to it. If there are none, nothing changes. */
static bool try_without(Plan *plan, const NodeInfo *node)
{
    for (guint i = 0; i < node->pods->len; i++) {
        if (keeps_node(plan, node, &g_array_index(node->pods, PodGroup, i))) {
            return false;
        }
    }
    const guint moves_before = plan->moves->len, mark = trial_mark(&plan->trial);
    for (guint number = plan->last_move[node->slot]; number > 0;) {
        const Move *received = &g_array_index(plan->moves, Move, number - 1);
        trial_bind(&plan->trial, node->slot, &received->pods.shape, -received->pods.count);
        number = received->earlier;
    }
    trial_remove_node(&plan->trial, node);
    bool moved = true;
    for (guint i = 0; moved && i < node->pods->len; i++) {
        moved = move_pods(plan, g_array_index(node->pods, PodGroup, i));
    }
    for (guint number = plan->last_move[node->slot]; moved && number > 0;) {
        const Move received = g_array_index(plan->moves, Move, number - 1);
        moved = move_pods(plan, received.pods);
        number = received.earlier;
    }
    if (!moved) {
        undo_moves(plan, moves_before, mark);
    }
    return moved;
}

/* A node's mark. Candidates are tried in this order: those that were unneeded come before their like, so
 * their timers run on. */
typedef enum {
    MARK_EMPTY_AGAIN = MARK_CHANGED + 1,
    MARK_EMPTY,
    MARK_UNDERUSED_AGAIN,
    MARK_UNDERUSED,
    MARK_LEFT_ALONE,
    MARK_TAINTED,
    MARK_DRAINING,
    MARK_STAYS,
} Mark;

/* Moves `slot` on to the first with that mark, if there is one. */
static bool find_mark(const ClusterSnapshot *cluster, int mark, size_t *slot)
{
    const GByteArray *marks = cluster->marks;
    const guint8 *found = *slot < marks->len ? memchr(marks->data + *slot, mark, marks->len - *slot) : NULL;
    if (found) {
        *slot = (size_t)(found - marks->data);
    }
    return found != NULL;
}

static Mark judge(Survey *survey, NodeInfo *node, TimeMs now_ms)
{
    if (!node || node->phase == NODE_BOOTING) {
        return MARK_STAYS;
    }
    if (node->phase != NODE_READY) {
        return node->phase == NODE_TAINTED ? MARK_TAINTED : MARK_DRAINING;
    }
    if (!survey->above_minimum[node->pool] || !is_underused(survey->options, node)) {
        node->unneeded_since_ms = TIME_NEVER;
        return MARK_STAYS;
    }
    if (now_ms < node->recheck_ms) {
        survey->recheck_ms = MIN(survey->recheck_ms, node->recheck_ms);
        return MARK_LEFT_ALONE;
    }
    const bool again = node->unneeded_since_ms != TIME_NEVER;
    if (has_pods_to_move(survey->options, node)) {
        return again ? MARK_UNDERUSED_AGAIN : MARK_UNDERUSED;
    }
    return again ? MARK_EMPTY_AGAIN : MARK_EMPTY;
}

static void renew_marks(Survey *survey, const ClusterAutoscalerOptions *options, ClusterSnapshot *cluster,
                        TimeMs now_ms)
{
    bool stale = survey->options != options;
    for (size_t pool = 0; pool < cluster->pool_count; pool++) {
        const bool above_minimum = cluster->pool_size[pool] > cluster->pools[pool].min;
        stale = stale || survey->above_minimum[pool] != above_minimum;
        survey->above_minimum[pool] = above_minimum;
    }
    guint8 *marks = cluster->marks->data;
    if (stale) {
        for (guint slot = 0; slot < cluster->marks->len; slot++) {
            marks[slot] = MARK_CHANGED;
        }
        survey->options = options;
        survey->recheck_ms = TIME_NEVER;
    }
    if (survey->recheck_ms <= now_ms) {
        survey->recheck_ms = TIME_NEVER;
        for (size_t slot = 0; find_mark(cluster, MARK_LEFT_ALONE, &slot); slot++) {
            marks[slot] = MARK_CHANGED;
        }
    }
    for (size_t slot = 0; find_mark(cluster, MARK_CHANGED, &slot); slot++) {
        marks[slot] = (guint8)judge(survey, cluster->nodes->pdata[slot], now_ms);
    }
}

/* Planner.unneededNodesLimit: the list of unneeded nodes grows by twice the parallelism in a loop, up to
 * what can be removed within one unneeded time. */
static int64_t most_unneeded(const ClusterAutoscalerOptions *options, int64_t before)
{
    const int64_t parallelism = options->max_removals;
    const int64_t loops = MAX(options->unneeded_ms / options->scan_interval_ms, 1);
    return MIN(before + 2 * parallelism, parallelism * (loops + 1));
}

/* The least that is allowed by the budgets over the node's pods. */
static int32_t fewest_disruptions(const Plan *plan, const NodeInfo *node, const GArray *allowed)
{
    int32_t fewest = INT32_MAX;
    for (guint i = 0; i < node->pods->len; i++) {
        const PodGroup *pods = &g_array_index(node->pods, PodGroup, i);
        const PodTemplate *template = pods->shape.template;
        if (template->safe_to_evict || is_expendable(plan->options, pods)) {
            continue;
        }
        for (size_t b = 0; b < template->budget_count; b++) {
            fewest = MIN(fewest, g_array_index(allowed, int32_t, template->budgets[b]));
        }
    }
    return fewest;
}

static void spend_disruptions(Plan *plan, const NodeInfo *node)
{
    for (guint i = 0; i < node->pods->len; i++) {
        const PodGroup *pods = &g_array_index(node->pods, PodGroup, i);
        const PodTemplate *template = pods->shape.template;
        for (size_t b = 0; b < template->budget_count && !is_expendable(plan->options, pods); b++) {
            g_array_index(plan->disruptions_left, int32_t, template->budgets[b]) -= pods->count;
        }
    }
}

static bool could_do_without(Plan *plan, const NodeInfo *node)
{
    const guint moves_before = plan->moves->len, mark = trial_mark(&plan->trial);
    const bool moved = try_without(plan, node);
    undo_moves(plan, moves_before, mark);
    return moved;
}

static void try_candidate(Survey *survey, Plan *plan, NodeInfo *node, GPtrArray *unneeded, TimeMs now_ms)
{
    node->kept_by_budget = fewest_disruptions(plan, node, plan->cluster->disruptions_allowed) < 1 &&
                           could_do_without(plan, node);
    /* One disruption is enough for any number of pods: the drain takes them in turn. */
    if (fewest_disruptions(plan, node, plan->disruptions_left) >= 1 && try_without(plan, node)) {
        spend_disruptions(plan, node);
        node->unneeded_since_ms = MIN(node->unneeded_since_ms, now_ms);
        g_ptr_array_add(unneeded, node);
    } else {
        node->unneeded_since_ms = TIME_NEVER;
        node->recheck_ms = now_ms + survey->options->recheck_ms;
        survey->recheck_ms = MIN(survey->recheck_ms, node->recheck_ms);
    }
}

static void end_plan(Plan *plan)
{
    trial_clear(&plan->trial);
    g_array_unref(plan->placed);
    g_array_unref(plan->moves);
    g_array_unref(plan->disruptions_left);
    g_free(plan->last_move);
}

TimeMs scale_down_survey(Survey *survey, const ClusterAutoscalerOptions *options, ClusterSnapshot *cluster,
                         GPtrArray *unneeded, TimeMs now_ms)
{
    renew_marks(survey, options, cluster, now_ms);
    Plan plan = {options,
                 cluster,
                 trial_begin(cluster),
                 g_array_new(FALSE, FALSE, sizeof(Move)),
                 g_array_new(FALSE, FALSE, sizeof(Placed)),
                 g_new0(guint, cluster->nodes->len),
                 g_array_copy(cluster->disruptions_allowed),
                 now_ms};
    /* The pods of nodes that were chosen earlier are about to need other nodes. */
    for (size_t slot = 0; find_mark(cluster, MARK_TAINTED, &slot); slot++) {
        try_without(&plan, cluster->nodes->pdata[slot]);
    }
    const int64_t most = most_unneeded(options, survey->unneeded);
    for (int mark = MARK_EMPTY_AGAIN; mark <= MARK_UNDERUSED; mark++) {
        for (size_t slot = 0; find_mark(cluster, mark, &slot); slot++) {
            NodeInfo *node = cluster->nodes->pdata[slot];
            if (unneeded->len < most) {
                try_candidate(survey, &plan, node, unneeded, now_ms);
            } else if (node->unneeded_since_ms != TIME_NEVER) {
                node->unneeded_since_ms = TIME_NEVER;
            } else {
                break;
            }
            cluster->marks->data[slot] = MARK_CHANGED;
        }
    }
    end_plan(&plan);
    const bool will_grow = unneeded->len == most && most > survey->unneeded;
    survey->unneeded = unneeded->len;
    return will_grow ? now_ms : survey->recheck_ms;
}

/* The removals under way. */
typedef struct {
    int32_t all, drains;
    int32_t of_pool[POOLS_MOST];
} Removals;

static void count_removal(Removals *removals, const NodeInfo *node)
{
    removals->all++;
    removals->drains += node->needs_drain;
    removals->of_pool[node->pool]++;
}

static Removals removals_under_way(const ClusterSnapshot *cluster)
{
    Removals removals = {0};
    for (int mark = MARK_TAINTED; mark <= MARK_DRAINING; mark++) {
        for (size_t slot = 0; find_mark(cluster, mark, &slot); slot++) {
            count_removal(&removals, cluster->nodes->pdata[slot]);
        }
    }
    return removals;
}

TimeMs scale_down_choose(const ClusterAutoscalerOptions *options, const ClusterSnapshot *cluster,
                         const TimeMs *allowed_from_ms, GPtrArray *unneeded, TimeMs now_ms)
{
    Removals removals = removals_under_way(cluster);
    TimeMs next_ms = TIME_NEVER;
    gint chosen = 0;
    for (guint i = 0; i < unneeded->len; i++) {
        NodeInfo *node = unneeded->pdata[i];
        const TimeMs due_ms =
            MAX(node->unneeded_since_ms + options->unneeded_ms, allowed_from_ms[node->pool]);
        if (due_ms > now_ms) {
            next_ms = MIN(next_ms, due_ms);
            continue;
        }
        node->needs_drain = has_pods_to_move(options, node);
        const int32_t staying = cluster->pool_size[node->pool] - removals.of_pool[node->pool];
        if (staying > cluster->pools[node->pool].min && removals.all < options->max_removals &&
            (!node->needs_drain || removals.drains < options->max_drains)) {
            count_removal(&removals, node);
            unneeded->pdata[chosen++] = node;
        }
    }
    g_ptr_array_set_size(unneeded, chosen);
    return next_ms;
}
