#include "sim/serve/controls.h"

#include <math.h>

#include "sim/input/settings/settings.h"
#include "sim/output/formats/json_parts.h"
#include "sim/spec/autoscalers/hpa.h"
#include "sim/spec/services.h"

#define MEBIBYTE 1048576.0

/* Of a slider. Its number field takes any value. */
typedef struct {
    const char *label;
    const char *unit; /* as it is shown; NULL: the setting's own */
    double least, most, step;
} Range;

typedef struct {
    const char *group;
    char *label, *path;
    Range range;
    const char *suffix; /* after the number in a setting */
    double value;       /* NAN if it is not set */
} Control;

typedef struct {
    const Spec *spec;
    const WorkloadSpec *workload;
    const char *group;
    GArray *controls;
} Listing;

static void control_clear(void *control)
{
    g_free(((Control *)control)->label);
    g_free(((Control *)control)->path);
}

/* Nothing if the workload has no such setting. */
static void add(const Listing *listing, Range range, AutoscalerSetting setting)
{
    if (!setting.path) {
        return;
    }
    const Control control = {.group = listing->group,
                             .label = g_strdup(range.label),
                             .path = listing->spec->workload_count > 1
                                         ? settings_for_workload(setting.path, listing->workload->name)
                                         : g_strdup(setting.path),
                             .range = range,
                             .suffix = setting.unit ? setting.unit : "",
                             .value = setting.value};
    g_array_append_val(listing->controls, control);
}

static void add_seconds(const Listing *listing, Range range, const char *path, TimeMs value_ms)
{
    add(listing, range, (AutoscalerSetting){path, time_to_s(value_ms), "s"});
}

/* A callee's load is that of the front doors that lead to it. */
static void add_loads(const Listing *listing, double load_scale)
{
    const Spec *spec = listing->spec;
    const size_t subject = (size_t)(listing->workload - spec->workloads);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *door = &spec->workloads[i];
        if (!workload_is_internal(door) && workload_has_traffic(door) &&
            (i == subject || (spec_has_calls(spec) && service_reaches(spec, i, subject)))) {
            g_autofree char *label =
                i == subject ? g_strdup("Load") : g_strconcat("Load of ", door->name, NULL);
            add(&(Listing){spec, door, listing->group, listing->controls}, (Range){label, "×", 0.1, 4, 0.05},
                (AutoscalerSetting){"app.load_scale", door->app.model.load_scale / load_scale, NULL});
        }
    }
}

static Range target_range(const WorkloadSpec *workload, double target)
{
    const AttachedHpa *hpa = workload_hpa(workload);
    if (hpa && hpa->owner == workload->range.by && hpa->spec.metric_count > 0 &&
        hpa->spec.metrics[0].target_type == HPA_TARGET_UTILIZATION) {
        return (Range){"Target", "%", 10, 150, 1};
    }
    const double step = fmax(pow(10, floor(log10(target)) - 1), target >= 1 ? 1 : 0.01);
    return (Range){"Target", NULL, step, 4 * target, step};
}

static void add_scaling(const Listing *listing)
{
    const Spec *spec = listing->spec;
    const WorkloadSpec *workload = listing->workload;
    const AutoscalerSetting target = autoscaler_setting(spec, workload, SETTING_TARGET);
    const double pods_most = fmax(10, 3.0 * MIN(workload->range.max, 1000));
    add(listing, target_range(workload, target.value), target);
    add(listing,
        (Range){"Minimum", "pods", workload_scales_to_zero(workload) ? 0 : 1, round(pods_most / 3), 1},
        autoscaler_setting(spec, workload, SETTING_MIN_REPLICAS));
    add(listing, (Range){"Maximum", "pods", 1, pods_most, 1},
        autoscaler_setting(spec, workload, SETTING_MAX_REPLICAS));
    if (autoscaler_exposes_hpa(workload)) {
        const HpaBehaviorSettings behavior = hpa_behavior_settings(spec, &workload_hpa(workload)->spec);
        add(listing, (Range){"Tolerance up", NULL, 0, 0.5, 0.01}, behavior.tolerance_up);
        add(listing, (Range){"Tolerance down", NULL, 0, 0.5, 0.01}, behavior.tolerance_down);
        add(listing, (Range){"Window up", "s", 0, 600, 15}, behavior.window_up);
    }
    add(listing, (Range){"Window down", "s", 0, 1800, 15},
        autoscaler_setting(spec, workload, SETTING_SCALE_DOWN_WINDOW));
    add(listing, (Range){"Idle time before zero", "s", 30, 3600, 30},
        autoscaler_setting(spec, workload, SETTING_IDLE_TIME));
    if (!workload_is_autoscaled(workload)) {
        add(listing, (Range){"Replicas", "pods", 1, fmax(10, 4.0 * workload->replicas), 1},
            (AutoscalerSetting){"deployment.replicas", workload->replicas, NULL});
    }
}

