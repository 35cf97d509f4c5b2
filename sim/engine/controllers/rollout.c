#include "sim/engine/controllers/rollout.h"

#include "models/cluster/replica_set.h"
#include "sim/engine/controllers/canary.h"
#include "sim/engine/controllers/stateful_set.h"

/* A paused Deployment is still scaled, among the ReplicaSets that it has. */
static void roll(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    const RolloutBounds bounds =
        deployment_bounds(workload->replicas, spec->max_surge, spec->max_unavailable);
    guint count = workload->sets->len;
    while (replica_set_at(workload, count - 1)->deferred) {
        count--;
    }
    g_autofree SetSize *sizes = g_new(SetSize, count);
    for (guint i = 0; i < count; i++) {
        const ReplicaSet *set = replica_set_at(workload, i);
        sizes[i] = (SetSize){set->size, set->owner.stats.available, MAX(set->sized_for, 1)};
    }
    if (workload->resized) {
        deployment_scale(sizes, count, &bounds);
    }
    while (!spec->paused && deployment_roll(sizes, count, &bounds)) {
    }
    for (guint i = 0; i < count; i++) {
        replica_set_at(workload, i)->size = sizes[i].size;
        replica_set_at(workload, i)->sized_for = sizes[i].sized_for;
    }
}

/* Old pods stay for as long as the replicas allow, and are not replaced. */
static void keep_old_pods(Workload *workload)
{
    int64_t left = workload->replicas;
    for (guint i = 0; i + 1 < workload->sets->len; i++) {
        ReplicaSet *set = replica_set_at(workload, i);
        set->size = MIN(set->owner.stats.active, left);
        left -= set->size;
    }
    replica_set_newest(workload)->size = left;
}

static ReplicaSet *size_only_set(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    ReplicaSet *set = replica_set_newest(workload);
    set->size = workload->replicas;
    set->sized_for =
        set->size + deployment_bounds(workload->replicas, spec->max_surge, spec->max_unavailable).surge;
    return set;
}

static void reconcile(void *owner);

static void take_canary_steps(Workload *workload)
{
    const TimeMs next_ms = canary_size_sets(workload);
    if (next_ms != TIME_NEVER) {
        clock_set(&workload->world->clock, &workload->step_timer, next_ms, PRIORITY_PODS, reconcile,
                  workload);
    }
}

static void size_sets(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    if (workload->sets->len == 1 || !spec->canary) {
        canary_end_split(workload);
    }
    if (workload->sets->len == 1) {
        size_only_set(workload);
    } else if (spec->canary && !replica_set_newest(workload)->deferred) {
        take_canary_steps(workload);
    } else if (spec->rollout == ROLLOUT_RECREATE) {
        for (guint i = 0; i < workload->sets->len; i++) {
            replica_set_at(workload, i)->size = 0;
        }
    } else if (spec->rollout == ROLLOUT_NONE && !spec->paused) {
        keep_old_pods(workload);
    } else {
        roll(workload);
    }
    workload->resized = false;
}

/* Gives the pods that admission has refused. */
static int32_t sync_sets(Workload *workload)
{
    size_sets(workload);
    int32_t refused = 0;
    for (guint i = 0; i < workload->sets->len; i++) {
        refused += replica_set_sync(replica_set_at(workload, i));
    }
    return refused;
}

/* Whether an old ReplicaSet that is empty may get pods again. */
static bool may_refill(const Workload *workload, guint index)
{
    const WorkloadSpec *spec = workload->spec;
    const ReplicaSet *newest = replica_set_newest(workload);
    const bool may_be_stable = index == 0 || replica_set_at(workload, index)->canary.promoted;
    return newest->deferred || (index == 0 && spec->partition > 0) ||
           (spec->canary && may_be_stable && !newest->canary.promoted);
}

static void drop_spent_sets(Workload *workload)
{
    for (guint i = workload->sets->len - 1; i-- > 0;) {
        if (replica_set_at(workload, i)->size == 0 &&
            replica_set_at(workload, i)->owner.stats.existing == 0 && !may_refill(workload, i)) {
            g_ptr_array_remove_index(workload->sets, i);
            rollout_notify(workload);
        }
    }
}

static void reconcile(void *owner)
{
    Workload *workload = owner;
    Clock *clock = &workload->world->clock;
    if (workload->spec->scaled_job) { /* its pods belong to Jobs */
        drop_spent_sets(workload);
        return;
    }
    const int32_t refused = workload->spec->stateful ? stateful_set_sync(workload) : sync_sets(workload);
    drop_spent_sets(workload);

    workload_update_counters(workload);
    workload->refused = refused;
    workload->failed_syncs = refused > 0 ? workload->failed_syncs + 1 : 0;
    if (refused > 0) {
        clock_set(clock, &workload->retry_timer, clock->now_ms + replica_set_retry_ms(workload->failed_syncs),
                  PRIORITY_PODS, reconcile, workload);
    } else {
        clock_stop(clock, &workload->retry_timer);
    }
}

void rollout_notify(Workload *workload)
{
    Clock *clock = &workload->world->clock;
    if (!timer_is_set(&workload->reconcile_timer)) {
        clock_set(clock, &workload->reconcile_timer, clock->now_ms, PRIORITY_PODS, reconcile, workload);
    }
}

const Hooks ROLLOUT_HOOKS = {.workload_scaled = rollout_notify};

static void counts_changed(PodOwner *owner)
{
    rollout_notify(owner->workload);
}

static void pod_ended(PodOwner *owner, const Pod *pod, PodPhase phase G_GNUC_UNUSED)
{
    stateful_set_forget(owner->workload, pod);
}

static const PodOwnerKind REPLICA_SET = {.counts_changed = counts_changed, .pod_ended = pod_ended};

void rollout_begin(Workload *workload)
{
    ReplicaSet *set = g_new0(ReplicaSet, 1);
    if (workload->sets->len > 0) {
        canary_end_split(workload);
        replica_set_newest(workload)->owner.outdated = true;
        set->deferred = workload->spec->paused;
    }
    set->owner = workload_new_owner(workload, &REPLICA_SET);
    set->canary.since_ms = workload_now_ms(workload);
    g_ptr_array_add(workload->sets, set);
    rollout_notify(workload);
}

void rollout_settle(Workload *workload)
{
    if (workload->spec->stateful) {
        stateful_set_settle(workload);
    } else {
        replica_set_settle(size_only_set(workload));
    }
}

void rollout_reconfigure(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    for (guint i = 0; i < workload->sets->len; i++) {
        PodOwner *owner = &replica_set_at(workload, i)->owner;
        replica_set_at(workload, i)->deferred &= spec->paused;
        if (owner->spec->template_hash == spec->template_hash &&
            owner->spec->pod.container_count == spec->pod.container_count) {
            owner->spec = spec;
        }
    }
    if (replica_set_newest(workload)->owner.spec != spec) {
        rollout_begin(workload);
    }
}
