#include "sim/study/tune/tune_resources.h"

#include <math.h>

#define OUTSIDE_TOLERANCE 0.999 /* its edge counts as inside */

static bool requests_are_limits(const Resources *requests, const Resources *limits)
{
    return limits->of[RESOURCE_CPU] > 0 && requests->of[RESOURCE_CPU] == limits->of[RESOURCE_CPU] &&
           limits->of[RESOURCE_MEMORY] > 0 && requests->of[RESOURCE_MEMORY] == limits->of[RESOURCE_MEMORY];
}

bool resources_are_guaranteed(const PodTemplate *pod)
{
    for (size_t i = 0; i < pod->container_count; i++) {
        if (!requests_are_limits(&pod->containers[i].requests, &pod->containers[i].limits)) {
            return false;
        }
    }
    return true;
}

/* From n pods the HPA goes down only if the ratio is outside its tolerance and ceil(n x ratio) < n. The last
 * step is the hardest. */
static double highest_ratio(const Spec *spec, const HpaSpec *hpa)
{
    const double least = MAX(hpa->min_replicas, 1);
    return fmax(
        fmin(least / (least + 1), OUTSIDE_TOLERANCE * (1 - hpa_tolerance_down(hpa, &spec->control.hpa))),
        1 - OUTSIDE_TOLERANCE);
}

static bool reads(const HpaMetric *metric, const Container *container)
{
    return container->role != CONTAINER_INIT &&
           (metric->source == HPA_SOURCE_RESOURCE || g_strcmp0(metric->container, container->name) == 0);
}

static double bytes_read(const HpaMetric *metric, const WorkloadSpec *workload, double main_bytes)
{
    double bytes = 0;
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        if (reads(metric, &workload->pod.containers[i])) {
            bytes += i == workload->pod.main ? main_bytes : workload->app.containers[i].memory.base_bytes;
        }
    }
    return bytes;
}

typedef struct {
    double ratio, least_request_bytes;
} Hold;

static Hold hold_of_metric(const Spec *spec, const WorkloadSpec *workload, const HpaSpec *hpa,
                           const HpaMetric *metric, double main_bytes)
{
    if (!hpa_metric_is_memory(metric) || metric->target <= 0 || hpa->min_replicas >= hpa->max_replicas) {
        return (Hold){0};
    }
    const double target_bytes = bytes_read(metric, workload, main_bytes) / highest_ratio(spec, hpa);
    if (metric->target_type == HPA_TARGET_AVERAGE_VALUE) {
        return (Hold){.ratio = target_bytes / ((double)metric->target / 1000)};
    }
    const double request = (double)hpa_pod_request_milli(metric, &workload->pod, &spec->kubernetes) / 1000;
    const double needed = target_bytes / ((double)metric->target / 100);
    if (metric->target_type != HPA_TARGET_UTILIZATION) {
        return (Hold){0};
    }
    const Container *main = pod_template_main(&workload->pod);
    const double of_others = fmax(request - (double)MAX(main->requests.of[RESOURCE_MEMORY], 0), 0);
    return (Hold){request > 0 ? needed / request : 0, reads(metric, main) ? needed - of_others : 0};
}

static Hold hold_of(const Spec *spec, const WorkloadSpec *workload, double main_bytes)
{
    Hold most = {0};
    for (size_t h = 0; h < workload->hpa_count; h++) {
        const HpaSpec *hpa = &workload->hpas[h].spec;
        for (size_t m = 0; m < hpa->metric_count; m++) {
            const Hold one = hold_of_metric(spec, workload, hpa, &hpa->metrics[m], main_bytes);
            most =
                (Hold){fmax(most.ratio, one.ratio), fmax(most.least_request_bytes, one.least_request_bytes)};
        }
    }
    return most;
}

double resources_memory_hold(const Spec *spec, const WorkloadSpec *workload, double main_bytes)
{
    return hold_of(spec, workload, main_bytes).ratio;
}

double resources_memory_to_scale_down(const Spec *spec, const WorkloadSpec *workload, double main_bytes)
{
    return hold_of(spec, workload, main_bytes).least_request_bytes;
}
