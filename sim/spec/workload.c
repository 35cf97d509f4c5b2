#include "sim/spec/workload.h"

/* However much of its limit a container burns at idle, its requests still get a sliver. */
#define LEAST_QUOTA_CORES 0.001

bool workload_is_autoscaled(const WorkloadSpec *workload)
{
    return workload->range.by != NULL;
}

bool workload_is_internal(const WorkloadSpec *workload)
{
    return workload->app.is_called && workload->app.load_source == LOAD_NONE;
}

bool workload_has_traffic(const WorkloadSpec *workload)
{
    return workload->app.model.load || workload->app.upstream_count > 0;
}

bool workload_is_queue(const WorkloadSpec *workload)
{
    return workload->app.model.kind == SERVER_QUEUE;
}

bool workload_scales_to_zero(const WorkloadSpec *workload)
{
    return workload_is_autoscaled(workload) && workload->range.min == 0;
}

bool workload_has_hpa(const WorkloadSpec *workload)
{
    return workload->hpa_count > 0;
}

bool workload_scales_on_memory(const WorkloadSpec *workload)
{
    for (size_t i = 0; i < workload->hpa_count; i++) {
        const HpaSpec *hpa = &workload->hpas[i].spec;
        for (size_t m = 0; m < hpa->metric_count; m++) {
            if (hpa_metric_is_memory(&hpa->metrics[m])) {
                return true;
            }
        }
    }
    return false;
}

static double limit_cores(int64_t limit_milli)
{
    return limit_milli > 0 ? (double)limit_milli / 1000.0 : INFINITY;
}

/* A sidecar burns its CPU in step with the main container's requests, so its quota is to them a quota of
 * their own, in proportion. The limit that lets the fewest requests through is the one that is played out,
 * and its container is returned. */
static size_t apply_limits(TrafficPodState *state, const AppSpec *app, const PodTemplate *pod)
{
    size_t tightest = pod->main;
    state->quota_cores = pod_template_limit_cores(pod, pod->main) - app->containers[pod->main].idle_cores;
    const double main_cpu_s = app->model.cpu_per_request.mean_s;
    for (size_t i = 0; i < pod->container_count && main_cpu_s > 0; i++) {
        const ContainerUse *use = &app->containers[i];
        if (i != pod->main && use->cpu_per_request_s > 0) {
            const double left = limit_cores(pod->containers[i].limits.of[RESOURCE_CPU]) - use->idle_cores;
            const double proportion = main_cpu_s / use->cpu_per_request_s;
            if (left * proportion < state->quota_cores) {
                state->quota_cores = left * proportion;
                state->tick_s = CPU_QUOTA_TICK_S * fmin(proportion, 1);
                tightest = i;
            }
        }
    }
    state->quota_cores = MAX(state->quota_cores, LEAST_QUOTA_CORES);
    return tightest;
}

size_t workload_limiting_container(const AppSpec *app, const PodTemplate *pod)
{
    TrafficPodState state = {0};
    return apply_limits(&state, app, pod);
}

static int32_t cores_on(const AppSpec *app, double limit, const NodeType *node)
{
    if (app->cores > 0) {
        return app->cores;
    }
    if (app->node_cores > 0) {
        return node ? node_type_cores(node) : app->node_cores;
    }
    return isinf(limit) ? APP_DEFAULT_CORES : (int32_t)fmin(ceil(limit), INT32_MAX);
}

TrafficPodState workload_pod_state(const AppSpec *app, const PodTemplate *pod)
{
    return workload_pod_state_on(app, pod, NULL);
}

TrafficPodState workload_pod_state_on(const AppSpec *app, const PodTemplate *pod, const NodeType *node)
{
    const double limit = pod_template_limit_cores(pod, pod->main);
    TrafficPodState state = capacity_unlimited_pod(cores_on(app, limit, node));
    apply_limits(&state, app, pod);
    return state;
}

TimeMs workload_startup_ms(const AppSpec *app, const PodTemplate *pod)
{
    return time_from_s(time_to_s(app->startup_ms) *
                       fmax(app->startup_cores / pod_template_limit_cores(pod, pod->main), 1));
}

size_t expect_bound_count(const Expect *expect)
{
    size_t count = 0;
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        count += expect->has[kind];
    }
    return count;
}

TimeMs workload_pre_stop_ms(const PodTemplate *pod)
{
    TimeMs longest_ms = 0;
    for (size_t i = 0; i < pod->container_count; i++) {
        longest_ms = MAX(longest_ms, pod->containers[i].pre_stop_ms);
    }
    return MIN(longest_ms, pod->grace_ms);
}
