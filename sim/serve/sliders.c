#include "sim/serve/sliders.h"

#include <math.h>

#include "sim/input/settings/settings.h"
#include "sim/spec/autoscalers/hpa.h"
#include "sim/spec/services.h"

typedef enum {
    SLIDER_LOAD,
    SLIDER_TARGET,
    SLIDER_TOLERANCE_UP,
    SLIDER_TOLERANCE_DOWN,
    SLIDER_WINDOW_UP,
    SLIDER_WINDOW_DOWN,
    SLIDER_SCRAPE,
    SLIDER_STARTUP,
    SLIDER_COUNT,
} SliderId;

typedef struct {
    const char *name, *label, *unit; /* as they are shown */
    double least, most, step;
} Slider;

static const Slider SLIDERS[SLIDER_COUNT] = {
    [SLIDER_LOAD] = {"load", "Load", "×", 0.1, 4, 0.05},
    [SLIDER_TARGET] = {"target", "Target", "%", 10, 150, 1},
    [SLIDER_TOLERANCE_UP] = {"tolerance_up", "Tolerance up", "", 0, 0.5, 0.01},
    [SLIDER_TOLERANCE_DOWN] = {"tolerance_down", "Tolerance down", "", 0, 0.5, 0.01},
    [SLIDER_WINDOW_UP] = {"window_up", "Window up", " s", 0, 600, 15},
    [SLIDER_WINDOW_DOWN] = {"window_down", "Window down", " s", 0, 1800, 15},
    [SLIDER_SCRAPE] = {"scrape", "metrics-server scrape", " s", 10, 120, 5},
    [SLIDER_STARTUP] = {"startup", "Start-up", " s", 0, 300, 1},
};

/* By slider; without a path where it has nothing to change. */
typedef struct {
    AutoscalerSetting of[SLIDER_COUNT];
} SliderSettings;

/* Whether the load slider of `subject` acts on `workload`. A callee's load is that of its front doors. */
static bool brings_load(const Spec *spec, const WorkloadSpec *workload, const WorkloadSpec *subject)
{
    if (!workload_is_internal(subject)) {
        return workload == subject;
    }
    return !workload_is_internal(workload) && workload_has_traffic(workload) &&
           service_reaches(spec, (size_t)(workload - spec->workloads), (size_t)(subject - spec->workloads));
}

/* The slider shows the greatest of their scales, and keeps them in proportion. */
static AutoscalerSetting load_setting(const Spec *spec, const WorkloadSpec *subject)
{
    AutoscalerSetting setting = {0};
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (brings_load(spec, &spec->workloads[i], subject)) {
            setting.path = "app.load_scale";
            setting.value = fmax(setting.value, spec->workloads[i].app.model.load_scale);
        }
    }
    return setting;
}

static SliderSettings settings_of(const Spec *spec, const WorkloadSpec *workload)
{
    SliderSettings settings = {{
        [SLIDER_LOAD] = load_setting(spec, workload),
        [SLIDER_TARGET] = autoscaler_setting(spec, workload, SETTING_TARGET),
        [SLIDER_WINDOW_DOWN] = autoscaler_setting(spec, workload, SETTING_SCALE_DOWN_WINDOW),
        [SLIDER_SCRAPE] = {"control.scrape_period", time_to_s(spec->control.scrape_period_ms), NULL},
        [SLIDER_STARTUP] = {"app.startup", time_to_s(workload->app.startup_ms), NULL},
    }};
    if (autoscaler_exposes_hpa(workload)) {
        const HpaBehaviorSettings behavior = hpa_behavior_settings(spec, &workload_hpa(workload)->spec);
        settings.of[SLIDER_TOLERANCE_UP] = behavior.tolerance_up;
        settings.of[SLIDER_TOLERANCE_DOWN] = behavior.tolerance_down;
        settings.of[SLIDER_WINDOW_UP] = behavior.window_up;
    }
    return settings;
}

