#include "models/cluster/canary.h"

#include <glib.h>
#include <math.h>

static int64_t pods_for(const CanaryPlan *plan, int64_t replicas, int64_t weight)
{
    return (replicas * weight + plan->max_weight - 1) / plan->max_weight;
}

static int64_t with_min_pods(const CanaryPlan *plan, int64_t replicas, int64_t pods)
{
    return pods > 0 ? MAX(pods, MIN(plan->min_pods, replicas)) : 0;
}

/* CalculateReplicaCountsForTrafficRoutedCanary. */
static CanarySizes routed_aim(const CanaryPlan *plan, const CanaryStep *step, int32_t routed_weight,
                              int64_t replicas)
{
    const bool by_count = step->scale_replicas != CANARY_UNSET;
    const int32_t written = step->scale_weight != CANARY_UNSET ? step->scale_weight : step->weight;
    const int32_t weight = by_count ? 0 : written;
    const int64_t canary = by_count ? step->scale_replicas : pods_for(plan, replicas, weight);
    if (!plan->dynamic_stable) {
        return (CanarySizes){by_count ? canary : with_min_pods(plan, replicas, canary), replicas};
    }
    const int64_t stable = pods_for(plan, replicas, plan->max_weight - MIN(weight, routed_weight));
    return (CanarySizes){with_min_pods(plan, replicas, canary), with_min_pods(plan, replicas, stable)};
}

static bool falls_on_half(const CanaryPlan *plan, int64_t pods, int64_t weight)
{
    return 2 * (pods * weight % plan->max_weight) == plan->max_weight;
}

/* approximateWeightedCanaryStableReplicaCounts: the split nearest to the weight, with one more pod if there
 * may be a surge. A partial weight leaves neither side empty. */
static CanarySizes nearest_split(const CanaryPlan *plan, int32_t weight, const RolloutBounds *bounds)
{
    const int64_t replicas = bounds->replicas;
    const int64_t up = pods_for(plan, replicas, weight), down = replicas * weight / plan->max_weight;
    const bool surges = bounds->surge > 0;
    const bool may_empty = weight == 0 || weight == plan->max_weight || (replicas == 1 && !surges);
    const bool may_round_down = down > 0 || may_empty;
    const struct {
        bool allowed;
        int64_t canary, total;
    } splits[] = {
        {up < replicas || may_empty, up, replicas},
        {may_round_down && !falls_on_half(plan, replicas, weight), down, replicas},
        {surges, up, replicas + 1},
        {surges && may_round_down && !falls_on_half(plan, replicas + 1, weight), down, replicas + 1},
    };
    CanarySizes best = {0, replicas};
    double least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(splits) && replicas > 0; i++) {
        const double error =
            fabs((double)(splits[i].canary * plan->max_weight) / (double)splits[i].total - weight);
        if (splits[i].allowed && error < least) {
            least = error;
            best = (CanarySizes){splits[i].canary, splits[i].total - splits[i].canary};
        }
    }
    return best;
}

CanarySizes canary_aim(const CanaryPlan *plan, size_t step, int32_t routed_weight,
                       const RolloutBounds *bounds)
{
    g_assert(step < plan->step_count);
    return plan->routed ? routed_aim(plan, &plan->steps[step], routed_weight, bounds->replicas)
                        : nearest_split(plan, plan->steps[step].weight, bounds);
}

static int64_t grow(SetSize *set, int64_t aim, int64_t most)
{
    const int64_t growth = MAX(MIN(aim - set->size, most), 0);
    set->size += growth;
    return growth;
}

/* Takes `spare` pods from the one that gives way, and then brings both within the surge. */
static void give_way(SetSize *giving, int64_t aim, int64_t spare, SetSize *other, const RolloutBounds *bounds)
{
    const int64_t allowed = bounds->replicas + bounds->surge;
    giving->size -= CLAMP(giving->size - aim, 0, spare);
    other->size -= CLAMP(giving->size + other->size - allowed, 0, other->size);
    const int64_t available = MIN(giving->available, giving->size) + MIN(other->available, other->size);
    grow(other, other->available, bounds->replicas - bounds->unavailable - available);
    giving->size -= CLAMP(giving->size + other->size - allowed, 0, giving->size);
}

/* CalculateReplicaCountsForBasicCanary. */
CanarySizes canary_approach(CanarySizes aim, SetSize canary, SetSize stable, int64_t others,
                            const RolloutBounds *bounds)
{
    const bool advances = aim.canary >= canary.size;
    SetSize *giving = advances ? &stable : &canary, *other = advances ? &canary : &stable;
    const int64_t spare =
        giving->size + MIN(other->available, other->size) - (bounds->replicas - bounds->unavailable);
    const int64_t free_places = bounds->replicas + bounds->surge - canary.size - stable.size - others;
    grow(&canary, aim.canary, free_places - grow(&stable, aim.stable, free_places));
    if (others == 0 && spare > 0) {
        give_way(giving, advances ? aim.stable : aim.canary, spare, other, bounds);
    }
    return (CanarySizes){canary.size, stable.size};
}
