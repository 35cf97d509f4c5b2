#include "sim/record/findings/advice.h"

#include <string.h>

#include "sim/record/metric.h"
#include "sim/spec/autoscalers/hpa.h"
#include "sim/spec/limits.h"

#define FORMATTED(text, format)                                                                              \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    g_autofree char *text = g_strdup_vprintf(format, arguments); /* NOLINT(bugprone-macro-parentheses) */    \
    va_end(arguments)

Finding *report_latest(const Report *report)
{
    g_assert(report->findings->len > 0);
    return report->findings->pdata[report->findings->len - 1];
}

static Fix *latest_fix(const Report *report)
{
    const GPtrArray *fixes = report_latest(report)->fixes;
    g_assert(fixes->len > 0);
    return fixes->pdata[fixes->len - 1];
}

void report_raise(Report *report, FindingCode code, FindingLevel level, const char *format, ...)
{
    FORMATTED(message, format);
    g_ptr_array_add(report->findings,
                    finding_new(code, level, report->workload->name, g_steal_pointer(&message)));
}

void report_more(Report *report, const char *format, ...)
{
    FORMATTED(more, format);
    Finding *finding = report_latest(report);
    g_autofree char *before = finding->message;
    finding->message = g_strconcat(before, " ", more, NULL);
}

void report_measured(Report *report, const Periods *periods, double extent, double failed)
{
    Finding *finding = report_latest(report);
    finding->periods = *periods;
    finding->start_s = periods->count > 0 ? periods->first_s : NAN;
    finding->extent = extent;
    finding->failed = failed;
}

void report_follows_overload(Report *report)
{
    FindingKind *kind = &report_latest(report)->kind;
    kind->follows |= TOO_FEW_PODS | SLOW_CALLS;
    if (report->lacked_pods) {
        kind->follows |= OVERLOAD;
        kind->brings &= ~(uint32_t)TOO_FEW_PODS;
    }
}

void report_fix(Report *report, const char *format, ...)
{
    FORMATTED(text, format);
    g_ptr_array_add(report_latest(report)->fixes, fix_new());
    g_string_append(latest_fix(report)->text, text);
    report->fix_is_void = false;
}

void report_fix_more(Report *report, const char *format, ...)
{
    FORMATTED(text, format);
    if (!report->fix_is_void) {
        g_string_append_printf(latest_fix(report)->text, " %s", text);
    }
}

static void withdraw_fix(Report *report)
{
    GPtrArray *fixes = report_latest(report)->fixes;
    if (!report->fix_is_void) {
        g_ptr_array_remove_index(fixes, fixes->len - 1);
    }
    report->fix_is_void = true;
}

static void add_setting(Report *report, const char *path, const char *value, double today, double more)
{
    if (report->fix_is_void) {
        return;
    }
    const bool needs_name = report->spec->workload_count > 1 && !g_str_has_prefix(path, "cluster.") &&
                            !g_str_has_prefix(path, "control.") && !g_str_has_prefix(path, "nodepool[") &&
                            !g_str_has_prefix(path, "dependencies.");
    const FixSetting setting = {needs_name ? g_strconcat(report->workload->name, ":", path, NULL)
                                           : g_strdup(path),
                                g_strdup(value), today, more};
    g_array_append_val(latest_fix(report)->settings, setting);
}

void report_set(Report *report, const char *format, ...)
{
    FORMATTED(setting, format);
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    add_setting(report, sides[0], sides[1], 0, 0);
}

void report_set_more(Report *report, const char *path, double today, double more, const char *unit)
{
    g_assert(more > 0);
    add_setting(report, path, unit, today, more);
}

AutoscalerSetting report_setting(const Report *report, SettingKind kind)
{
    return autoscaler_setting(report->spec, report->workload, kind);
}

void report_set_autoscaler(Report *report, SettingKind kind, double value)
{
    const AutoscalerSetting own = report_setting(report, kind);
    if (!own.path) {
        withdraw_fix(report);
        return;
    }
    g_autofree char *setting = autoscaler_setting_text(own, value);
    report_set(report, "%s", setting);
}

void report_set_in_hpa(Report *report, const char *format, ...)
{
    FORMATTED(setting, format);
    if (autoscaler_exposes_hpa(report->workload)) {
        report_set(report, "hpa.%s", setting);
    } else {
        withdraw_fix(report);
    }
}

void report_set_in_container(Report *report, size_t container, const char *format, ...)
{
    FORMATTED(field, format);
    const Container *containers = report->workload->pod.containers;
    const bool regular = containers[container].role == CONTAINER_REGULAR;
    size_t place = 0;
    for (size_t i = 0; i < container; i++) {
        place += (containers[i].role == CONTAINER_REGULAR) == regular;
    }
    report_set(report, "deployment.template.spec.%s[%zu].%s", regular ? "containers" : "initContainers",
               place, field);
}

void report_set_resource(Report *report, size_t scope, const char *field, ResourceKind kind, int64_t amount)
{
    const PodTemplate *pod = &report->workload->pod;
    const char *name = resource_name(kind);
    const QuantityText value = kind == RESOURCE_CPU
                                   ? quantity_format(amount, false)
                                   : quantity_format(MIN(amount, INT64_MAX / 1000) * 1000, true);
    if (scope >= pod->container_count) {
        report_set(report, "deployment.template.spec.resources.%s.%s=%s", field, name, value.text);
    } else if (scope == pod->main) {
        report_set(report, "%s.%s=%s", field, name, value.text);
    } else if (pod->containers[scope].injected) {
        report_set(report, "app.containers.%s.%s.%s=%s", pod->containers[scope].name, field, name,
                   value.text);
    } else {
        report_set_in_container(report, scope, "resources.%s.%s=%s", field, name, value.text);
    }
}

