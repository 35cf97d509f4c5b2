/* The request that a Utilization target divides by is missing, or is not the author's. */
#include "sim/record/findings/detector.h"

/* Starting points, by resource, in the units of `Resources`. A default under SMALL rarely suits a server. */
static const int64_t SUGGESTED_MAIN[] = {[RESOURCE_CPU] = 500, [RESOURCE_MEMORY] = INT64_C(512) << 20};
static const int64_t SUGGESTED_SIDECAR[] = {[RESOURCE_CPU] = 100, [RESOURCE_MEMORY] = INT64_C(128) << 20};
static const int64_t SMALL[] = {[RESOURCE_CPU] = 250, [RESOURCE_MEMORY] = INT64_C(256) << 20};

static QuantityText as_written(ResourceKind kind, int64_t amount)
{
    return kind == RESOURCE_CPU ? quantity_format(amount, false)
                                : quantity_format(MIN(amount, INT64_MAX / 1000) * 1000, true);
}

static void set_request(Report *report, size_t index, ResourceKind kind, int64_t at_least)
{
    const PodTemplate *pod = &report->workload->pod;
    const Container *container = &pod->containers[index];
    int64_t amount = MAX((index == pod->main ? SUGGESTED_MAIN : SUGGESTED_SIDECAR)[kind], at_least);
    if (container->limits.of[kind] > 0) {
        amount = MIN(amount, container->limits.of[kind]);
    }
    report_set_resource(report, index, "requests", kind, amount);
}

static void report_consequence(Report *report, const HpaSpec *hpa)
{
    report_more(report, "The target reads <unknown>, and the HPA %s.",
                hpa->metric_count > 1 ? "can scale up on its other metrics but never down" : "never scales");
}

static bool lacks_request(const HpaMetric *metric, const Container *container, int64_t pod_request)
{
    return metric_reads(metric, container) && container->requests.of[metric->resource] <= pod_request;
}

/* `pod_request` is RESOURCE_UNSET or 0. */
static void report_no_request(Report *report, const HpaSpec *hpa, size_t index, int64_t pod_request)
{
    const HpaMetric *metric = &hpa->metrics[index];
    const PodTemplate *pod = &report->workload->pod;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < pod->container_count; i++) {
        if (lacks_request(metric, &pod->containers[i], pod_request)) {
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", pod->containers[i].name);
        }
    }
    if (names->len == 0 && metric->source == HPA_SOURCE_CONTAINER_RESOURCE) {
        report_raise(report, CODE_NO_REQUEST, LEVEL_ERROR,
                     "The %s target is a share of the request of container %s, which the pod does not run.",
                     metric->name, metric->container);
        report_consequence(report, hpa);
        report_fix(report, "Name one of the pod's containers.");
        report_set_in_hpa(report, "metrics[%zu].containerResource.container=%s", index,
                          pod_template_main(pod)->name);
        return;
    }
    report_raise(report, CODE_NO_REQUEST, LEVEL_ERROR,
                 "The target of %s is a share of the %s request, and %s%s has none.",
                 format_metric(metric, (double)metric->target).text, metric->name,
                 names->len > 0 ? "container " : "the pod", names->str);
    report_consequence(report, hpa);
    report_fix(report, "Give every container a %s request near what it uses under normal load.",
               metric->name);
    for (size_t i = 0; i < pod->container_count; i++) {
        if (lacks_request(metric, &pod->containers[i], pod_request)) {
            set_request(report, i, metric->resource, 0);
        }
    }
}

/* A sidecar's default counts only where the metric is about that sidecar. */
static void report_default_request(Report *report, const HpaMetric *metric)
{
    const PodTemplate *pod = &report->workload->pod;
    const ResourceKind kind = metric->resource;
    for (size_t i = 0; i < pod->container_count; i++) {
        const Container *container = &pod->containers[i];
        if (!metric_reads(metric, container) || !container->request_from_limit_range[kind] ||
            (metric->source == HPA_SOURCE_RESOURCE && i != pod->main)) {
            continue;
        }
        const int64_t request = container->requests.of[kind];
        const double usage = metric_target_usage(metric, report->workload, &report->spec->kubernetes) / 1000;
        const bool matters =
            request < SMALL[kind] &&
            (!report->run || report->run->replicas_max > workload_hpa(report->workload)->spec.min_replicas);
        report_raise(report, CODE_DEFAULT_REQUEST, matters ? LEVEL_WARNING : LEVEL_INFO,
                     "Container %s writes no %s request and gets %s from a LimitRange, so the target of %s "
                     "means %s a pod.",
                     container->name, metric->name, as_written(kind, request).text,
                     format_metric(metric, (double)metric->target).text,
                     (kind == RESOURCE_CPU ? format_cpu(usage) : format_bytes(usage)).text);
        report_fix(report, "Write a request near what the container uses under normal load.");
        set_request(report, i, kind, request);
    }
}

static void report_requests(const void *state G_GNUC_UNUSED, Report *report)
{
    if (!workload_has_hpa(report->workload)) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(report->workload)->spec;
    for (size_t i = 0; i < hpa->metric_count; i++) {
        const HpaMetric *metric = &hpa->metrics[i];
        if (!hpa_metric_is_resource(metric) || metric->target_type != HPA_TARGET_UTILIZATION ||
            metric->resource > RESOURCE_MEMORY) {
            continue;
        }
        const int64_t request =
            hpa_pod_request_milli(metric, &report->workload->pod, &report->spec->kubernetes);
        if (request <= 0) {
            report_no_request(report, hpa, i, request);
        } else {
            report_default_request(report, metric);
        }
    }
}

const Detector DETECT_REQUESTS = {.report = report_requests};