/* A slider keeps the request at or under the limit. */
static void add_resource(const Listing *listing, ResourceKind kind)
{
    const Container *main = pod_template_main(&listing->workload->written);
    const bool cpu = kind == RESOURCE_CPU;
    const double unit = cpu ? 1 : MEBIBYTE, step = cpu ? 50 : 32;
    const double request =
        main->requests.of[kind] == RESOURCE_UNSET ? NAN : (double)main->requests.of[kind] / unit;
    const double limit = main->limits.of[kind] == RESOURCE_UNSET ? NAN : (double)main->limits.of[kind] / unit;
    const double most = fmax(40 * step, 4 * fmax(request, limit));
    add(listing,
        (Range){cpu ? "CPU request" : "Memory request", NULL, fmin(step, request), fmin(most, limit), step},
        (AutoscalerSetting){cpu ? "requests.cpu" : "requests.memory", request, cpu ? "m" : "Mi"});
    add(listing, (Range){cpu ? "CPU limit" : "Memory limit", NULL, request > 0 ? request : step, most, step},
        (AutoscalerSetting){cpu ? "limits.cpu" : "limits.memory", limit, cpu ? "m" : "Mi"});
}

static void add_probe(const Listing *listing)
{
    const PodTemplate *pod = &listing->workload->written;
    const Probe *probe = &pod_template_main(pod)->readiness;
    /* A Job's pod is at another path, and Knative has a probe where none is written. */
    if (!probe->present || listing->workload->scaled_job || listing->workload->knative) {
        return;
    }
    size_t index = 0;
    for (size_t i = 0; i < pod->main; i++) {
        index += pod->containers[i].role == CONTAINER_REGULAR && !pod->containers[i].injected;
    }
    g_autofree char *front =
        g_strdup_printf("deployment.template.spec.containers[%zu].readinessProbe.", index);
    g_autofree char *delay = g_strconcat(front, "initialDelaySeconds", NULL);
    g_autofree char *period = g_strconcat(front, "periodSeconds", NULL);
    add(listing, (Range){"Readiness delay", "s", 0, 120, 1},
        (AutoscalerSetting){delay, time_to_s(probe->initial_delay_ms), NULL});
    add(listing, (Range){"Readiness period", "s", 1, 60, 1},
        (AutoscalerSetting){period, time_to_s(probe->period_ms), NULL});
}

static void add_pod(const Listing *listing)
{
    add_resource(listing, RESOURCE_CPU);
    add_resource(listing, RESOURCE_MEMORY);
    add_probe(listing);
}

static void add_app(const Listing *listing)
{
    const AppSpec *app = &listing->workload->app;
    const Dist *cpu = &app->model.cpu_per_request;
    if (cpu->kind == DIST_EXPONENTIAL) { /* a bare number would replace any other distribution */
        add(listing, (Range){"CPU a request", NULL, 0.5, fmax(50, 4000 * cpu->mean_s), 0.5},
            (AutoscalerSetting){"app.cpu_per_request", 1000 * cpu->mean_s, "ms"});
    }
    add_seconds(listing, (Range){"Start-up", NULL, 0, 300, 1}, "app.startup", app->startup_ms);
    add_seconds(listing, (Range){"Image pull", NULL, 0, 120, 1}, "app.image_pull", app->image_pull_ms);
}