void report_raise_request(Report *report, const PodTemplate *pod, ResourceKind kind, int64_t amount)
{
    const bool whole = pod->requests.of[kind] != RESOURCE_UNSET;
    const Container *main = pod_template_main(pod);
    const size_t scope = whole ? WHOLE_POD : pod->main;
    const int64_t own = MAX((whole ? pod->requests : main->requests).of[kind], 0);
    const int64_t request = MAX(own + amount - pod_template_requests(pod).of[kind], own);
    const int64_t limit = (whole ? pod->limits : main->limits).of[kind];
    report_set_resource(report, scope, "requests", kind, request);
    if (limit > 0 && limit < request) {
        report_set_resource(report, scope, "limits", kind, request);
    }
}

void report_keep_pods(Report *report, int32_t pods)
{
    const WorkloadSpec *workload = report->workload;
    if (!workload_is_autoscaled(workload)) {
        report_set(report, "deployment.replicas=%d", pods);
        return;
    }
    report_set_autoscaler(report, SETTING_MIN_REPLICAS, pods);
    if (pods > workload->range.max) {
        report_set_autoscaler(report, SETTING_MAX_REPLICAS, pods);
    }
}

void report_fix_by_reserve(Report *report, double pods)
{
    const WorkloadSpec *workload = report->workload;
    const bool scaled = workload_is_autoscaled(workload);
    report_fix(report, scaled ? "Keep more pods in reserve, all the time or ahead of known peaks."
                              : "Run more pods, or add an autoscaler.");
    report_keep_pods(
        report,
        (int32_t)fmin(fmax(pods, (scaled ? workload->range.min : workload->replicas) + 1.0), LIMIT_PODS));
}

void report_set_target(Report *report, const HpaSpec *hpa, size_t metric, int64_t target)
{
    const HpaMetric *of = &hpa->metrics[metric];
    g_assert(of->target_type != HPA_TARGET_UNUSABLE);
    if (metric == 0 && !autoscaler_exposes_hpa(report->workload)) {
        const double today = report_setting(report, SETTING_TARGET).value;
        report_set_autoscaler(report, SETTING_TARGET,
                              fmax(round(today * (double)target / (double)of->target), 1));
        return;
    }
    g_autofree char *path = hpa_target_path(hpa, metric);
    report_set_in_hpa(report, "%s=%s", path + strlen("hpa."), metric_target_as_written(of, target).text);
}

void report_add_metric(Report *report, const char *name, const char *source, double target)
{
    const WorkloadSpec *workload = report->workload;
    const size_t index = workload_hpa(workload)->spec.metric_count;
    if (workload->keda && autoscaler_exposes_hpa(workload)) {
        report_fix_more(
            report, "The app must export the metric, and the trigger needs your serverAddress and query.");
        /* A trigger reads a total, which KEDA divides by the pods, or a share, which it must not. */
        report_set(
            report,
            "keda.triggers[%zu]={type: prometheus, name: %s, metricType: %s, metadata: {threshold: '%g'}}",
            index, name, g_str_equal(source, "worker_utilization") ? "Value" : "AverageValue", target);
    } else {
        report_fix_more(report, "The app must export the metric, and a metrics adapter serve it.");
        report_set_in_hpa(report,
                          "metrics[%zu]={type: Pods, pods: {metric: {name: %s}, target: {type: AverageValue, "
                          "averageValue: %s}}}",
                          index, name, quantity_format(llround(1000 * target), false).text);
    }
    report_set(report, "app.metrics.%s=%s", name, source);
}

void report_note_behavior(Report *report, const HpaSpec *hpa)
{
    if (!hpa->has_behavior) {
        report_fix_more(report, "This adds `behavior`, which by itself changes how the HPA scales up.");
    }
}

ShortText format_container(const PodTemplate *pod, size_t scope)
{
    ShortText words = {"the pod"};
    if (scope != WHOLE_POD) {
        g_snprintf(words.text, sizeof words.text, "container %.29s", pod->containers[scope].name);
    }
    return words;
}

/* The mean and 12 standard deviations. */
double slowest_request_s(const WorkloadSpec *workload)
{
    const ServerModel *model = &workload->app.model;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double service_s = capacity_service_s(model, &pod), wait_s = model->wait_per_request.mean_s;
    return service_s +
           12 * ((service_s - wait_s) * model->cpu_per_request.cv + wait_s * model->wait_per_request.cv);
}

bool has_start_gate(const WorkloadSpec *workload)
{
    const Container *main = pod_template_main(&workload->pod);
    return main->readiness.present || main->startup.present;
}

void report_add_readiness_probe(Report *report)
{
    report_fix(report, "Add a readiness probe, on the app's own port.");
    report_set_in_container(report, report->workload->pod.main,
                            "readinessProbe={tcpSocket: {port: 8080}, periodSeconds: %d}", QUICK_PERIOD_S);
}

int32_t report_most_killed(const Report *report, TimedKind kind)
{
    int32_t most = 0;
    for (size_t i = 0; i < report->spec->event_count; i++) {
        const TimedEvent *event = &report->spec->events[i];
        if (event->kind == kind && (event->workload == EVERY_WORKLOAD || kind == TIMED_KILL_NODES ||
                                    &report->spec->workloads[event->workload] == report->workload)) {
            most = MAX(most, event->count);
        }
    }
    return most;
}

ShortText format_some_requests(double count)
{
    const double grain = pow(10, fmax(floor(log10(fmax(count, 1))) - 1, 0));
    return format_count(round(count / grain) * grain, "request");
}
