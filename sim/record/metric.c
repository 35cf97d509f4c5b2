#include "sim/record/metric.h"

#include <inttypes.h>

#define MEBIBYTE_MILLI (1000.0 * 1024 * 1024)

bool metric_reads(const HpaMetric *metric, const Container *container)
{
    return container->role != CONTAINER_INIT &&
           (metric->source == HPA_SOURCE_RESOURCE || g_str_equal(metric->container, container->name));
}

ShortText format_metric(const HpaMetric *metric, double amount)
{
    if (metric->target_type == HPA_TARGET_UTILIZATION) {
        return format_percent(amount / 100);
    }
    if (hpa_metric_is_memory(metric)) {
        return format_bytes(amount / 1000);
    }
    return hpa_metric_is_cpu(metric) ? format_cores(amount / 1000) : format_number(amount / 1000);
}

QuantityText metric_target_as_written(const HpaMetric *metric, int64_t target)
{
    if (metric->target_type != HPA_TARGET_UTILIZATION) {
        return quantity_format(target, hpa_metric_is_memory(metric));
    }
    QuantityText percent;
    g_snprintf(percent.text, sizeof percent.text, "%" PRId64, target);
    return percent;
}

int64_t metric_round_up(const HpaMetric *metric, double amount)
{
    double grain = 1;
    if (metric->target_type != HPA_TARGET_UTILIZATION) {
        grain = hpa_metric_is_memory(metric) ? MEBIBYTE_MILLI
                                             : fmax(pow(10, floor(log10(fmax(amount, 1))) - 1), 1);
    }
    return llround(fmin(fmax(ceil(amount / grain), 1) * grain, 1e18));
}

double metric_target_usage(const HpaMetric *metric, const WorkloadSpec *workload,
                           const Kubernetes *kubernetes)
{
    if (!(hpa_metric_is_cpu(metric) || hpa_metric_is_memory(metric)) ||
        metric->target_type == HPA_TARGET_UNUSABLE) {
        return NAN;
    }
    if (metric->target_type != HPA_TARGET_UTILIZATION) {
        return (double)metric->target;
    }
    const int64_t request = hpa_pod_request_milli(metric, &workload->pod, kubernetes);
    return request > 0 ? (double)request * (double)metric->target / 100 : NAN;
}

double metric_idle_usage(const HpaMetric *metric, const WorkloadSpec *workload)
{
    double usage = 0;
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        const ContainerUse *use = &workload->app.containers[i];
        if (metric_reads(metric, &workload->pod.containers[i])) {
            usage += 1000 * (hpa_metric_is_cpu(metric) ? use->idle_cores : use->memory.base_bytes);
        }
    }
    return usage;
}

double metric_pods_for_cpu(const HpaMetric *metric, const WorkloadSpec *workload,
                           const Kubernetes *kubernetes, double rps)
{
    if (!hpa_metric_is_cpu(metric)) {
        return NAN;
    }
    double cpu_s = 0;
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        if (metric_reads(metric, &workload->pod.containers[i])) {
            cpu_s += i == workload->pod.main ? workload->app.model.cpu_per_request.mean_s
                                             : workload->app.containers[i].cpu_per_request_s;
        }
    }
    const double room =
        metric_target_usage(metric, workload, kubernetes) - metric_idle_usage(metric, workload);
    return room > 0 ? 1000 * rps * cpu_s / room : NAN;
}

double workload_pods_for_load(const WorkloadSpec *workload, const Kubernetes *kubernetes, double rps)
{
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    double pods = rps / (SUGGESTED_SHARE * capacity_rps(&workload->app.model, &pod));
    for (size_t i = 0; workload->hpa_count > 0 && i < workload_hpa(workload)->spec.metric_count; i++) {
        pods = fmax(pods,
                    metric_pods_for_cpu(&workload_hpa(workload)->spec.metrics[i], workload, kubernetes, rps));
    }
    return ceil(pods);
}

double workload_inflight_when_full(const WorkloadSpec *workload)
{
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    return capacity_rps(&workload->app.model, &pod) * capacity_service_s(&workload->app.model, &pod);
}
