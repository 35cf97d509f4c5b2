/* A VPA changes the request by which an HPA divides. A target in absolute use is safe from that. */
#include "sim/record/findings/detector.h"

static bool moves_request(const WorkloadSpec *workload, const HpaMetric *metric)
{
    if (metric->target_type != HPA_TARGET_UTILIZATION || metric->resource > RESOURCE_MEMORY) {
        return false;
    }
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        const Container *container = &workload->pod.containers[i];
        const bool counted =
            metric->source == HPA_SOURCE_RESOURCE || g_strcmp0(metric->container, container->name) == 0;
        if (counted && vpa_policy(workload->vpa, container).controls[metric->resource]) {
            return true;
        }
    }
    return false;
}

static const HpaMetric *contested_metric(const WorkloadSpec *workload)
{
    for (size_t h = 0; h < workload->hpa_count; h++) {
        const HpaSpec *hpa = &workload->hpas[h].spec;
        for (size_t i = 0; i < hpa->metric_count; i++) {
            if (moves_request(workload, &hpa->metrics[i])) {
                return &hpa->metrics[i];
            }
        }
    }
    return NULL;
}

static void report_conflict(const void *state G_GNUC_UNUSED, Report *report)
{
    const VpaSpec *vpa = report->workload->vpa;
    const HpaMetric *metric = vpa && vpa->mode != VPA_OFF ? contested_metric(report->workload) : NULL;
    if (!metric) {
        return;
    }
    const char *resource = resource_name(metric->resource);
    report_raise(
        report, CODE_VPA_HPA_CONFLICT, LEVEL_WARNING,
        "VerticalPodAutoscaler/%s sets the %s request, and the HPA scales on use as a share of that request. "
        "The VPA sizes pods to run at about 85%% and the HPA aims at %s, so each answers the other's "
        "changes.",
        vpa->name, resource, format_percent((double)metric->target / 100).text);
    const WorkloadResult *run = report->run;
    if (run) {
        report_more(report,
                    "In this run the VPA evicted %s and resized %s, and replicas ranged from %d to %d.",
                    format_count((double)run->vpa_evictions, "pod").text,
                    format_number((double)run->vpa_resizes).text, run->replicas_min, run->replicas_max);
    }
    report_fix(report,
               "Take %s out of the VPA's controlledResources, give the HPA an AverageValue target or another "
               "metric, or let the VPA only recommend.",
               resource);
    report_set(report, "vpa.updatePolicy.updateMode=\"Off\"");
}

const Detector DETECT_VPA_CONFLICT = {.report = report_conflict};
