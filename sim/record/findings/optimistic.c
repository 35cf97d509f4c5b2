/* The input leaves out something that would make the answer worse. */
#include "sim/record/findings/detector.h"

/* From a rise in load until a new pod takes requests, roughly. */
static double reaction_s(const Spec *spec, const WorkloadSpec *workload)
{
    const ControlSpec *control = &spec->control;
    const TimeMs probe_ms = pod_template_main(&workload->pod)->readiness.initial_delay_ms;
    return time_to_s(control->housekeeping_ms + control->scrape_period_ms + control->hpa.sync_period_ms +
                     hpa_window_up_ms(&workload_hpa(workload)->spec) + control->pod_start_ms +
                     workload->app.image_pull_ms + MAX(workload->app.startup_ms, probe_ms) +
                     control->endpoint_delay_ms);
}

static void report_optimistic(const void *state G_GNUC_UNUSED, Report *report)
{
    const WorkloadSpec *workload = report->workload;
    if (!workload_has_hpa(workload)) {
        return;
    }
    const double lag_s = reaction_s(report->spec, workload);
    if (workload->app.trace_step_s > lag_s) {
        report_raise(
            report, CODE_TRACE_TOO_COARSE, LEVEL_INFO,
            "The trace has a row every %s, and scaling takes about %s. Shorter bursts are averaged "
            "away, and those are the ones that no autoscaler catches, so the result may be too optimistic.",
            format_duration(workload->app.trace_step_s).text, format_duration(lag_s).text);
        report_fix(report, "Export the trace with a step of 15s or less. Failing that, multiply app.load by "
                           "curve.noise { sd = \"20%%\", period = \"15s\" } to see how much bursts matter.");
    }
    if (!report->spec->cluster.present && pod_template_requests(&workload->pod).of[RESOURCE_GPU] > 0) {
        report_raise(
            report, CODE_NO_NODE_MODEL, LEVEL_INFO,
            "Each pod needs a GPU, and without a `cluster` it gets one at once: scaling takes about "
            "%s here. A real one usually waits minutes for a new node, so the result is too optimistic.",
            format_duration(lag_s).text);
        report_fix(report,
                   "Describe the GPU nodes in cluster.pools (gpus, boot, price), and set app.image_pull.");
    }
}

const Detector DETECT_OPTIMISTIC = {.report = report_optimistic};
