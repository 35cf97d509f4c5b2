#include "sim/serve/sliders.h"

#include <math.h>

#include "sim/input/settings/settings.h"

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
    const char *name, *label, *path, *unit;
    double least, most, step;
} Slider;

static const Slider SLIDERS[SLIDER_COUNT] = {
    [SLIDER_LOAD] = {"load", "Load", "app.load_scale", "×", 0.1, 4, 0.05},
    [SLIDER_TARGET] = {"target", "Target", "hpa.target", "%", 10, 150, 1},
    [SLIDER_TOLERANCE_UP] = {"tolerance_up", "Tolerance up", "hpa.behavior.scaleUp.tolerance", "", 0, 0.5,
                             0.01},
    [SLIDER_TOLERANCE_DOWN] = {"tolerance_down", "Tolerance down", "hpa.behavior.scaleDown.tolerance", "", 0,
                               0.5, 0.01},
    [SLIDER_WINDOW_UP] = {"window_up", "Window up", "hpa.behavior.scaleUp.stabilizationWindowSeconds", " s",
                          0, 600, 15},
    [SLIDER_WINDOW_DOWN] = {"window_down", "Window down", "hpa.behavior.scaleDown.stabilizationWindowSeconds",
                            " s", 0, 1800, 15},
    [SLIDER_SCRAPE] = {"scrape", "metrics-server scrape", "control.scrape_period", " s", 10, 120, 5},
    [SLIDER_STARTUP] = {"startup", "Start-up", "app.startup", " s", 0, 300, 1},
};

/* NAN where a slider has nothing to change. */
static void read_positions(const Spec *spec, const WorkloadSpec *workload, double positions[SLIDER_COUNT])
{
    for (SliderId id = 0; id < SLIDER_COUNT; id++) {
        positions[id] = NAN;
    }
    positions[SLIDER_LOAD] = workload->app.model.load_scale;
    positions[SLIDER_STARTUP] = time_to_s(workload->app.startup_ms);
    if (workload->hpa_count == 0) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(workload)->spec;
    const HpaFlags *flags = &spec->control.hpa;
    for (size_t i = 0; i < hpa->metric_count; i++) {
        if (hpa_metric_is_resource(&hpa->metrics[i])) {
            positions[SLIDER_SCRAPE] = time_to_s(spec->control.scrape_period_ms);
        }
    }
    if (workload_hpa(workload)->owner != &HPA_AUTOSCALER &&
        workload_hpa(workload)->owner != &KEDA_AUTOSCALER) {
        return; /* no manifest holds this HPA's fields */
    }
    if (hpa->metric_count > 0 && hpa->metrics[0].target_type != HPA_TARGET_UNUSABLE) {
        const bool percent = hpa->metrics[0].target_type == HPA_TARGET_UTILIZATION;
        positions[SLIDER_TARGET] = (double)hpa->metrics[0].target / (percent ? 1 : 1000);
    }
    positions[SLIDER_TOLERANCE_UP] = hpa_tolerance_up(hpa, flags);
    positions[SLIDER_TOLERANCE_DOWN] = hpa_tolerance_down(hpa, flags);
    positions[SLIDER_WINDOW_UP] = time_to_s(hpa_window_up_ms(hpa));
    positions[SLIDER_WINDOW_DOWN] = time_to_s(hpa_window_down_ms(hpa, flags));
}

/* A target in the metric's own units has no natural range, so it gets one around the written value. */
static void centre_on(Slider *slider, double target)
{
    slider->unit = "";
    slider->step = fmax(pow(10, floor(log10(target)) - 1), target >= 1 ? 1 : 0.001);
    slider->least = slider->step;
    slider->most = 4 * target;
}

json_t *sliders_describe(const Spec *spec, size_t workload)
{
    const WorkloadSpec *subject = &spec->workloads[workload];
    double positions[SLIDER_COUNT];
    read_positions(spec, subject, positions);
    json_t *list = json_array();
    for (SliderId id = 0; id < SLIDER_COUNT; id++) {
        Slider slider = SLIDERS[id];
        const double at = positions[id];
        if (isnan(at)) {
            continue;
        }
        if (id == SLIDER_TARGET &&
            workload_hpa(subject)->spec.metrics[0].target_type != HPA_TARGET_UTILIZATION) {
            centre_on(&slider, at);
        }
        json_array_append_new(list, json_pack("{ss ss ss ss sf sf sf sf}", "name", slider.name, "label",
                                              slider.label, "path", slider.path, "unit", slider.unit, "min",
                                              at < slider.least ? 0 : slider.least, "max",
                                              fmax(slider.most, at), "step", slider.step, "value", at));
    }
    return list;
}

Value *sliders_read(json_t *moved, const Spec *spec, size_t workload, GError **error)
{
    const Origin origin = {g_intern_static_string("slider"), 0};
    g_autoptr(Value) settings = value_new_map(origin);
    for (SliderId id = 0; id < SLIDER_COUNT; id++) {
        const json_t *number = json_object_get(moved, SLIDERS[id].name);
        if (json_is_number(number)) {
            g_autofree char *path =
                spec->workload_count > 1
                    ? settings_for_workload(SLIDERS[id].path, spec->workloads[workload].name)
                    : g_strdup(SLIDERS[id].path);
            value_put(settings, path, value_new_number(origin, json_number_value(number)));
        }
    }
    if (moved && (!json_is_object(moved) || json_object_size(moved) != value_count(settings))) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "sliders: expected only names of sliders, with numbers");
        return NULL;
    }
    return g_steal_pointer(&settings);
}
