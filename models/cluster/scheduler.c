#include "models/cluster/scheduler.h"

enum {
    SAMPLE_LEAST = 100,
    SAMPLE_MOST = 1000,
    BALANCE_BY_CHANGE_MINOR = 36,
    HOSTNAME_MAX_SKEW = 3,
    SPREAD_WEIGHT = 2,
};

typedef struct {
    FleetNode *node;
    int64_t crowding; /* PodTopologySpread's raw score: lower is better */
} Candidate;

/* numFeasibleNodesToFind. It stays under SAMPLE_MOST up to 20,000 nodes. */
int32_t scheduler_sample_size(int32_t nodes)
{
    const int32_t percent = MAX(5, 50 - nodes / 125);
    return CLAMP(nodes * percent / 100, SAMPLE_LEAST, SAMPLE_MOST);
}

static size_t find_candidates(Scheduler *scheduler, const Fleet *fleet, const Room *need, Candidate *found)
{
    const size_t wanted = (size_t)scheduler_sample_size(fleet->in_phase[NODE_READY]);
    const size_t laps[2][2] = {{scheduler->next_slot, NO_SLOT}, {0, scheduler->next_slot}};
    size_t count = 0;
    for (size_t lap = 0; lap < 2; lap++) {
        size_t slot = room_index_find(&fleet->rooms, laps[lap][0], need);
        for (; slot < laps[lap][1]; slot = room_index_find(&fleet->rooms, slot + 1, need)) {
            found[count++].node = fleet->nodes->pdata[slot];
            if (count == wanted) {
                scheduler->next_slot = slot + 1;
                return count;
            }
        }
    }
    return count;
}

/* NodeResourcesFit with LeastAllocated. */
static int64_t score_least_allocated(const FleetNode *node, const Resources *scored)
{
    int64_t sum = 0;
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        const int64_t allocatable = node->type->allocatable.of[kind];
        sum += MAX(allocatable - node->scored.of[kind] - scored->of[kind], 0) * 100 / allocatable;
    }
    return sum / 2;
}

static double share_requested(const FleetNode *node, const Resources *added, ResourceKind kind)
{
    const int64_t allocatable = node->type->allocatable.of[kind];
    return (double)(allocatable - node->room.resources.of[kind] + added->of[kind]) / (double)allocatable;
}

static int64_t balance(const FleetNode *node, const Resources *added)
{
    const double gap =
        share_requested(node, added, RESOURCE_CPU) - share_requested(node, added, RESOURCE_MEMORY);
    return (int64_t)((1 - fabs(gap) / 2) * 100);
}

/* NodeResourcesBalancedAllocation. */
static int64_t score_balance(const FleetNode *node, const Resources *requests, int kubernetes_minor)
{
    const int64_t with_pod = balance(node, requests);
    if (kubernetes_minor < BALANCE_BY_CHANGE_MINOR) {
        return with_pod;
    }
    return 50 + (50 + with_pod - balance(node, &(Resources){{0}})) / 2;
}

FleetNode *scheduler_choose(Scheduler *scheduler, const Fleet *fleet, const PodShape *pod)
{
    const Room need = fleet_need(fleet, pod);
    Candidate candidates[SAMPLE_MOST];
    const size_t count = find_candidates(scheduler, fleet, &need, candidates);
    if (count <= 1) {
        return count == 1 ? candidates[0].node : NULL;
    }

    const double per_sibling = log((double)count + 2);
    int64_t least = INT64_MAX;
    int64_t most = 1;
    for (size_t i = 0; i < count; i++) {
        const int32_t siblings = fleet_node_count_set(candidates[i].node, pod->replica_set);
        candidates[i].crowding = (siblings > 0 ? llround(siblings * per_sibling) : 0) + HOSTNAME_MAX_SKEW - 1;
        least = MIN(least, candidates[i].crowding);
        most = MAX(most, candidates[i].crowding);
    }

    /* The best so far gather at the front. */
    const Resources scored = pod_shape_scored_requests(pod);
    int64_t best = -1;
    uint32_t ties = 0;
    for (size_t i = 0; i < count; i++) {
        FleetNode *node = candidates[i].node;
        const int64_t score = score_least_allocated(node, &scored) +
                              score_balance(node, &pod->requests, scheduler->kubernetes_minor) +
                              SPREAD_WEIGHT * (100 * (most + least - candidates[i].crowding) / most);
        if (score >= best) {
            ties = score > best ? 0 : ties;
            candidates[ties++].node = node;
            best = score;
        }
    }
    return candidates[random_below(&scheduler->random, ties)].node;
}

static void count_shortages(Misfits *misfits, const Room *room, const Resources *requests)
{
    misfits->full_of_pods += room->pods <= 0;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        misfits->lacking[kind] += MAX(room->resources.of[kind], 0) < requests->of[kind];
    }
}

/* Reads the index, where the ready nodes lie side by side. */
Misfits scheduler_misfits(const Fleet *fleet, const PodShape *pod)
{
    const PoolSet accepting = fleet_need(fleet, pod).pools;
    PoolSet repelling = 0;
    for (size_t pool = 0; pool < fleet->pool_count; pool++) {
        repelling |= node_pool_repelling_taint(&fleet->pools[pool], pod->template) ? pool_set_of(pool) : 0;
    }
    Misfits misfits = {.nodes = fleet_size(fleet) - fleet->in_phase[NODE_BOOTING],
                       .leaving = fleet->in_phase[NODE_TAINTED] + fleet->in_phase[NODE_DRAINING]};
    for (guint slot = 0; slot < fleet->nodes->len; slot++) {
        const Room room = room_index_get(&fleet->rooms, slot);
        if (room.pools & accepting) {
            count_shortages(&misfits, &room, &pod->requests);
        } else if (room.pools & repelling) {
            misfits.tainted++;
        } else if (room.pools) {
            misfits.unselected++;
        }
    }
    return misfits;
}
