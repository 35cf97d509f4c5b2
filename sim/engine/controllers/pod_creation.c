#include "sim/engine/controllers/pod_creation.h"

#include "sim/engine/nodes/nodes.h"
#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/workload.h"

/* NULL if it is refused, and then `*why` is for the caller to free. */
static Pod *admit(PodOwner *owner, char **why)
{
    const World *world = owner->workload->world;
    const size_t index = owner->spec->namespace_index;
    const NamespaceSpec *namespace = &world->spec->namespaces[index];
    AdmissionRequest request = {&owner->spec->pod, owner->spec->refusal};
    WORLD_NOTIFY(world, pod_admitting, owner, &request);
    *why = g_strdup(request.refusal);
    for (size_t i = 0; !*why && i < namespace->quota_count; i++) {
        *why = admission_check_quota(&namespace->quotas[i], &world->quota_used[index], request.template);
    }
    return *why ? NULL : pod_new(owner, request.template);
}

static void enqueue(Pod *pod)
{
    pod_update(pod);
    pod_announce(pod, (Event){.kind = EVENT_POD_CREATED});
    nodes_enqueue(pod->workload->world->nodes, pod);
}

Pod *pod_create(PodOwner *owner)
{
    g_autofree char *why = NULL;
    Pod *pod = admit(owner, &why);
    if (pod) {
        enqueue(pod);
    } else {
        world_announce(owner->workload->world,
                       (Event){.kind = EVENT_POD_REFUSED, .workload = owner->workload->index, .text = why});
    }
    return pod;
}

Pod *pod_create_settled(PodOwner *owner)
{
    g_autofree char *why = NULL;
    Pod *pod = admit(owner, &why);
    if (pod && nodes_place_initial(owner->workload->world->nodes, pod)) {
        pod_settle(pod);
    } else if (pod) {
        enqueue(pod);
    }
    return pod;
}
