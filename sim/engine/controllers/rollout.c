#include "sim/engine/controllers/rollout.h"

#include "models/cluster/replica_set.h"
#include "sim/engine/controllers/replica_set.h"

static ReplicaSet *set_at(const Workload *workload, guint index)
{
    return g_ptr_array_index(workload->sets, index);
}

static ReplicaSet *newest_set(const Workload *workload)
{
    return set_at(workload, workload->sets->len - 1);
}

static void roll(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    const guint count = workload->sets->len;
    const RolloutBounds bounds =
        spec->rollout == ROLLOUT_ONE_BY_ONE
            ? deployment_bounds(workload->replicas, (PodCount){0}, (PodCount){1, false})
            : deployment_bounds(workload->replicas, spec->max_surge, spec->max_unavailable);
    g_autofree SetSize *sizes = g_new(SetSize, count);
    for (guint i = 0; i < count; i++) {
        const ReplicaSet *set = set_at(workload, i);
        sizes[i] = (SetSize){set->size, set->owner.stats.available, MAX(set->sized_for, 1)};
    }
    if (workload->resized) {
        deployment_scale(sizes, count, &bounds);
    }
    while (deployment_roll(sizes, count, &bounds)) {
    }
    for (guint i = 0; i < count; i++) {
        set_at(workload, i)->size = sizes[i].size;
        set_at(workload, i)->sized_for = sizes[i].sized_for;
    }
}

/* Old pods stay for as long as the replicas allow, and are not replaced. */
static void keep_old_pods(Workload *workload)
{
    int64_t left = workload->replicas;
    for (guint i = 0; i + 1 < workload->sets->len; i++) {
        ReplicaSet *set = set_at(workload, i);
        set->size = MIN(set->owner.stats.active, left);
        left -= set->size;
    }
    newest_set(workload)->size = left;
}

static ReplicaSet *size_only_set(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    ReplicaSet *set = newest_set(workload);
    set->size = workload->replicas;
    set->sized_for =
        set->size + deployment_bounds(workload->replicas, spec->max_surge, spec->max_unavailable).surge;
    return set;
}

static void size_sets(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    if (workload->sets->len == 1) {
        size_only_set(workload);
    } else if (spec->rollout == ROLLOUT_RECREATE) {
        for (guint i = 0; i < workload->sets->len; i++) {
            set_at(workload, i)->size = 0;
        }
    } else if (spec->rollout == ROLLOUT_NONE) {
        keep_old_pods(workload);
    } else {
        roll(workload);
    }
    workload->resized = false;
}

static void drop_spent_sets(Workload *workload)
{
    for (guint i = workload->sets->len - 1; i-- > 0;) {
        if (set_at(workload, i)->size == 0 && set_at(workload, i)->owner.stats.existing == 0) {
            g_ptr_array_remove_index(workload->sets, i);
            rollout_notify(workload);
        }
    }
}

static void reconcile(void *owner)
{
    Workload *workload = owner;
    Clock *clock = &workload->world->clock;
    size_sets(workload);
    int32_t refused = 0;
    for (guint i = 0; i < workload->sets->len; i++) {
        refused += replica_set_sync(set_at(workload, i));
    }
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

static const PodOwnerKind REPLICA_SET = {.counts_changed = counts_changed};

void rollout_begin(Workload *workload)
{
    if (workload->sets->len > 0) {
        newest_set(workload)->owner.outdated = true;
    }
    ReplicaSet *set = g_new0(ReplicaSet, 1);
    set->owner = workload_new_owner(workload, &REPLICA_SET);
    g_ptr_array_add(workload->sets, set);
    rollout_notify(workload);
}

void rollout_settle(Workload *workload)
{
    replica_set_settle(size_only_set(workload));
}

void rollout_reconfigure(Workload *workload)
{
    const WorkloadSpec *spec = workload->spec;
    for (guint i = 0; i < workload->sets->len; i++) {
        PodOwner *owner = &set_at(workload, i)->owner;
        if (owner->spec->template_hash == spec->template_hash &&
            owner->spec->pod.container_count == spec->pod.container_count) {
            owner->spec = spec;
        }
    }
    if (newest_set(workload)->owner.spec != spec) {
        rollout_begin(workload);
    }
}
