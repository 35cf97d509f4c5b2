#include "models/cluster/scale_up.h"

#include <string.h>

#include "models/base/compare.h"
#include "models/cluster/trial.h"

/* How long it waits for the rest of a burst of pods. */
#define NEW_POD_BUFFER_MS (2 * SECOND_MS)
#define NEW_GPU_POD_BUFFER_MS (30 * SECOND_MS)

/* What growing one pool would do. */
typedef struct {
    size_t pool;
    int32_t nodes, pods;
    int32_t nodes_by_place[ZONES_MOST];
    double waste; /* the unused share of the new nodes' CPU, plus that of their memory */
} Option;

/* A pod's annotation can only lengthen the flag's delay. */
static TimeMs delay_of(const ClusterAutoscalerOptions *options, const PodTemplate *pod)
{
    return MAX(options->new_pod_delay_ms, placement_rules_of(pod)->scale_up_delay_ms);
}

TimeMs scale_up_settled_age_ms(const ClusterAutoscalerOptions *options, const PodTemplate *pod)
{
    return MAX(delay_of(options, pod) + 1, NEW_GPU_POD_BUFFER_MS);
}

int32_t scale_up_headroom(const ClusterAutoscalerOptions *options, const ClusterSnapshot *cluster,
                          size_t pool)
{
    int32_t headroom = cluster->pools[pool].max - cluster->pool_size[pool];
    if (options->max_nodes_total > 0) {
        headroom = MIN(headroom, options->max_nodes_total - cluster_size(cluster));
    }
    return cluster_pool_is_up(cluster, pool) ? MAX(headroom, 0) : 0;
}

/* Places what fits on the nodes that exist or are booting. Returns whether any pod was passed over for its
 * youth. */
static bool count_unplaced(const ClusterAutoscalerOptions *options, Trial *trial, WaitingPods *waiting,
                           size_t count, TimeMs now_ms)
{
    trial_finish_boots(trial);
    bool any_young = false;
    for (WaitingPods *pods = waiting; pods < waiting + count; pods++) {
        pods->unplaced = 0;
        if (pods->shape.template->priority < options->expendable_priority_cutoff) {
            continue;
        }
        g_auto(Filter) filter = filter_new(trial->cluster, &pods->shape, (Outlook){0});
        const int32_t left = pods->count - trial_pack(trial, &filter, SLOTS_FROM(0), pods->count, NULL);
        const TimeMs delay_ms = delay_of(options, pods->shape.template);
        const bool young = delay_ms > 0 && now_ms - pods->created_ms <= delay_ms;
        pods->unplaced = young ? 0 : left;
        any_young = any_young || (young && left > 0);
    }
    return any_young;
}

static ScaleUpOutcome judge_ages(const WaitingPods *waiting, size_t count, TimeMs now_ms)
{
    TimeMs oldest_ms = TIME_NEVER;
    TimeMs oldest_gpu_ms = TIME_NEVER;
    for (const WaitingPods *pods = waiting; pods < waiting + count; pods++) {
        if (pods->unplaced > 0) {
            oldest_ms = MIN(oldest_ms, pods->created_ms);
        }
        if (pods->unplaced > 0 && pods->shape.requests.of[RESOURCE_GPU] > 0) {
            oldest_gpu_ms = MIN(oldest_gpu_ms, pods->created_ms);
        }
    }
    if (oldest_ms == TIME_NEVER) {
        return SCALE_UP_NOT_NEEDED;
    }
    const bool gpu_early = oldest_gpu_ms != TIME_NEVER && now_ms - oldest_gpu_ms < NEW_GPU_POD_BUFFER_MS;
    return gpu_early || now_ms - oldest_ms < NEW_POD_BUFFER_MS ? SCALE_UP_TOO_EARLY : SCALE_UP_GROW;
}

/* The share of a node's CPU plus the share of its memory. */
static double size_within(const Resources *requests, const Resources *node)
{
    return (double)requests->of[RESOURCE_CPU] / (double)node->of[RESOURCE_CPU] +
           (double)requests->of[RESOURCE_MEMORY] / (double)node->of[RESOURCE_MEMORY];
}

static int largest_first(const void *a, const void *b, void *allocatable)
{
    const double size_a = size_within(&((const WaitingPods *)a)->shape.requests, allocatable);
    const double size_b = size_within(&((const WaitingPods *)b)->shape.requests, allocatable);
    return COMPARE(size_b, size_a);
}

/* Adds a node that takes the pod, in the zone where the pool has fewest. False if it would take it in none.
 */
static bool open_node(Trial *trial, Filter *filter, Option *option)
{
    const ClusterSnapshot *cluster = trial->cluster;
    size_t places[ZONES_MOST];
    const size_t count = cluster_rank_places(cluster, option->pool, option->nodes_by_place, places);
    for (size_t i = 0; i < count; i++) {
        const size_t site =
            cluster_site(cluster, option->pool, cluster->pools[option->pool].types, places[i]);
        const guint mark = trial_mark(trial);
        const size_t slot = trial_add_node(trial, site);
        filter_renew(filter);
        if (filter_passes(filter, slot)) {
            option->nodes++;
            option->nodes_by_place[places[i]]++;
            return true;
        }
        trial_undo(trial, mark);
    }
    return false;
}

