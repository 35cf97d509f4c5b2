/* The rules are those of updateStatefulSet in pkg/controller/statefulset. Each of the three passes gives
 * whether the next may follow. */
#include "sim/engine/controllers/stateful_set.h"

#include "sim/engine/controllers/pod_creation.h"
#include "sim/engine/pods/pod_lifecycle.h"

static Pod *pod_at(const Workload *workload, int32_t ordinal)
{
    return (guint)ordinal < workload->ordinals->len ? workload->ordinals->pdata[ordinal] : NULL;
}

static bool is_healthy(const Pod *pod)
{
    return pod->available && !pod->terminating;
}

static bool create(Workload *workload, int32_t ordinal)
{
    ReplicaSet *set =
        ordinal < workload->spec->partition ? replica_set_at(workload, 0) : replica_set_newest(workload);
    Pod *pod = pod_create(&set->owner);
    if ((guint)ordinal == workload->ordinals->len) {
        g_ptr_array_add(workload->ordinals, NULL);
    }
    workload->ordinals->pdata[ordinal] = pod;
    return pod != NULL;
}

static bool fill_ordinals(Workload *workload, int32_t *refused)
{
    for (int32_t ordinal = 0; ordinal < workload->replicas && !workload->world->error; ordinal++) {
        if (!pod_at(workload, ordinal) && !create(workload, ordinal)) {
            *refused = MAX(workload->replicas - workload->stats.active, 1);
            return false;
        }
        if (workload->spec->ordered && !is_healthy(pod_at(workload, ordinal))) {
            return false;
        }
    }
    return !workload->world->error;
}

static bool has_unhealthy_below(const Workload *workload, int32_t ordinal)
{
    while (ordinal-- > 0) {
        if (pod_at(workload, ordinal) && !is_healthy(pod_at(workload, ordinal))) {
            return true;
        }
    }
    return false;
}

static bool delete_surplus(Workload *workload)
{
    const bool ordered = workload->spec->ordered;
    for (int32_t ordinal = (int32_t)workload->ordinals->len; ordinal-- > workload->replicas;) {
        Pod *pod = pod_at(workload, ordinal);
        if (pod && !(ordered && !is_healthy(pod) && has_unhealthy_below(workload, ordinal))) {
            pod_delete(pod, DELETED_BY_SCALE_IN);
        }
        if (pod && ordered) {
            return false;
        }
    }
    return true;
}

static void update_next(Workload *workload)
{
    for (int32_t ordinal = workload->replicas; ordinal-- > workload->spec->partition;) {
        Pod *pod = pod_at(workload, ordinal);
        if (pod->owner->outdated) {
            pod_delete(pod, DELETED_BY_ROLLOUT);
        }
        if (!is_healthy(pod)) {
            return;
        }
    }
}

/* A revision's size is what it has, and the newest's all the rest. */
static void size_revisions(Workload *workload)
{
    int64_t left = workload->replicas;
    for (guint i = 0; i + 1 < workload->sets->len; i++) {
        ReplicaSet *set = replica_set_at(workload, i);
        set->size = set->owner.stats.active;
        left -= set->size;
    }
    replica_set_newest(workload)->size = MAX(left, 0);
}

int32_t stateful_set_sync(Workload *workload)
{
    int32_t refused = 0;
    if (fill_ordinals(workload, &refused) && delete_surplus(workload) &&
        workload->spec->rollout == ROLLOUT_ONE_BY_ONE) {
        update_next(workload);
    }
    size_revisions(workload);
    return refused;
}

void stateful_set_settle(Workload *workload)
{
    size_revisions(workload);
    replica_set_settle(replica_set_newest(workload));
    g_ptr_array_extend(workload->ordinals, workload->pods, NULL, NULL);
}

void stateful_set_forget(Workload *workload, const Pod *pod)
{
    guint ordinal;
    if (g_ptr_array_find(workload->ordinals, pod, &ordinal)) {
        workload->ordinals->pdata[ordinal] = NULL;
    }
}
