#include "sim/study/scan/scan_floors.h"

#include <math.h>

#include "sim/spec/format.h"
#include "sim/study/tune/tune_resources.h"

static double with_margin(double peak)
{
    return peak * (1 + SCAN_MARGIN);
}

/* What is not measured is taken to need its request. */
static double lack(double peak, double request)
{
    return isnan(peak) ? 0 : with_margin(peak) - fmax(request, 0);
}

static double least_cpu(ScanWorkload *workload)
{
    const ScanUse *use = &workload->use;
    if (isnan(use->cpu_peak_cores)) {
        return fmax(use->cpu_requested_cores, 0);
    }
    double others_lack = 0;
    for (guint i = 0; i < workload->sidecars->len; i++) {
        const ScanUse *other = &g_array_index(workload->sidecars, ScanUse, i);
        others_lack += lack(other->cpu_peak_cores, other->cpu_requested_cores);
    }
    if (others_lack > 0) {
        sentences_add(workload->notes,
                      "The CPU request of %s is not cut by the %s that other containers lack.",
                      use->container, format_cores(ceil(1000 * others_lack) / 1000).text);
    }
    return fmin(with_margin(use->cpu_peak_cores) + fmax(others_lack, 0), use->cpu_requested_cores);
}

/* Injected containers show only in the pod's peak. */
static double memory_that_others_lack(const ScanWorkload *workload)
{
    double others_lack = 0, known_bytes = workload->use.memory_peak_bytes;
    for (guint i = 0; i < workload->sidecars->len; i++) {
        const ScanUse *other = &g_array_index(workload->sidecars, ScanUse, i);
        others_lack += lack(other->memory_peak_bytes, other->memory_requested_bytes);
        known_bytes += fmax(other->memory_peak_bytes, 0);
    }
    return others_lack + with_margin(fmax(workload->pod_memory_peak_bytes - known_bytes, 0));
}

/* Only the container's own peak raises a request. The rest keeps one from falling. */
static double least_memory(ScanWorkload *workload, const Spec *today, bool guaranteed)
{
    const ScanUse *use = &workload->use;
    if (!(use->memory_peak_bytes > 0)) {
        return NAN;
    }
    const double own = with_margin(use->memory_peak_bytes), request = use->memory_requested_bytes;
    if (guaranteed) {
        return fmax(own, request);
    }
    const double for_pod = own + memory_that_others_lack(workload);
    const double for_hpa = resources_memory_to_scale_down(today, today->workloads, own);
    const double least = fmax(own, fmin(fmax(for_pod, for_hpa), request));
    if (least > own && for_hpa > for_pod) {
        sentences_add(
            workload->notes,
            "The memory request is not cut below %s: under the memory target, the HPA might not come "
            "back down to its minimum.",
            format_bytes(least).text);
    } else if (least > own) {
        sentences_add(workload->notes,
                      "The memory request of %s is not cut below %s, as it also covers what the pod's other "
                      "containers use beyond their requests.",
                      use->container, format_bytes(least).text);
    }
    return least;
}

ScanFloors scan_floors(ScanWorkload *workload, const Spec *today)
{
    const ScanUse *use = &workload->use;
    ScanFloors floors = {.guaranteed = resources_are_guaranteed(&today->workloads->pod),
                         .uneven = scan_pods_are_uneven(workload)};
    if (floors.uneven) {
        sentences_add(
            workload->notes,
            "The pods are uneven, and the model takes them to be alike, so no CPU or autoscaler setting "
            "is changed. In the busiest pod %s peaked at %s of CPU; its mean in all is %s.",
            use->container, format_cores(ceil(1000 * use->cpu_peak_cores) / 1000).text,
            format_cores(ceil(1000 * use->cpu_used_cores) / 1000).text);
    }
    if (floors.guaranteed) {
        sentences_add(workload->notes,
                      "Its QoS class is Guaranteed, so no request is cut: its limit would have "
                      "to fall with it, and bursts between scrapes are not measured.");
    }
    floors.cpu_cores =
        floors.uneven || floors.guaranteed ? fmax(use->cpu_requested_cores, 0) : least_cpu(workload);
    floors.memory_bytes = least_memory(workload, today, floors.guaranteed);
    return floors;
}