/* The binpacking estimator: first fit, largest pods first, on at most `limit` new nodes. */
static Option estimate(Trial *trial, size_t pool, int32_t limit, GArray *unplaced)
{
    const NodeType *type = &trial->cluster->pools[pool].types[0];
    Resources allocatable = type->allocatable;
    g_array_sort_with_data(unplaced, largest_first, &allocatable);

    const guint mark = trial_mark(trial);
    const size_t first_new = trial->next_slot;
    Option option = {.pool = pool};
    double filled_nodes = 0;
    for (guint i = 0; i < unplaced->len; i++) {
        const WaitingPods *pods = &g_array_index(unplaced, WaitingPods, i);
        g_auto(Filter) filter = filter_new(trial->cluster, &pods->shape, (Outlook){0});
        int32_t placed = trial_pack(trial, &filter, SLOTS_FROM(first_new), pods->unplaced, NULL);
        while (placed < pods->unplaced && option.nodes < limit && open_node(trial, &filter, &option)) {
            placed +=
                trial_pack(trial, &filter, SLOTS_FROM(filter.reopens ? first_new : trial->next_slot - 1),
                           pods->unplaced - placed, NULL);
        }
        option.pods += placed;
        filled_nodes += placed * size_within(&pods->shape.requests, &type->capacity);
    }
    trial_undo(trial, mark);
    option.waste = option.nodes > 0 ? 2 - filled_nodes / option.nodes : 0;
    return option;
}

static double merit(Expander expander, const ClusterSnapshot *cluster, const Option *option)
{
    switch (expander) {
    case EXPANDER_LEAST_WASTE:
        return -option->waste;
    case EXPANDER_MOST_PODS:
        return option->pods;
    case EXPANDER_LEAST_NODES:
        return -option->nodes;
    case EXPANDER_PRIORITY:
        return cluster->pools[option->pool].priority;
    default:
        return 0;
    }
}

/* Gathers the best options at the front, and returns how many they are. */
static uint32_t keep_best(Expander expander, const ClusterSnapshot *cluster, Option *options, uint32_t count)
{
    const double rounding = 1e-9;
    double best = -INFINITY;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double value = merit(expander, cluster, &options[i]);
        if (value > best + rounding) {
            best = value;
            kept = 0;
        }
        if (value >= best - rounding) {
            options[kept++] = options[i];
        }
    }
    return kept;
}

static uint32_t list_options(const ClusterAutoscalerOptions *options, Trial *trial,
                             const WaitingPods *waiting, size_t waiting_count, Option *found)
{
    const ClusterSnapshot *cluster = trial->cluster;
    g_autoptr(GArray) unplaced = g_array_new(FALSE, FALSE, sizeof(WaitingPods));
    for (size_t i = 0; i < waiting_count; i++) {
        if (waiting[i].unplaced > 0) {
            g_array_append_val(unplaced, waiting[i]);
        }
    }
    const int32_t most = options->max_nodes_per_scale_up > 0 ? options->max_nodes_per_scale_up : INT32_MAX;
    uint32_t count = 0;
    for (size_t pool = 0; pool < cluster->pool_count; pool++) {
        const int32_t headroom = scale_up_headroom(options, cluster, pool);
        if (headroom > 0) {
            found[count] = estimate(trial, pool, MIN(headroom, most), unplaced);
            count += found[count].nodes > 0;
        }
    }
    return count;
}

ScaleUp scale_up_plan(const ClusterAutoscalerOptions *options, ClusterSnapshot *cluster, WaitingPods *waiting,
                      size_t waiting_count, Random *random, TimeMs now_ms)
{
    ScaleUp plan = {.outcome = SCALE_UP_NOT_NEEDED};
    if (waiting_count == 0) {
        return plan;
    }
    g_auto(Trial) trial = trial_begin(cluster);
    plan.pods_too_young = count_unplaced(options, &trial, waiting, waiting_count, now_ms);
    plan.outcome = judge_ages(waiting, waiting_count, now_ms);
    if (plan.outcome != SCALE_UP_GROW) {
        return plan;
    }

    Option found[POOLS_MOST];
    uint32_t count = list_options(options, &trial, waiting, waiting_count, found);
    if (count == 0) {
        plan.outcome = SCALE_UP_NO_POOL_HELPS;
        return plan;
    }
    for (size_t i = 0; i < options->expander_count && options->expanders[i] != EXPANDER_RANDOM; i++) {
        count = keep_best(options->expanders[i], cluster, found, count);
    }
    const Option *chosen = &found[random_below(random, count)];
    plan.pool = chosen->pool;
    plan.nodes = chosen->nodes;
    memcpy(plan.nodes_by_place, chosen->nodes_by_place, sizeof plan.nodes_by_place);
    plan.pods_helped = chosen->pods;
    return plan;
}
