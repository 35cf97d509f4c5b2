#include "models/cluster/scheduler.h"

#include "models/cluster/scores.h"

enum {
    SAMPLE_LEAST = 100,
    SAMPLE_MOST = 1000,
};

/* numFeasibleNodesToFind. It stays under SAMPLE_MOST up to 20,000 nodes. */
int32_t scheduler_sample_size(int32_t nodes)
{
    const int32_t percent = MAX(5, 50 - nodes / 125);
    return CLAMP(nodes * percent / 100, SAMPLE_LEAST, SAMPLE_MOST);
}

static size_t find_candidates(Scheduler *scheduler, const ClusterSnapshot *cluster, const Filter *filter,
                              ScoredNode *found)
{
    const size_t wanted = (size_t)scheduler_sample_size(cluster->in_phase[NODE_READY]);
    const size_t laps[2][2] = {{scheduler->next_slot, NO_SLOT}, {0, scheduler->next_slot}};
    size_t count = 0;
    for (size_t lap = 0; lap < 2; lap++) {
        size_t slot = filter_find(filter, laps[lap][0]);
        for (; slot < laps[lap][1]; slot = filter_find(filter, slot + 1)) {
            found[count++].node = cluster->nodes->pdata[slot];
            if (count == wanted) {
                scheduler->next_slot = slot + 1;
                return count;
            }
        }
    }
    return count;
}

NodeInfo *scheduler_choose_with(Scheduler *scheduler, const ClusterSnapshot *cluster, const PodShape *pod,
                                Outlook outlook)
{
    g_auto(Filter) filter = filter_new(cluster, pod, outlook);
    ScoredNode candidates[SAMPLE_MOST];
    const size_t count = find_candidates(scheduler, cluster, &filter, candidates);
    if (count <= 1) {
        return count == 1 ? candidates[0].node : NULL;
    }
    scores_assign(cluster, pod, scheduler->kubernetes_minor, candidates, count);

    /* The best so far gather at the front. */
    int64_t best = INT64_MIN;
    uint32_t ties = 0;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].score >= best) {
            ties = candidates[i].score > best ? 0 : ties;
            best = candidates[i].score;
            candidates[ties++].node = candidates[i].node;
        }
    }
    return candidates[random_below(&scheduler->random, ties)].node;
}

NodeInfo *scheduler_choose(Scheduler *scheduler, const ClusterSnapshot *cluster, const PodShape *pod)
{
    return scheduler_choose_with(scheduler, cluster, pod, (Outlook){0});
}

static void count_shortages(FitErrors *fit_errors, const FreeResources *remaining, const Resources *requests)
{
    fit_errors->full_of_pods += remaining->pods <= 0;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        fit_errors->lacking[kind] += MAX(remaining->resources.of[kind], 0) < requests->of[kind];
    }
}

FitErrors scheduler_fit_errors(const ClusterSnapshot *cluster, const PodShape *pod)
{
    g_auto(Filter) filter = filter_new(cluster, pod, (Outlook){0});
    const PlacementRules *rules = placement_rules_of(pod->template);
    const FreeResources need = {pod->requests, 1, EVERY_SITE};
    FitErrors fit_errors = {.nodes = cluster_size(cluster) - cluster->in_phase[NODE_BOOTING],
                            .leaving = cluster->in_phase[NODE_TAINTED] + cluster->in_phase[NODE_DRAINING]};
    for (guint slot = 0; slot < cluster->nodes->len; slot++) {
        const Seat seat = census_seat(cluster->census, slot);
        if (seat.state != SLOT_OPEN) {
            continue;
        }
        const FreeResources remaining = free_index_get(&cluster->free_by_node, slot);
        const Obstacle obstacle = free_resources_hold(&remaining, &need)
                                      ? filter_obstacle(&filter, seat.site, slot)
                                      : filter_obstacle_when_full(&filter, seat.site, slot);
        const bool reaches_resources = obstacle == OBSTACLE_NONE || obstacle >= OBSTACLE_EXTRA_RESOURCE;
        if (reaches_resources) {
            count_shortages(&fit_errors, &remaining, &pod->requests);
        }
        fit_errors.hindered[obstacle]++;
        for (size_t i = 0; obstacle == OBSTACLE_EXTRA_RESOURCE && !fit_errors.extra && i < rules->extra_count;
             i++) {
            fit_errors.extra = filter_lacks_extra(&filter, seat.site, slot, i) ? rules->extras[i].name : NULL;
        }
    }
    return fit_errors;
}
