/* The VPA's updater leaves a workload alone while it has fewer pods than `minReplicas`. */
#include "sim/record/findings/detector.h"

static void report_few(const void *state G_GNUC_UNUSED, Report *report)
{
    const VpaSpec *vpa = report->workload->vpa;
    const WorkloadResult *run = report->run;
    if (!vpa || !run || vpa->mode == VPA_OFF || vpa->mode == VPA_INITIAL || run->replicas_max == 0 ||
        run->replicas_max >= vpa->min_replicas || run->vpa_evictions + run->vpa_resizes > 0) {
        return;
    }
    report_raise(report, CODE_VPA_TOO_FEW_REPLICAS, LEVEL_WARNING,
                 "VerticalPodAutoscaler/%s never applies its recommendation to a running pod: its updater "
                 "needs %s, and the workload had at most %d.",
                 vpa->name, format_count(vpa->min_replicas, "pod").text, run->replicas_max);
    report_fix(
        report,
        "Run that many replicas, or lower the VPA's minReplicas, which needs an updateMode beside it%s.",
        run->replicas_max == 1 ? "; evicting the only pod is an outage until the next is ready" : "");
    report_set(report, "vpa.updatePolicy.minReplicas=%d", run->replicas_max);
}

const Detector DETECT_VPA_FEW_REPLICAS = {.report = report_few};
