#include "sim/engine/autoscalers/vpa_adapter.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/metrics/resource_metrics.h"

#define PERIOD_MS MINUTE_MS

typedef struct {
    PodTemplate template;
    char *refusal;
    Container containers[];
} Size;

typedef struct {
    Workload *workload;
    GHashTable *histories;   /* of VpaHistory, by container name */
    GArray *recommendations; /* of VpaRecommendation */
    GHashTable *sizes;       /* of Size, by size_key */
    Timer recommender, updater;
} Vpa;

static Vpa *vpa_of(const Workload *workload)
{
    return autoscaler_state(workload, &VPA_ADAPTER);
}

static VpaHistory *history_of(Vpa *vpa, const Container *container)
{
    VpaHistory *history = g_hash_table_lookup(vpa->histories, container->name);
    if (!history) {
        history = g_new0(VpaHistory, 1);
        g_hash_table_insert(vpa->histories, (char *)container->name, history);
    }
    return history;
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

static void sample_pod(Vpa *vpa, Pod *pod)
{
    VpaPod *known = vpa_adapter_pod(pod);
    const TimeMs at_ms = pod->samples.stored.last_ms;
    if (!pod->samples.stored.has_pair || at_ms <= known->sampled_ms) {
        return;
    }
    known->sampled_ms = at_ms;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        VpaHistory *history = history_of(vpa, &pod->template->containers[i]);
        vpa_record_cpu(history, resource_metrics_container_milli(pod, i, RESOURCE_CPU), at_ms);
        vpa_record_memory(history, &known->peaks[i],
                          resource_metrics_container_milli(pod, i, RESOURCE_MEMORY) / 1000, at_ms);
    }
}

void vpa_adapter_note_oom(Pod *pod, size_t container)
{
    Vpa *vpa = vpa_of(pod->workload);
    if (!vpa) {
        return;
    }
    const VpaSpec *spec = pod->workload->spec->vpa;
    const Container *killed = &pod->template->containers[container];
    const VpaPolicy policy = vpa_policy(spec, killed);
    const TimeMs now_ms = workload_now_ms(pod->workload);
    VpaPod *known = vpa_adapter_pod(pod);
    known->quick_oom = vpa_covers(spec, killed) && now_ms - pod->process_start_ms < spec->quick_oom_ms;
    vpa_record_oom(history_of(vpa, killed), &known->peaks[container], &policy,
                   killed->requests.of[RESOURCE_MEMORY], now_ms);
}

static void renew_recommendations(Vpa *vpa)
{
    const WorkloadSpec *spec = vpa->workload->spec;
    size_t covered = 0;
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        covered += vpa_covers(spec->vpa, &spec->pod.containers[i]);
    }
    g_array_set_size(vpa->recommendations, 0);
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        const Container *container = &spec->pod.containers[i];
        const VpaHistory *history = history_of(vpa, container);
        if (vpa_covers(spec->vpa, container) && (history->cpu_samples > 0 || history->has_oom)) {
            const VpaPolicy policy = vpa_policy(spec->vpa, container);
            VpaRecommendation recommendation = vpa_recommend(history, &policy, covered);
            recommendation.container = container->name;
            g_array_append_val(vpa->recommendations, recommendation);
        }
    }
}

static void run_recommender(void *owner)
{
    Vpa *vpa = owner;
    Clock *clock = &vpa->workload->world->clock;
    for (guint i = 0; i < vpa->workload->pods->len; i++) {
        sample_pod(vpa, workload_pod(vpa->workload, i));
    }
    renew_recommendations(vpa);
    clock_set(clock, &vpa->recommender, clock->now_ms + PERIOD_MS, PRIORITY_AUTOSCALERS, run_recommender,
              vpa);
}

static void run_updater(void *owner)
{
    Vpa *vpa = owner;
    Clock *clock = &vpa->workload->world->clock;
    if (vpa->workload->spec->vpa->mode >= VPA_RECREATE) {
        vpa_update_pods(vpa->workload);
    }
    clock_set(clock, &vpa->updater, clock->now_ms + PERIOD_MS, PRIORITY_AUTOSCALERS, run_updater, vpa);
}

VpaStatus vpa_adapter_status(const Workload *workload)
{
    const GArray *recommendations = vpa_of(workload)->recommendations;
    const NamespaceSpec *home = &workload->world->spec->namespaces[workload->spec->namespace_index];
    return (VpaStatus){workload->spec->vpa, (const void *)recommendations->data, recommendations->len,
                       home->limit_ranges, home->limit_range_count};
}

const GArray *world_recommendations(const World *world, size_t workload)
{
    const Vpa *vpa = vpa_of(&world->workloads[workload]);
    return vpa ? vpa->recommendations : NULL;
}

static GBytes *size_key(const ReplicaSet *set, const Size *size)
{
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, (const guint8 *)&set->revision, sizeof set->revision);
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

SizedPod vpa_adapter_size(const ReplicaSet *set, const PodTemplate *from)
{
    GHashTable *sizes = vpa_of(set->workload)->sizes;
    const VpaStatus status = vpa_adapter_status(set->workload);
    g_autofree Size *fresh = g_malloc0(sizeof(Size) + from->container_count * sizeof(Container));
    fresh->template = *from;
    for (size_t i = 0; i < from->container_count; i++) {
        fresh->containers[i] = from->containers[i];
        vpa_size_container(&status, &fresh->containers[i]);
    }
    g_autoptr(GBytes) key = size_key(set, fresh);
    Size *size = g_hash_table_lookup(sizes, key);
    if (!size) {
        size = g_steal_pointer(&fresh);
        size->refusal = admission_complete(&size->template, size->containers, status.limit_ranges,
                                           status.limit_range_count);
        g_hash_table_insert(sizes, g_bytes_ref(key), size);
    }
    return (SizedPod){&size->template, size->refusal};
}

SizedPod vpa_adapter_admit(const ReplicaSet *set)
{
    const Vpa *vpa = vpa_of(set->workload);
    if (!vpa || set->workload->spec->vpa->mode == VPA_OFF || vpa->recommendations->len == 0) {
        return (SizedPod){&set->spec->pod, set->spec->refusal};
    }
    return vpa_adapter_size(set, &set->spec->pod);
}

static bool manages(const WorkloadSpec *spec)
{
    return spec->vpa != NULL;
}

static void *start(Workload *workload)
{
    World *world = workload->world;
    resource_metrics_start(workload);
    Vpa *vpa = g_new0(Vpa, 1);
    vpa->workload = workload;
    vpa->histories = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    vpa->recommendations = g_array_new(FALSE, FALSE, sizeof(VpaRecommendation));
    vpa->sizes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, size_free);
    clock_set(&world->clock, &vpa->recommender,
              world_phase_ms(world, PHASE_RANDOM, PERIOD_MS, "vpa", "recommender"), PRIORITY_AUTOSCALERS,
              run_recommender, vpa);
    clock_set(&world->clock, &vpa->updater, world_phase_ms(world, PHASE_RANDOM, PERIOD_MS, "vpa", "updater"),
              PRIORITY_AUTOSCALERS, run_updater, vpa);
    return vpa;
}

static void release(void *state)
{
    Vpa *vpa = state;
    g_hash_table_unref(vpa->histories);
    g_hash_table_unref(vpa->sizes);
    g_array_unref(vpa->recommendations);
    g_free(vpa);
}

const AutoscalerAdapter VPA_ADAPTER = {.manages = manages, .start = start, .free = release};
