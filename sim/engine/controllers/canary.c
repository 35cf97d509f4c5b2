#include "sim/engine/controllers/canary.h"

static SetSize size_of(const ReplicaSet *set)
{
    return (SetSize){.size = set->size, .available = set->owner.stats.available};
}

/* The last one that was promoted, or else the oldest. */
static ReplicaSet *stable_set(const Workload *workload)
{
    guint index = workload->sets->len - 2;
    while (index > 0 && !replica_set_at(workload, index)->canary.promoted) {
        index--;
    }
    return replica_set_at(workload, index);
}

/* Those of abandoned updates go as fast as availability allows. Gives the size that they still have. */
static int64_t shrink_others(Workload *workload, const ReplicaSet *stable, const RolloutBounds *bounds)
{
    int64_t spare = bounds->unavailable - bounds->replicas, left = 0;
    for (guint i = 0; i < workload->sets->len; i++) {
        const SetSize set = size_of(replica_set_at(workload, i));
        spare += MIN(set.available, set.size);
    }
    for (guint i = 0; i + 1 < workload->sets->len; i++) {
        ReplicaSet *set = replica_set_at(workload, i);
        if (set != stable) {
            const int64_t available = MIN(set->owner.stats.available, set->size);
            const int64_t cut = CLAMP(spare, 0, available);
            set->size = available - cut;
            spare -= cut;
            left += set->size;
        }
    }
    return left;
}

static void mark_pods(ReplicaSet *set, bool canary)
{
    const Workload *workload = set->owner.workload;
    if (set->owner.is_canary == canary) {
        return;
    }
    set->owner.is_canary = canary;
    for (guint i = 0; i < workload->pods->len; i++) {
        if (workload_pod(workload, i)->owner == &set->owner) {
            pod_update(workload_pod(workload, i));
        }
    }
}

/* reconcileTrafficRouting: a step's weight waits for its pods, and the stable side must be able to take the
 * rest. Gives whether the weight has changed. */
static bool route(ReplicaSet *set, const ReplicaSet *stable, bool has_pods)
{
    Workload *workload = set->owner.workload;
    const CanaryPlan *plan = workload->spec->canary;
    CanaryProgress *progress = &set->canary;
    const int32_t before = progress->weight;
    const int32_t earlier = progress->step > 0 ? plan->steps[progress->step - 1].weight : 0;
    const int32_t due = has_pods ? plan->steps[progress->step].weight : earlier;
    const int32_t weight = set->owner.stats.available > 0 ? due : 0;
    if (stable->owner.stats.available >=
        (int64_t)workload->replicas * (plan->max_weight - weight) / plan->max_weight) {
        progress->weight = weight;
    }
    mark_pods(set, true);
    workload_advance(workload);
    traffic_split(workload->traffic, fmin((double)progress->weight / plan->max_weight, 1));
    return progress->weight != before;
}

static TimeMs retire_stable(ReplicaSet *set, ReplicaSet *stable)
{
    const Workload *workload = set->owner.workload;
    const TimeMs end_ms = set->canary.since_ms + workload->spec->canary->scale_down_delay_ms;
    set->size = workload->replicas;
    if (workload_now_ms(workload) < end_ms) {
        return end_ms;
    }
    stable->size = 0;
    return TIME_NEVER;
}

static TimeMs try_next_step(ReplicaSet *set, bool has_pods)
{
    const WorkloadSpec *spec = set->owner.workload->spec;
    const TimeMs now_ms = workload_now_ms(set->owner.workload);
    CanaryProgress *progress = &set->canary;
    const CanaryStep *step = &spec->canary->steps[progress->step];
    if (spec->paused || (step->pauses ? step->pause_ms == TIME_NEVER : !has_pods)) {
        return TIME_NEVER;
    }
    if (step->pauses && now_ms < progress->since_ms + step->pause_ms) {
        return progress->since_ms + step->pause_ms;
    }
    progress->promoted = progress->step + 1 == spec->canary->step_count;
    progress->step += !progress->promoted;
    progress->since_ms = now_ms;
    return now_ms;
}

TimeMs canary_size_sets(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    const CanaryPlan *plan = spec->canary;
    const RolloutBounds bounds =
        deployment_bounds(workload->replicas, spec->max_surge, spec->max_unavailable);
    ReplicaSet *set = replica_set_newest(workload), *stable = stable_set(workload);
    CanaryProgress *progress = &set->canary;
    const int64_t others = shrink_others(workload, stable, &bounds);
    if (progress->promoted) {
        return retire_stable(set, stable);
    }
    progress->step = MIN(progress->step, plan->step_count - 1); /* a setting may have cut the plan */
    const CanarySizes aim = canary_aim(plan, progress->step, progress->weight, &bounds);
    const CanarySizes sizes =
        plan->routed ? aim : canary_approach(aim, size_of(set), size_of(stable), others, &bounds);
    set->size = sizes.canary;
    stable->size = sizes.stable;

    /* AtDesiredReplicaCountsForCanary. */
    const bool has_pods = set->size == aim.canary && set->owner.stats.available == aim.canary &&
                          (plan->dynamic_stable || stable->owner.stats.active == aim.stable) &&
                          (plan->routed || others == 0);
    if (plan->routed && route(set, stable, has_pods)) {
        return workload_now_ms(workload);
    }
    return try_next_step(set, has_pods);
}

void canary_end_split(Workload *workload)
{
    ReplicaSet *set = replica_set_newest(workload);
    if (set->owner.is_canary) {
        mark_pods(set, false);
        workload_advance(workload);
        traffic_split(workload->traffic, NAN);
    }
}
