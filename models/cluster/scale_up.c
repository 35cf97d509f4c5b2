#include "models/cluster/scale_up.h"

#include "models/base/compare.h"

/* How long it waits for the rest of a burst of pods. */
#define NEW_POD_BUFFER_MS (2 * SECOND_MS)
#define NEW_GPU_POD_BUFFER_MS (30 * SECOND_MS)

/* What growing one pool would do. */
typedef struct {
    size_t pool;
    int32_t nodes, pods;
    double waste; /* the unused share of the new nodes' CPU, plus that of their memory */
} Option;

TimeMs scale_up_settled_age_ms(const ClusterAutoscalerOptions *options)
{
    return MAX(options->new_pod_delay_ms + 1, NEW_GPU_POD_BUFFER_MS);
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

static FreeIndex booting_free(const ClusterSnapshot *cluster)
{
    FreeIndex free_by_node = {0};
    size_t count = 0;
    for (guint slot = 0; count < (size_t)cluster->in_phase[NODE_BOOTING]; slot++) {
        const NodeInfo *node = cluster->nodes->pdata[slot];
        if (node && node->phase == NODE_BOOTING) {
            free_index_set(&free_by_node, count++, node->remaining);
        }
    }
    return free_by_node;
}

/* Returns whether any pod was passed over for its youth. */
static bool count_unplaced(const ClusterAutoscalerOptions *options, const ClusterSnapshot *cluster,
                           WaitingPods *waiting, size_t count, TimeMs now_ms)
{
    g_auto(FreeIndex) booting = booting_free(cluster);
    bool any_young = false;
    for (WaitingPods *pods = waiting; pods < waiting + count; pods++) {
        pods->unplaced = 0;
        if (pods->shape.template->priority < options->expendable_priority_cutoff) {
            continue;
        }
        const FreeResources need = cluster_need(cluster, &pods->shape);
        const int32_t left = pods->count - free_index_pack(&booting, &need, pods->count);
        const bool young =
            options->new_pod_delay_ms > 0 && now_ms - pods->created_ms <= options->new_pod_delay_ms;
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

/* The binpacking estimator: first fit, largest pods first, on at most `limit` new nodes. */
static Option estimate(const ClusterSnapshot *cluster, size_t pool, int32_t limit, GArray *unplaced)
{
    const NodeType *type = &cluster->pools[pool].types[0];
    const FreeResources empty = free_resources_of_empty_node(type, pool);
    Resources allocatable = type->allocatable;
    g_array_sort_with_data(unplaced, largest_first, &allocatable);

    g_auto(FreeIndex) opened = {0};
    Option option = {.pool = pool};
    double filled_nodes = 0;
    for (guint i = 0; i < unplaced->len; i++) {
        const WaitingPods *pods = &g_array_index(unplaced, WaitingPods, i);
        const FreeResources need = cluster_need(cluster, &pods->shape);
        if (free_resources_count(&empty, &need) == 0) {
            continue;
        }
        int32_t placed = free_index_pack(&opened, &need, pods->unplaced);
        for (; placed < pods->unplaced && option.nodes < limit; option.nodes++) {
            free_index_set(&opened, (size_t)option.nodes, empty);
            placed += free_index_fill(&opened, (size_t)option.nodes, &need, pods->unplaced - placed);
        }
        option.pods += placed;
        filled_nodes += placed * size_within(&need.resources, &type->capacity);
    }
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

static uint32_t list_options(const ClusterAutoscalerOptions *options, const ClusterSnapshot *cluster,
                             const WaitingPods *waiting, size_t waiting_count, Option *found)
{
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
            found[count] = estimate(cluster, pool, MIN(headroom, most), unplaced);
            count += found[count].nodes > 0;
        }
    }
    return count;
}

ScaleUp scale_up_plan(const ClusterAutoscalerOptions *options, const ClusterSnapshot *cluster,
                      WaitingPods *waiting, size_t waiting_count, Random *random, TimeMs now_ms)
{
    ScaleUp plan = {.outcome = SCALE_UP_NOT_NEEDED};
    if (waiting_count == 0) {
        return plan;
    }
    plan.pods_too_young = count_unplaced(options, cluster, waiting, waiting_count, now_ms);
    plan.outcome = judge_ages(waiting, waiting_count, now_ms);
    if (plan.outcome != SCALE_UP_GROW) {
        return plan;
    }

    Option found[POOLS_MOST];
    uint32_t count = list_options(options, cluster, waiting, waiting_count, found);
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
    plan.pods_helped = chosen->pods;
    return plan;
}
