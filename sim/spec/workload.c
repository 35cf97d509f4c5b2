#include "sim/spec/workload.h"

const char *const EXPECT_NAMES[EXPECT_KINDS] = {"p50",     "p95",          "p99", "failed",
                                                "backlog", "scale_events", "cost"};

/* However much of its limit a container burns at idle, its requests still get a sliver. */
#define LEAST_CAP_CORES 0.001

bool workload_is_autoscaled(const WorkloadSpec *workload)
{
    return workload->range.by != SCALER_NONE;
}

bool workload_is_queue(const WorkloadSpec *workload)
{
    return workload->app.service.kind == SERVICE_QUEUE;
}

bool workload_can_sleep(const WorkloadSpec *workload)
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

/* A sidecar at its limit holds back the requests, which is the same to them as less CPU of their own. */
static double cores_left_by_sidecars(const AppSpec *app, const PodTemplate *pod)
{
    const double main_cpu_s = app->service.cpu_per_request.mean_s;
    double cores = INFINITY;
    for (size_t i = 0; i < pod->container_count && main_cpu_s > 0; i++) {
        const ContainerUse *use = &app->containers[i];
        if (i != pod->main && use->cpu_per_request_s > 0) {
            const double left = limit_cores(pod->containers[i].limits.of[RESOURCE_CPU]) - use->idle_cores;
            cores = fmin(cores, left / use->cpu_per_request_s * main_cpu_s);
        }
    }
    return cores;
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
    const int32_t cores = cores_on(app, limit, node);
    const double left_cores =
        fmax(fmin(limit - app->containers[pod->main].idle_cores, cores_left_by_sidecars(app, pod)),
             LEAST_CAP_CORES);
    return (TrafficPodState){.routed = true,
                             .listening = true,
                             .cores = cores,
                             .cap_cores = fmin(cores, left_cores),
                             .slowdown = 1};
}

TimeMs workload_startup_ms(const AppSpec *app, const PodTemplate *pod)
{
    return time_from_s(time_to_s(app->startup_ms) *
                       fmax(app->startup_cores / pod_template_limit_cores(pod, pod->main), 1));
}

double workload_service_s(const Service *service, const TrafficPodState *state)
{
    return service->cpu_per_request.mean_s * state->slowdown / fmin(state->cap_cores, 1) +
           service->wait_per_request.mean_s;
}

double workload_pod_capacity_rps(const Service *service, const TrafficPodState *state)
{
    const double cpu_s = service->cpu_per_request.mean_s * state->slowdown;
    const double by_cpu = state->cap_cores / cpu_s;
    if (service->workers == SERVICE_UNLIMITED) {
        return by_cpu;
    }
    return fmin(by_cpu, service->workers / workload_service_s(service, state));
}

size_t expect_bound_count(const Expect *expect)
{
    size_t count = 0;
    for (ExpectKind kind = 0; kind < EXPECT_KINDS; kind++) {
        count += expect->has[kind];
    }
    return count;
}
