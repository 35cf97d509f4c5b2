#include "sim/engine/memory_view.h"

#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/workload.h"

MemoryView world_memory(const World *world, size_t workload)
{
    const Workload *state = &world->workloads[workload];
    MemoryView view = {0};
    for (guint i = 0; i < state->pods->len; i++) {
        const Pod *pod = workload_pod(state, i);
        view.unrequested_bytes += fmax(pod_memory_bytes(pod) - (double)pod->requests.of[RESOURCE_MEMORY], 0);
        view.most_main_bytes =
            fmax(view.most_main_bytes, pod_memory_container_now_bytes(pod, pod->template->main));
    }
    return view;
}
