#include "sim/engine/controllers/replica_set.h"

#include "models/cluster/replica_set.h"
#include "sim/engine/controllers/pod_creation.h"
#include "sim/engine/pods/pod_lifecycle.h"

typedef struct {
    DeletionRank rank;
    Pod *pod;
} Candidate;

static int32_t grow(ReplicaSet *set)
{
    Workload *workload = set->owner.workload;
    while (set->owner.stats.active < set->size && !workload->world->error) {
        if (!pod_create(&set->owner)) {
            return (int32_t)(set->size - set->owner.stats.active);
        }
    }
    return 0;
}

static gint first_to_go(gconstpointer a, gconstpointer b)
{
    return replica_set_compare_for_deletion(&((const Candidate *)a)->rank, &((const Candidate *)b)->rank);
}

/* Node to the workload's active pods on it. */
static GHashTable *count_by_node(const Workload *workload)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        if (pod->node && !pod->terminating) {
            const int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, pod->node));
            g_hash_table_insert(counts, pod->node, GINT_TO_POINTER(count + 1));
        }
    }
    return counts;
}

/* Most scale-downs take a pod or two, which need no sort of all. */
static void sort_first(GArray *candidates, int64_t count)
{
    if (count > g_bit_storage(candidates->len)) {
        g_array_sort(candidates, first_to_go);
        return;
    }
    Candidate *all = (Candidate *)(void *)candidates->data;
    for (guint place = 0; place < count; place++) {
        guint first = place;
        for (guint i = place + 1; i < candidates->len; i++) {
            first = first_to_go(&all[i], &all[first]) < 0 ? i : first;
        }
        const Candidate displaced = all[place];
        all[place] = all[first];
        all[first] = displaced;
    }
}

/* The first `count` are in order. */
static GArray *rank_for_deletion(const ReplicaSet *set, int64_t count)
{
    const Workload *workload = set->owner.workload;
    const TimeMs now_ms = workload_now_ms(workload);
    g_autoptr(GHashTable) neighbours = count_by_node(workload);
    GArray *candidates = g_array_sized_new(FALSE, FALSE, sizeof(Candidate), (guint)set->owner.stats.active);
    for (guint i = 0; i < workload->pods->len; i++) {
        Pod *pod = workload_pod(workload, i);
        if (pod->owner == &set->owner && !pod->terminating) {
            const Candidate candidate = {
                {.scheduled = pod->times.scheduled_ms != TIME_NEVER,
                 .running = pod->process != PROCESS_NOT_STARTED,
                 .ready = pod->ready,
                 .neighbours = GPOINTER_TO_INT(g_hash_table_lookup(neighbours, pod->node)),
                 .ready_for_ms = now_ms - time_floor(pod->ready_changed_ms),
                 .age_ms = now_ms - time_floor(pod->times.created_ms),
                 .restarts = pod->restarts,
                 .uid = pod->uid},
                pod};
            g_array_append_val(candidates, candidate);
        }
    }
    sort_first(candidates, count);
    return candidates;
}

static void shrink(ReplicaSet *set)
{
    const int64_t surplus = set->owner.stats.active - set->size;
    const PodDeletion deletion = set->owner.outdated ? DELETED_BY_ROLLOUT : DELETED_BY_SCALE_IN;
    g_autoptr(GArray) candidates = rank_for_deletion(set, surplus);
    for (guint i = 0; i < surplus; i++) {
        pod_delete(g_array_index(candidates, Candidate, i).pod, deletion);
    }
}

int32_t replica_set_sync(ReplicaSet *set)
{
    if (set->owner.stats.active > set->size) {
        shrink(set);
    }
    return grow(set);
}

void replica_set_settle(ReplicaSet *set)
{
    while (set->owner.stats.active < set->size && !set->owner.workload->world->error &&
           pod_create_settled(&set->owner)) {
    }
}