static bool reads_metrics_server(const WorkloadSpec *workload)
{
    const AttachedHpa *hpa = workload_hpa(workload);
    bool any = false;
    for (size_t i = 0; hpa && i < hpa->spec.metric_count; i++) {
        any |= hpa_metric_is_resource(&hpa->spec.metrics[i]);
    }
    return any;
}

static bool targets_utilization(const WorkloadSpec *workload)
{
    const AttachedHpa *hpa = workload_hpa(workload);
    return hpa && hpa->owner == workload->range.by &&
           hpa->spec.metrics[0].target_type == HPA_TARGET_UTILIZATION;
}

/* A target in the metric's own units has no natural range, so it gets one around the written value. */
static void centre_on(Slider *slider, AutoscalerSetting target)
{
    slider->unit = target.unit ? target.unit : "";
    slider->step = fmax(pow(10, floor(log10(target.value)) - 1), target.value >= 1 ? 1 : 0.01);
    slider->least = slider->step;
    slider->most = 4 * target.value;
}

json_t *sliders_describe(const Spec *spec, size_t workload)
{
    const WorkloadSpec *subject = &spec->workloads[workload];
    const SliderSettings settings = settings_of(spec, subject);
    json_t *list = json_array();
    for (SliderId id = 0; id < SLIDER_COUNT; id++) {
        Slider slider = SLIDERS[id];
        const AutoscalerSetting setting = settings.of[id];
        if (!setting.path || (id == SLIDER_SCRAPE && !reads_metrics_server(subject))) {
            continue;
        }
        if (id == SLIDER_TARGET && !targets_utilization(subject)) {
            centre_on(&slider, setting);
        }
        json_array_append_new(list, json_pack("{ss ss ss ss sf sf sf sf}", "name", slider.name, "label",
                                              slider.label, "path", setting.path, "unit", slider.unit, "min",
                                              setting.value < slider.least ? 0 : slider.least, "max",
                                              fmax(slider.most, setting.value), "step", slider.step, "value",
                                              setting.value));
    }
    return list;
}

static Origin slider_origin(void)
{
    return (Origin){g_intern_static_string("slider"), 0};
}

static Value *with_unit(Origin origin, double number, const char *unit)
{
    g_autofree char *text = unit ? g_strdup_printf("%.15g%s", number, unit) : NULL;
    return text ? value_new_string(origin, text) : value_new_number(origin, number);
}

static void put_change(Value *changes, const Spec *spec, const WorkloadSpec *workload,
                       AutoscalerSetting setting, double number)
{
    g_autofree char *path = spec->workload_count > 1 ? settings_for_workload(setting.path, workload->name)
                                                     : g_strdup(setting.path);
    value_put(changes, path, with_unit(slider_origin(), number, setting.unit));
}

static void put_load(Value *changes, const Spec *spec, const WorkloadSpec *subject, AutoscalerSetting setting,
                     double number)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (brings_load(spec, workload, subject)) {
            const double share = setting.value > 0 ? workload->app.model.load_scale / setting.value : 1;
            put_change(changes, spec, workload, setting, number * share);
        }
    }
}

Value *sliders_read(json_t *moved, const Spec *spec, size_t workload, GError **error)
{
    const WorkloadSpec *subject = &spec->workloads[workload];
    const SliderSettings settings = settings_of(spec, subject);
    g_autoptr(Value) changes = value_new_map(slider_origin());
    size_t known = 0;
    for (SliderId id = 0; id < SLIDER_COUNT; id++) {
        const json_t *number = json_object_get(moved, SLIDERS[id].name);
        const AutoscalerSetting setting = settings.of[id];
        if (!json_is_number(number) || !setting.path) {
            continue;
        }
        known++;
        if (id == SLIDER_LOAD) {
            put_load(changes, spec, subject, setting, json_number_value(number));
        } else {
            put_change(changes, spec, subject, setting, json_number_value(number));
        }
    }
    if (moved && (!json_is_object(moved) || json_object_size(moved) != known)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "sliders: expected only names of sliders, with numbers");
        return NULL;
    }
    return g_steal_pointer(&changes);
}
