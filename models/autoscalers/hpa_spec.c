#include "models/autoscalers/hpa_spec.h"

#include <glib.h>

const char *const HPA_SOURCE_KEYS[] = {"resource", "containerResource", "pods", "object", "external", NULL};

HpaFlags hpa_default_flags(void)
{
    return (HpaFlags){
        .sync_period_ms = 15 * SECOND_MS,
        .tolerance = 0.1,
        .downscale_stabilization_ms = 5 * MINUTE_MS,
        .cpu_initialization_period_ms = 5 * MINUTE_MS,
        .initial_readiness_delay_ms = 30 * SECOND_MS,
    };
}

double hpa_tolerance_up(const HpaSpec *spec, const HpaFlags *flags)
{
    return spec->has_behavior && spec->up.has_tolerance ? spec->up.tolerance : flags->tolerance;
}

double hpa_tolerance_down(const HpaSpec *spec, const HpaFlags *flags)
{
    return spec->has_behavior && spec->down.has_tolerance ? spec->down.tolerance : flags->tolerance;
}

TimeMs hpa_window_up_ms(const HpaSpec *spec)
{
    return spec->has_behavior && spec->up.has_window ? spec->up.window_ms : 0;
}

TimeMs hpa_window_down_ms(const HpaSpec *spec, const HpaFlags *flags)
{
    if (!spec->has_behavior) {
        return flags->downscale_stabilization_ms;
    }
    /* The controller copies its flag into a field that holds whole seconds. */
    return spec->down.has_window ? spec->down.window_ms : time_floor(flags->downscale_stabilization_ms);
}

bool hpa_reads_without_pods(const HpaSpec *spec)
{
    for (size_t i = 0; i < spec->metric_count; i++) {
        if (spec->metrics[i].source == HPA_SOURCE_OBJECT || spec->metrics[i].source == HPA_SOURCE_EXTERNAL) {
            return true;
        }
    }
    return false;
}

static int64_t named_container_request(const HpaMetric *metric, const PodTemplate *pod, int minor)
{
    for (size_t i = 0; i < pod->container_count; i++) {
        const Container *container = &pod->containers[i];
        if (container->role != CONTAINER_INIT && g_str_equal(container->name, metric->container)) {
            return container->requests.of[metric->resource];
        }
    }
    return minor >= 35 ? RESOURCE_UNSET : 0;
}

static int64_t running_containers_request(const PodTemplate *pod, ResourceKind resource)
{
    int64_t sum = 0;
    for (size_t i = 0; i < pod->container_count; i++) {
        const int64_t request = pod->containers[i].requests.of[resource];
        if (pod->containers[i].role == CONTAINER_INIT) {
            continue;
        }
        if (request == RESOURCE_UNSET) {
            return RESOURCE_UNSET;
        }
        sum += MIN(request, INT64_MAX - sum);
    }
    return sum;
}

static int64_t pod_level_request(const PodTemplate *pod, ResourceKind resource)
{
    const bool named = pod->requests.of[resource] != RESOURCE_UNSET || pod->overhead.of[resource] > 0 ||
                       pod_template_container_requests(pod).of[resource] != RESOURCE_UNSET;
    return named ? pod_template_requests(pod).of[resource] : RESOURCE_UNSET;
}

static bool uses_pod_level_requests(const PodTemplate *pod, const Kubernetes *kubernetes)
{
    return kubernetes->minor >= 34 && kubernetes->pod_level_resources &&
           (pod->requests.of[RESOURCE_CPU] != RESOURCE_UNSET ||
            pod->requests.of[RESOURCE_MEMORY] != RESOURCE_UNSET);
}

int64_t hpa_pod_request_milli(const HpaMetric *metric, const PodTemplate *pod, const Kubernetes *kubernetes)
{
    if (metric->resource == RESOURCE_KINDS) {
        return RESOURCE_UNSET;
    }
    int64_t request;
    if (metric->source == HPA_SOURCE_CONTAINER_RESOURCE) {
        request = named_container_request(metric, pod, kubernetes->minor);
    } else if (uses_pod_level_requests(pod, kubernetes)) {
        request = pod_level_request(pod, metric->resource);
    } else {
        request = running_containers_request(pod, metric->resource);
    }
    if (request == RESOURCE_UNSET || metric->resource == RESOURCE_CPU) {
        return request;
    }
    return MIN(request, INT64_MAX / 1000) * 1000;
}