static void add_cluster(const Listing *listing)
{
    const ControlSpec *control = &listing->spec->control;
    const AttachedHpa *hpa = workload_hpa(listing->workload);
    bool reads_metrics_server = false;
    for (size_t i = 0; hpa && i < hpa->spec.metric_count; i++) {
        reads_metrics_server |= hpa_metric_is_resource(&hpa->spec.metrics[i]);
    }
    add_seconds(listing, (Range){"metrics-server scrape", NULL, 10, 120, 5},
                reads_metrics_server ? "control.scrape_period" : NULL, control->scrape_period_ms);
    add_seconds(listing, (Range){"HPA sync", NULL, 5, 60, 5}, hpa ? "control.sync_period" : NULL,
                control->hpa.sync_period_ms);
    const ClusterSpec *cluster = &listing->spec->cluster;
    for (size_t i = 0; i < cluster->pool_count && !cluster->pools[i].requirements; i++) {
        const NodePool *pool = &cluster->pools[i];
        const double nodes_most = fmax(10, 3.0 * MIN(pool->max, 100));
        const struct {
            const char *key, *what;
            Range range;
            AutoscalerSetting setting;
        } rows[] = {{"min", "minimum", {NULL, "nodes", 0, round(nodes_most / 3), 1}, {NULL, pool->min, NULL}},
                    {"max", "maximum", {NULL, "nodes", 1, nodes_most, 1}, {NULL, pool->max, NULL}},
                    {"boot", "boot", {NULL, NULL, 0, 600, 5}, {NULL, time_to_s(pool->boot_ms), "s"}}};
        for (size_t k = 0; k < G_N_ELEMENTS(rows); k++) {
            g_autofree char *label = g_strdup_printf("Pool %s: %s", pool->name, rows[k].what);
            g_autofree char *path = g_strdup_printf("cluster.pools[%zu].%s", i, rows[k].key);
            Range range = rows[k].range;
            range.label = label;
            add(listing, range, (AutoscalerSetting){path, rows[k].setting.value, rows[k].setting.unit});
        }
    }
}

static GArray *list_controls(const Spec *spec, const ControlsOf *of)
{
    GArray *controls = g_array_new(FALSE, FALSE, sizeof(Control));
    g_array_set_clear_func(controls, control_clear);
    const WorkloadSpec *workload = &spec->workloads[of->workload];
    add_loads(&(Listing){spec, workload, "Traffic", controls}, of->load_scale);
    add_scaling(&(Listing){spec, workload, "Scaling", controls});
    add_pod(&(Listing){spec, workload, "Pods", controls});
    add_app(&(Listing){spec, workload, "App", controls});
    add_cluster(&(Listing){spec, workload, "Cluster", controls});
    return controls;
}

/* The same control before the page's settings, if there was one. */
static const Control *as_written(const Control *control, const GArray *written)
{
    for (guint i = 0; i < written->len; i++) {
        const Control *before = &g_array_index(written, Control, i);
        if (g_str_equal(before->path, control->path) && g_str_equal(before->suffix, control->suffix)) {
            return before;
        }
    }
    return NULL;
}

json_t *controls_describe(const ControlsOf *of)
{
    g_autoptr(GArray) written = list_controls(of->written, of);
    g_autoptr(GArray) used = list_controls(of->used, of);
    json_t *list = json_array();
    for (guint i = 0; i < used->len; i++) {
        const Control *control = &g_array_index(used, Control, i);
        const Control *before = as_written(control, written);
        const Range range = (before ? before : control)->range; /* so that it does not move under a drag */
        json_array_append_new(
            list, json_pack("{ss so so ss ss so so so so so}", "group", control->group, "label",
                            json_text(control->label), "path", json_text(control->path), "suffix",
                            control->suffix, "unit", range.unit ? range.unit : control->suffix, "min",
                            json_number_or_null(range.least), "max", json_number_or_null(range.most), "step",
                            json_number_or_null(range.step), "value", json_number_or_null(control->value),
                            "written", json_number_or_null(before ? before->value : NAN)));
    }
    return list;
}
