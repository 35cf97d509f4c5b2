/* For loops over many pods. Among thousands, a pod has left the processor's cache by its next turn, so these
 * start to fetch the pods that follow. They have no effect on results. */
#pragma once

#include "models/base/prefetch.h"
#include "sim/engine/workload.h"

enum {
    POD_FETCH_LEAD = 8,
    FEW_PODS = 128, /* so few stay in the cache, or are fetched by workload_prefetch */
};

/* What a scrape or a sync reads. */
static inline void pod_prefetch(const Pod *pod)
{
    prefetch(pod, offsetof(Pod, samples) + sizeof(PodSamples));
}

/* For the workload whose turn comes next. */
static inline void workload_prefetch(const Workload *workload)
{
    for (guint i = 0; i < MIN(workload->pods->len, (guint)FEW_PODS); i++) {
        pod_prefetch(workload_pod(workload, i));
    }
}

/* Before a loop over its pods. Workloads on a cluster take their turns in the order of time, so none knows
 * whose comes next. */
static inline void workload_prefetch_on_cluster(const Workload *workload)
{
    if (workload->world->workload_count > 1 && workload->world->spec->cluster.present) {
        workload_prefetch(workload);
    }
}

/* workload_pod, for a loop over all of them. */
static inline Pod *workload_pod_in_turn(const Workload *workload, guint place)
{
    if (workload->pods->len > FEW_PODS && place + 2 * POD_FETCH_LEAD < workload->pods->len) {
        pod_prefetch(workload_pod(workload, place + 2 * POD_FETCH_LEAD));
    }
    return workload_pod(workload, place);
}
