/* The VPA's admission controller, and the state that its recommender and updater share. */
#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/vpa_adapter.h"

typedef struct {
    PodTemplate template;
    char *refusal;
    Container containers[];
} Size;

Vpa *vpa_of(const Workload *workload)
{
    return autoscaler_state(workload, &VPA_ADAPTER);
}

VpaPod *vpa_adapter_pod(Pod *pod)
{
    if (!pod->vpa) {
        pod->vpa = g_malloc0(sizeof(VpaPod) + pod->template->container_count * sizeof(VpaPeak));
        pod->vpa->sampled_ms = -TIME_NEVER;
        pod->vpa->waits_since_ms = TIME_NEVER;
    }
    return pod->vpa;
}

VpaStatus vpa_adapter_status(const Workload *workload)
{
    const GArray *recommendations = vpa_of(workload)->recommendations;
    const NamespaceSpec *namespace = &workload->world->spec->namespaces[workload->spec->namespace_index];
    return (VpaStatus){workload->spec->vpa, (const void *)recommendations->data, recommendations->len,
                       namespace->limit_ranges, namespace->limit_range_count};
}

static GBytes *size_key(const PodOwner *owner, const Size *size)
{
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, (const guint8 *)&owner->revision, sizeof owner->revision);
    for (size_t i = 0; i < size->template.container_count; i++) {
        g_byte_array_append(key, (const guint8 *)&size->containers[i].requests, sizeof(Resources));
        g_byte_array_append(key, (const guint8 *)&size->containers[i].limits, sizeof(Resources));
    }
    return g_byte_array_free_to_bytes(key);
}

static void size_free(void *data)
{
    Size *size = data;
    g_free(size->refusal);
    g_free(size);
}

GHashTable *vpa_sizes_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, size_free);
}

AdmissionRequest vpa_adapter_size(const PodOwner *owner, const PodTemplate *from)
{
    GHashTable *sizes = vpa_of(owner->workload)->sizes;
    const VpaStatus status = vpa_adapter_status(owner->workload);
    g_autofree Size *fresh = g_malloc0(sizeof(Size) + from->container_count * sizeof(Container));
    fresh->template = *from;
    for (size_t i = 0; i < from->container_count; i++) {
        fresh->containers[i] = from->containers[i];
        vpa_size_container(&status, &fresh->containers[i]);
    }
    g_autoptr(GBytes) key = size_key(owner, fresh);
    Size *size = g_hash_table_lookup(sizes, key);
    if (!size) {
        size = g_steal_pointer(&fresh);
        size->refusal = admission_complete(&size->template, size->containers, status.limit_ranges,
                                           status.limit_range_count);
        g_hash_table_insert(sizes, g_bytes_ref(key), size);
    }
    return (AdmissionRequest){&size->template, size->refusal};
}

void vpa_admit(const PodOwner *owner, AdmissionRequest *request)
{
    const Vpa *vpa = vpa_of(owner->workload);
    if (vpa && owner->workload->spec->vpa->mode != VPA_OFF && vpa->recommendations->len > 0) {
        *request = vpa_adapter_size(owner, request->template);
    }
}
