#include "models/cluster/scheduler.h"

enum {
    SAMPLE_LEAST = 100,
    SAMPLE_MOST = 1000,
    BALANCE_BY_CHANGE_MINOR = 36,
    HOSTNAME_MAX_SKEW = 3,
    SPREAD_WEIGHT = 2,
};

typedef struct {
    NodeInfo *node;
    int64_t contention; /* PodTopologySpread's raw score: lower is better */
} Candidate;

/* numFeasibleNodesToFind. It stays under SAMPLE_MOST up to 20,000 nodes. */
int32_t scheduler_sample_size(int32_t nodes)
{
    const int32_t percent = MAX(5, 50 - nodes / 125);
    return CLAMP(nodes * percent / 100, SAMPLE_LEAST, SAMPLE_MOST);
}

static size_t find_candidates(Scheduler *scheduler, const ClusterSnapshot *cluster, const FreeResources *need,
                              Candidate *found)
{
    const size_t wanted = (size_t)scheduler_sample_size(cluster->in_phase[NODE_READY]);
    const size_t laps[2][2] = {{scheduler->next_slot, NO_SLOT}, {0, scheduler->next_slot}};
    size_t count = 0;
    for (size_t lap = 0; lap < 2; lap++) {
        size_t slot = free_index_find(&cluster->free_by_node, laps[lap][0], need);
        for (; slot < laps[lap][1]; slot = free_index_find(&cluster->free_by_node, slot + 1, need)) {
            found[count++].node = cluster->nodes->pdata[slot];
            if (count == wanted) {
                scheduler->next_slot = slot + 1;
                return count;
            }
        }
    }
    return count;
}

/* NodeResourcesFit with LeastAllocated. */
static int64_t score_least_allocated(const NodeInfo *node, const Resources *scored)
{
    int64_t sum = 0;
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        const int64_t allocatable = node->type->allocatable.of[kind];
        sum += MAX(allocatable - node->scored.of[kind] - scored->of[kind], 0) * 100 / allocatable;
    }
    return sum / 2;
}

static double share_requested(const NodeInfo *node, const Resources *added, ResourceKind kind)
{
    const int64_t allocatable = node->type->allocatable.of[kind];
    return (double)(allocatable - node->remaining.resources.of[kind] + added->of[kind]) / (double)allocatable;
}

static int64_t balance(const NodeInfo *node, const Resources *added)
{
    const double gap =
        share_requested(node, added, RESOURCE_CPU) - share_requested(node, added, RESOURCE_MEMORY);
    return (int64_t)((1 - fabs(gap) / 2) * 100);
}

/* NodeResourcesBalancedAllocation. */
static int64_t score_balance(const NodeInfo *node, const Resources *requests, int kubernetes_minor)
{
    const int64_t with_pod = balance(node, requests);
    if (kubernetes_minor < BALANCE_BY_CHANGE_MINOR) {
        return with_pod;
    }
    return 50 + (50 + with_pod - balance(node, &(Resources){{0}})) / 2;
}

NodeInfo *scheduler_choose(Scheduler *scheduler, const ClusterSnapshot *cluster, const PodShape *pod)
{
    const FreeResources need = cluster_need(cluster, pod);
    Candidate candidates[SAMPLE_MOST];
    const size_t count = find_candidates(scheduler, cluster, &need, candidates);
    if (count <= 1) {
        return count == 1 ? candidates[0].node : NULL;
    }

    const double per_sibling = log((double)count + 2);
    int64_t least = INT64_MAX;
    int64_t most = 1;
    for (size_t i = 0; i < count; i++) {
        const int32_t siblings = node_info_count_set(candidates[i].node, pod->replica_set);
        candidates[i].contention =
            (siblings > 0 ? llround(siblings * per_sibling) : 0) + HOSTNAME_MAX_SKEW - 1;
        least = MIN(least, candidates[i].contention);
        most = MAX(most, candidates[i].contention);
    }

    /* The best so far gather at the front. */
    const Resources scored = pod_shape_scored_requests(pod);
    int64_t best = -1;
    uint32_t ties = 0;
    for (size_t i = 0; i < count; i++) {
        NodeInfo *node = candidates[i].node;
        const int64_t score = score_least_allocated(node, &scored) +
                              score_balance(node, &pod->requests, scheduler->kubernetes_minor) +
                              SPREAD_WEIGHT * (100 * (most + least - candidates[i].contention) / most);
        if (score >= best) {
            ties = score > best ? 0 : ties;
            candidates[ties++].node = node;
            best = score;
        }
    }
    return candidates[random_below(&scheduler->random, ties)].node;
}

static void count_shortages(FitErrors *fit_errors, const FreeResources *remaining, const Resources *requests)
{
    fit_errors->full_of_pods += remaining->pods <= 0;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        fit_errors->lacking[kind] += MAX(remaining->resources.of[kind], 0) < requests->of[kind];
    }
}

/* Reads the index, where the ready nodes lie side by side. */
FitErrors scheduler_fit_errors(const ClusterSnapshot *cluster, const PodShape *pod)
{
    const PoolSet accepting = cluster_need(cluster, pod).pools;
    PoolSet repelling = 0;
    for (size_t pool = 0; pool < cluster->pool_count; pool++) {
        repelling |= node_pool_repelling_taint(&cluster->pools[pool], pod->template) ? pool_set_of(pool) : 0;
    }
    FitErrors fit_errors = {.nodes = cluster_size(cluster) - cluster->in_phase[NODE_BOOTING],
                            .leaving = cluster->in_phase[NODE_TAINTED] + cluster->in_phase[NODE_DRAINING]};
    for (guint slot = 0; slot < cluster->nodes->len; slot++) {
        const FreeResources remaining = free_index_get(&cluster->free_by_node, slot);
        if (remaining.pools & accepting) {
            count_shortages(&fit_errors, &remaining, &pod->requests);
        } else if (remaining.pools & repelling) {
            fit_errors.tainted++;
        } else if (remaining.pools) {
            fit_errors.unselected++;
        }
    }
    return fit_errors;
}
