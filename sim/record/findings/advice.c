#include "sim/record/findings/advice.h"

#include <string.h>

#include "sim/record/findings/scaler_terms.h"
#include "sim/record/metric.h"
#include "sim/spec/shell.h"

/* Of the failed requests. */
#define MINOR_SHARE 0.1

#define FORMATTED(text, format)                                                                              \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    g_autofree char *text = g_strdup_vprintf(format, arguments); /* NOLINT(bugprone-macro-parentheses) */    \
    va_end(arguments)

void finding_free(void *element)
{
    Finding *finding = element;
    g_free(finding->workload);
    g_free(finding->message);
    g_free(finding->fix);
    g_strfreev(finding->settings);
    g_free(finding);
}

static Finding *latest(const Report *report)
{
    g_assert(report->findings->len > report->first);
    return report->findings->pdata[report->findings->len - 1];
}

static void append(char **text, const char *more)
{
    g_autofree char *before = *text;
    *text = before ? g_strconcat(before, " ", more, NULL) : g_strdup(more);
}

void report_raise(Report *report, const char *code, FindingLevel level, const char *format, ...)
{
    FORMATTED(message, format);
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.code = code,
                         .level = level,
                         .start_s = NAN,
                         .workload = g_strdup(report->workload->name),
                         .message = g_steal_pointer(&message),
                         .settings = g_new0(char *, 1)};
    g_ptr_array_add(report->findings, finding);
}

void report_on_all(Report *report)
{
    g_assert(report->findings->len == report->first + 1);
    g_clear_pointer(&latest(report)->workload, g_free);
    report->first++;
}

void report_follows_overload(Report *report)
{
    latest(report)->role = report->lacked_pods ? ROLE_SYMPTOM : ROLE_CAUSE;
}

void report_accounts_for(Report *report, double failed)
{
    if (failed < MINOR_SHARE * report->run->failed) {
        latest(report)->role = ROLE_MINOR;
    }
}

void report_more(Report *report, const char *format, ...)
{
    FORMATTED(more, format);
    append(&latest(report)->message, more);
}

void report_fix(Report *report, const char *format, ...)
{
    FORMATTED(more, format);
    g_autofree char *own = scaler_terms_sentence(report->workload, more);
    append(&latest(report)->fix, own);
}

static void add_setting(Report *report, const char *bare)
{
    Finding *finding = latest(report);
    const bool needs_name = report->spec->workload_count > 1 && !g_str_has_prefix(bare, "cluster.") &&
                            !g_str_has_prefix(bare, "control.") && !g_str_has_prefix(bare, "nodepool[");
    char *setting = needs_name ? g_strconcat(report->workload->name, ":", bare, NULL) : g_strdup(bare);
    const guint count = g_strv_length(finding->settings);
    finding->settings = g_renew(char *, finding->settings, count + 2);
    finding->settings[count] = setting;
    finding->settings[count + 1] = NULL;
}

void report_set(Report *report, const char *format, ...)
{
    FORMATTED(setting, format);
    g_autofree char *own = scaler_terms_setting(report->workload, setting);
    const char *lack = scaler_terms_lack(report->workload);
    if (own) {
        add_setting(report, own);
    } else if (lack && !strstr(latest(report)->fix, lack)) {
        append(&latest(report)->fix, lack);
    }
}

void finding_close(Finding *finding)
{
    finding->fix_state = finding->settings[0] ? FIX_HELPS : FIX_UNTRIED;
}

char *finding_fix_text(const Finding *finding)
{
    GString *text = g_string_new(finding->fix);
    g_string_append(text, finding->settings[0] ? " Try:" : "");
    for (char **setting = finding->settings; *setting; setting++) {
        shell_append_word(text, "--set");
        shell_append_word(text, *setting);
    }
    return g_string_free(text, FALSE);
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
    report_set(report, "%s=%d", workload_is_autoscaled(workload) ? "hpa.minReplicas" : "deployment.replicas",
               pods);
    if (workload->hpa_count > 0 && pods > workload_hpa(workload)->spec.max_replicas) {
        report_set(report, "hpa.maxReplicas=%d", pods);
    }
}

void report_set_target(Report *report, const HpaSpec *hpa, size_t metric, int64_t target)
{
    static const char *const fields[] = {[HPA_TARGET_UTILIZATION] = "averageUtilization",
                                         [HPA_TARGET_AVERAGE_VALUE] = "averageValue",
                                         [HPA_TARGET_VALUE] = "value"};
    const HpaMetric *of = &hpa->metrics[metric];
    g_assert(of->target_type != HPA_TARGET_UNUSABLE);
    const QuantityText value = metric_target_as_written(of, target);
    if (metric == 0) {
        report_set(report, "hpa.target=%s", value.text);
    } else {
        report_set(report, "hpa.metrics[%zu].%s.target.%s=%s", metric, HPA_SOURCE_KEYS[of->source],
                   fields[of->target_type], value.text);
    }
}

void report_note_behavior(Report *report, const HpaSpec *hpa)
{
    if (!hpa->has_behavior) {
        report_fix(report, "This adds `behavior`, which by itself changes how the HPA scales up.");
    }
}

bool report_has(const Report *report, const char *code)
{
    for (guint i = report->first; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (g_str_equal(finding->code, code)) {
            return true;
        }
    }
    return false;
}

bool report_has_any(const Report *report, const char *const *codes)
{
    while (*codes && !report_has(report, *codes)) {
        codes++;
    }
    return *codes != NULL;
}

ShortText format_container(const PodTemplate *pod, size_t scope)
{
    ShortText words = {"the pod"};
    if (scope != WHOLE_POD) {
        g_snprintf(words.text, sizeof words.text, "container %.29s", pod->containers[scope].name);
    }
    return words;
}

bool report_explains_overload(const Report *report)
{
    /* These have no bearing on it, or only make worse an overload that has another cause. */
    static const char *const BESIDE[] = {"memory-holds-replicas",
                                         "grace-too-short",
                                         "pods-lost",
                                         "no-prestop",
                                         "exits-on-sigterm",
                                         "throttled",
                                         "readiness-cascade",
                                         "retry-storm",
                                         "abandoned-work",
                                         NULL};
    for (guint i = report->first; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (finding->level != LEVEL_INFO && finding->role == ROLE_CAUSE &&
            !g_strv_contains(BESIDE, finding->code)) {
            return true;
        }
    }
    return false;
}

bool report_has_symptoms(const Report *report)
{
    for (guint i = report->first; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (finding->level != LEVEL_INFO && finding->role == ROLE_SYMPTOM) {
            return true;
        }
    }
    return false;
}

bool report_has_wasted_work(const Report *report)
{
    return report_has(report, "retry-storm") || report_has(report, "abandoned-work");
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

/* Without a probe, the longer start would only send requests to a pod that does not listen. */
void report_warm_first(Report *report)
{
    const AppSpec *app = &report->workload->app;
    report_fix(report, "Warm up before the readiness probe passes.");
    report_set(report, "app.startup=%.0f", ceil(time_to_s(app->startup_ms + app->warmup_ms)));
    report_set(report, "app.warmup.slowdown=1");
    if (!has_start_gate(report->workload)) {
        report_add_readiness_probe(report);
    }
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
