/* Part of the trace reaches no workload, so the run is on less traffic than the user gave. */
#include "sim/record/findings/detector.h"

static void report_left_out(const void *state G_GNUC_UNUSED, Report *report)
{
    const Spec *spec = report->spec;
    if (!spec->series_left_out || report->workload != spec->workloads) {
        return;
    }
    report_raise(report, CODE_SERIES_LEFT_OUT, LEVEL_WARNING,
                 "%s of the trace's traffic is left out, in series that name no workload: %s.",
                 isnan(spec->share_left_out) ? "Part" : format_percent(spec->share_left_out).text,
                 spec->series_left_out);
    report_fix(report, "Name each series exactly as its workload is named, or give the workload one with "
                       "curve.trace { file = ..., column = ... } as its load.");
    g_clear_pointer(&report_latest(report)->workload, g_free);
}

const Detector DETECT_SERIES_LEFT_OUT = {.report = report_left_out};
