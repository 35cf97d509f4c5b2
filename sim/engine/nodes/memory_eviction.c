#include "sim/engine/nodes/memory_eviction.h"

#include "models/cluster/contention.h"
#include "sim/engine/node.h"
#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/pod_prefetch.h"
#include "sim/spec/format.h"

bool memory_eviction_is_possible(const WorkloadSpec *spec)
{
    double base_bytes = 0;
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        const MemoryUse *use = &spec->app.containers[i].memory;
        if (use->leak_bytes_per_hour > 0 || use->per_request_bytes > 0) {
            return true;
        }
        base_bytes += use->base_bytes;
    }
    return spec->vpa || base_bytes > (double)pod_template_requests(&spec->pod).of[RESOURCE_MEMORY];
}

static void evict_if_full(const Node *node)
{
    Pod *victim = NULL;
    MemoryClaim worst = {0};
    double used_bytes = 0;
    for (const GList *link = node->pods.head; link; link = link->next) {
        Pod *pod = link->data;
        const MemoryClaim claim = {pod_memory_bytes(pod), (double)pod->requests.of[RESOURCE_MEMORY],
                                   pod->template->priority};
        used_bytes += claim.used_bytes;
        if (pod_is_running(pod) && !pod->terminating &&
            (!victim || contention_compare_for_eviction(&claim, &worst) < 0)) {
            victim = pod;
            worst = claim;
        }
    }
    const double allocatable_bytes = (double)node_type(node)->allocatable.of[RESOURCE_MEMORY];
    if (victim && used_bytes > allocatable_bytes) {
        g_autofree char *why = g_strdup_printf(
            "the node's pods used more than its %s of memory; this one used %s and requests %s",
            format_bytes(allocatable_bytes).text, format_bytes(worst.used_bytes).text,
            format_bytes(worst.request_bytes).text);
        pod_announce(victim, (Event){.kind = EVENT_POD_EVICTED, .text = why});
        pod_evict(victim);
    }
}

void memory_eviction_pass(const World *world, const GArray *workloads)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < workloads->len; i++) {
        const Workload *workload = &world->workloads[g_array_index(workloads, size_t, i)];
        for (guint place = 0; place < workload->pods->len; place++) {
            const Pod *pod = workload_pod_in_turn(workload, place);
            if (pod_memory_bytes(pod) > (double)pod->requests.of[RESOURCE_MEMORY] && pod->node &&
                g_hash_table_add(seen, pod->node)) {
                evict_if_full(pod->node);
            }
        }
    }
}
