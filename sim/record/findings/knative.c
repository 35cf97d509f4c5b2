/* An autoscaling annotation stands where Knative does not read it, or has a name that it does not know. */
#include "sim/record/findings/detector.h"

static void report_ignored(const void *state G_GNUC_UNUSED, Report *report)
{
    const KnativeService *service = report->workload->knative;
    if (!service || service->ignored_count == 0) {
        return;
    }
    report_raise(report, CODE_ANNOTATION_IGNORED, LEVEL_WARNING, "Knative's autoscaler does not see %s.",
                 format_count((double)service->ignored_count, "annotation").text);
    for (size_t i = 0; i < service->ignored_count; i++) {
        const IgnoredAnnotation *item = &service->ignored[i];
        report_more(report, KNATIVE_PREFIX "%s (%s) is %s%s.", item->name, item->origin,
                    item->place ? "among " : "not a name that it knows", item->place ? item->place : "");
    }
    report_fix(report,
               "Write each under spec.template.metadata.annotations, by the name that Knative gives it.");
    for (size_t i = 0; i < service->ignored_count; i++) {
        if (service->ignored[i].meant) {
            report_set(report, "knative.%s=%s", service->ignored[i].meant, service->ignored[i].value);
        }
    }
}

const Detector DETECT_ANNOTATION_IGNORED = {.report = report_ignored};
