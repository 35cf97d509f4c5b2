#include "sim/engine/autoscalers/vpa_adapter.h"

#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/vpa_steps.h"
#include "sim/engine/metrics/resource_metrics.h"

#define PERIOD_MS MINUTE_MS

static void sample_pod(Vpa *vpa, Pod *pod)
{
    if (pod->process == PROCESS_NOT_STARTED) {
        return;
    }
    VpaPod *state = vpa_adapter_pod(pod);
    const TimeMs at_ms = pod->samples.stored.last_ms;
    const bool is_new = pod->samples.stored.has_pair && at_ms > state->sampled_ms;
    state->sampled_ms = is_new ? at_ms : state->sampled_ms;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        const Container *container = &pod->template->containers[i];
        if (container->role != CONTAINER_REGULAR) {
            continue;
        }
        VpaHistory *history = vpa_aggregates_history(vpa->aggregates, container->name, pod->revision);
        if (is_new) {
            vpa_record_cpu(history, resource_metrics_container_milli(pod, i, RESOURCE_CPU), at_ms);
            vpa_record_memory(history, &state->peaks[i],
                              resource_metrics_container_milli(pod, i, RESOURCE_MEMORY) / 1000, at_ms);
        }
    }
}

static void record_oom(Pod *pod, const Event *kill)
{
    Vpa *vpa = vpa_of(pod->workload);
    if (!vpa || kill->kind != EVENT_POD_OOM_KILLED) {
        return;
    }
    const size_t container =
        kill->memory.container == WHOLE_POD ? pod->template->main : kill->memory.container;
    const VpaSpec *spec = pod->workload->spec->vpa;
    const Container *killed = &pod->template->containers[container];
    const VpaPolicy policy = vpa_policy(spec, killed);
    const TimeMs now_ms = workload_now_ms(pod->workload);
    VpaPod *state = vpa_adapter_pod(pod);
    state->quick_oom = vpa_covers(spec, killed) && now_ms - pod->process_start_ms < spec->quick_oom_ms;
    if (killed->role == CONTAINER_REGULAR) {
        vpa_record_oom(vpa_aggregates_history(vpa->aggregates, killed->name, pod->revision),
                       &state->peaks[container], &policy, killed->requests.of[RESOURCE_MEMORY], now_ms);
    }
}

static GArray *steps_of(const Vpa *vpa, const char *name)
{
    const TimeMs next_ms = workload_now_ms(vpa->workload) + PERIOD_MS;
    return autoscaler_steps(vpa->workload, (Turn){.by = &VPA_AUTOSCALER, .name = name, .until_ms = next_ms});
}

static void run_recommender(void *owner)
{
    Vpa *vpa = owner;
    Clock *clock = &vpa->workload->world->clock;
    for (guint i = 0; i < vpa->workload->pods->len; i++) {
        sample_pod(vpa, workload_pod(vpa->workload, i));
    }
    vpa_aggregates_recommend(vpa->aggregates, vpa->workload->spec->vpa, clock->now_ms, vpa->recommendations);
    GArray *steps = steps_of(vpa, "recommendation");
    if (steps) {
        const VpaStatus status = vpa_adapter_status(vpa->workload);
        vpa_steps_recommendations(steps, &status);
    }
    clock_set(clock, &vpa->recommender, clock->now_ms + PERIOD_MS, PRIORITY_AUTOSCALERS, run_recommender,
              vpa);
}

static void run_updater(void *owner)
{
    Vpa *vpa = owner;
    Clock *clock = &vpa->workload->world->clock;
    vpa_update_pods(vpa->workload, steps_of(vpa, "update"));
    clock_set(clock, &vpa->updater, clock->now_ms + PERIOD_MS, PRIORITY_AUTOSCALERS, run_updater, vpa);
}

const GArray *world_recommendations(const World *world, size_t workload)
{
    const Vpa *vpa = vpa_of(&world->workloads[workload]);
    return vpa ? vpa->recommendations : NULL;
}

static bool manages(const WorkloadSpec *spec)
{
    return spec->vpa != NULL;
}

static const Hooks HOOKS = {.pod_admitting = vpa_admit, .process_killed = record_oom};

static void *start(Workload *workload)
{
    World *world = workload->world;
    world_subscribe(world, &HOOKS);
    resource_metrics_start(workload);
    Vpa *vpa = g_new0(Vpa, 1);
    vpa->workload = workload;
    vpa->aggregates = vpa_aggregates_new();
    vpa->recommendations = g_array_new(FALSE, FALSE, sizeof(VpaRecommendation));
    vpa->sizes = vpa_sizes_new();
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
    vpa_aggregates_free(vpa->aggregates);
    g_hash_table_unref(vpa->sizes);
    g_array_unref(vpa->recommendations);
    g_free(vpa);
}

const AutoscalerAdapter VPA_ADAPTER = {.manages = manages, .start = start, .free = release};
