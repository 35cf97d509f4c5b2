#include "sim/study/tune/tune_axes.h"

#include <string.h>

#include "sim/input/document/yaml_text.h"

#define MEBIBYTE 1048576.0
/* The numbers that follow, as an array and its length. */
#define STEPS(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)

typedef struct {
    GPtrArray *axes;
    const Spec *spec;
    const WorkloadSpec *workload;
} Builder;

static Origin origin(void)
{
    return (Origin){g_intern_static_string("tune"), 0};
}

static void axis_free(void *data)
{
    Axis *axis = data;
    g_free(axis->path);
    g_free(axis->meaning);
    value_unref(axis->values);
    g_free(axis);
}

static void add_axis(const Builder *builder, const char *path, const Value *values, int today)
{
    Axis *axis = g_new(Axis, 1);
    const bool several = builder->spec->workload_count > 1 || builder->spec->picked;
    *axis = (Axis){several ? g_strconcat(builder->workload->name, ":", path, NULL) : g_strdup(path), values,
                   today, NULL};
    g_ptr_array_add(builder->axes, axis);
}

static Value *in_unit(double number, const char *unit)
{
    if (!unit) {
        return value_new_number(origin(), number);
    }
    g_autofree char *text = g_strdup_printf("%.15g%s", number, unit);
    return value_new_string(origin(), text);
}

/* `steps` rise. Today's value takes its place among them. */
static void add_steps(const Builder *builder, const char *path, const char *unit, double today,
                      const double *steps, size_t count)
{
    Value *values = value_new_list(origin());
    size_t next = 0;
    for (; next < count && steps[next] < today - 1e-9; next++) {
        value_append(values, in_unit(steps[next], unit));
    }
    const int index = (int)next;
    const bool listed = next < count && steps[next] <= today + 1e-9;
    value_append(values, in_unit(listed ? steps[next++] : today, unit));
    for (; next < count; next++) {
        value_append(values, in_unit(steps[next], unit));
    }
    add_axis(builder, path, values, index);
}

/* The round whole numbers from `least` to `most`. */
static void add_ladder(const Builder *builder, const char *path, const char *unit, double today, double least,
                       double most)
{
    static const double RUNGS[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8};
    g_autoptr(GArray) steps = g_array_new(FALSE, TRUE, sizeof(double));
    g_array_set_size(steps, least <= 0 ? 1 : 0);
    for (int power = 0; pow(10, power) <= most; power++) {
        for (size_t i = 0; i < G_N_ELEMENTS(RUNGS); i++) {
            const double step = round(RUNGS[i] * pow(10, power + 1)) / 10;
            if (step >= least && step <= most && step == floor(step)) {
                g_array_append_val(steps, step);
            }
        }
    }
    add_steps(builder, path, unit, today, (const double *)(void *)steps->data, steps->len);
}

static void add_around(const Builder *builder, const char *path, const char *unit, double today)
{
    add_ladder(builder, path, unit, today, today / 4, today * 4);
}

/* A second pod is there for failures that the scenario may not play, so it is never taken away. */
static void add_minimum(const Builder *builder, const char *path, int32_t today, int32_t most)
{
    add_ladder(builder, path, NULL, today, MIN(today, 2), MIN(most, MAX(today * 4, 50)));
}

static void add_target_steps(const Builder *builder, const char *path, const HpaMetric *metric)
{
    const double target = (double)metric->target;
    const bool resource = hpa_metric_is_resource(metric);
    if (metric->target_type == HPA_TARGET_UTILIZATION && target > 100) {
        add_around(builder, path, NULL, target);
    } else if (metric->target_type == HPA_TARGET_UTILIZATION) {
        add_steps(builder, path, NULL, target,
                  STEPS(20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90));
    } else if (resource && metric->resource == RESOURCE_MEMORY) {
        add_around(builder, path, "Mi", target / 1000 / MEBIBYTE);
    } else if (resource || metric->target % 1000 != 0) {
        add_around(builder, path, "m", target);
    } else if (metric->target_type != HPA_TARGET_UNUSABLE) {
        add_around(builder, path, NULL, target / 1000);
    }
}

static char *target_path(const HpaMetric *metric, size_t index)
{
    const char *stat = metric->target_type == HPA_TARGET_UTILIZATION ? "averageUtilization"
                       : metric->target_type == HPA_TARGET_VALUE     ? "value"
                                                                     : "averageValue";
    return index == 0 ? g_strdup("hpa.target")
                      : g_strdup_printf("hpa.metrics[%zu].%s.target.%s", index,
                                        HPA_SOURCE_KEYS[metric->source], stat);
}

static void add_target(const Builder *builder, const HpaSpec *hpa, size_t index)
{
    const HpaMetric *metric = &hpa->metrics[index];
    g_autofree char *path = target_path(metric, index);
    const guint before = builder->axes->len;
    add_target_steps(builder, path, metric);
    if (hpa->metric_count > 1 && builder->axes->len > before) {
        Axis *axis = builder->axes->pdata[before];
        axis->meaning =
            g_strdup_printf("%s is the target for %s%s%s.", axis->path, metric->name,
                            metric->container ? " in " : "", metric->container ? metric->container : "");
    }
}

/* The null in the middle of `choices` stands for today's. */
static void add_policies(const Builder *builder, const char *path, const char *choices)
{
    GError *error = NULL;
    add_axis(builder, path, yaml_text_option(choices, origin().file, &error), 1);
    g_assert_no_error(error);
}

static void add_behavior(const Builder *builder, const HpaSpec *hpa)
{
    const HpaFlags *flags = &builder->spec->control.hpa;
    if (builder->spec->kubernetes.configurable_tolerance) {
        add_steps(builder, "hpa.behavior.scaleUp.tolerance", NULL, hpa_tolerance_up(hpa, flags),
                  STEPS(0, 0.02, 0.05, 0.1, 0.2));
        add_steps(builder, "hpa.behavior.scaleDown.tolerance", NULL, hpa_tolerance_down(hpa, flags),
                  STEPS(0.02, 0.05, 0.1, 0.2));
    }
    add_steps(builder, "hpa.behavior.scaleDown.stabilizationWindowSeconds", NULL,
              time_to_s(hpa_window_down_ms(hpa, flags)), STEPS(30, 60, 120, 180, 300, 600, 900));
    add_steps(builder, "hpa.behavior.scaleUp.stabilizationWindowSeconds", NULL,
              time_to_s(hpa_window_up_ms(hpa)), STEPS(0, 30, 60, 120));
    add_policies(
        builder, "hpa.behavior.scaleUp.policies",
        "[[{type: Percent, value: 50, periodSeconds: 60}, {type: Pods, value: 2, periodSeconds: 60}],"
        " null,"
        " [{type: Percent, value: 400, periodSeconds: 15}, {type: Pods, value: 10, periodSeconds: 15}]]");
    add_policies(builder, "hpa.behavior.scaleDown.policies",
                 "[[{type: Percent, value: 10, periodSeconds: 60}], null,"
                 " [{type: Percent, value: 50, periodSeconds: 15}]]");
}

static void add_hpa(const Builder *builder, const HpaSpec *hpa)
{
    for (size_t i = 0; i < hpa->metric_count; i++) {
        add_target(builder, hpa, i);
    }
    add_minimum(builder, "hpa.minReplicas", hpa->min_replicas, hpa->max_replicas);
    add_behavior(builder, hpa);
}

static void add_keda(const Builder *builder, const KedaSpec *keda)
{
    const HpaSpec *hpa = &builder->workload->hpas[keda->hpa_index].spec;
    const bool generated = builder->workload->add_on.generates;
    if (keda->trigger_count > 0 && keda->triggers[0].kind != KEDA_TRIGGER_CRON) {
        add_target(builder, hpa, 0);
    }
    add_minimum(builder, generated ? "http.replicas.min" : "keda.minReplicaCount", keda->rules.min_replicas,
                keda->rules.max_replicas);
    if (workload_scales_to_zero(builder->workload)) {
        add_steps(builder, generated ? "http.scaledownPeriod" : "keda.cooldownPeriod", NULL,
                  time_to_s(keda->rules.cooldown_ms), STEPS(30, 60, 120, 300, 600, 900, 1800, 3600));
    }
    if (workload_scales_to_zero(builder->workload) && !generated) {
        add_steps(builder, "keda.pollingInterval", NULL, time_to_s(keda->rules.polling_ms),
                  STEPS(5, 10, 15, 30, 60));
    }
    if (!generated) {
        add_behavior(builder, hpa);
    }
}

static void add_activation(const Builder *builder, const WakeSpec *wake)
{
    add_steps(builder, "app.wake.idle", "s", time_to_s(wake->idle_ms),
              STEPS(300, 600, 900, 1200, 1800, 2700, 3600, 7200));
    add_around(builder, "app.wake.target_concurrency", NULL, wake->target_concurrency);
}

static void add_knative(const Builder *builder, const KnativeSpec *knative)
{
    add_around(builder, "knative.target", NULL, knative->capacity);
    add_steps(builder, "knative.target-utilization-percentage", NULL, knative->utilization * 100,
              STEPS(50, 60, 70, 80, 90, 100));
    add_minimum(builder, "knative.min-scale", knative->min, knative->max > 0 ? knative->max : INT32_MAX);
    add_steps(builder, "knative.window", "s", time_to_s(knative->window_ms), STEPS(20, 30, 60, 120, 300));
    add_steps(builder, "knative.scale-down-delay", "s", time_to_s(knative->scale_down_delay_ms),
              STEPS(0, 30, 60, 120, 300, 600, 900));
    add_steps(builder, "knative.panic-threshold-percentage", NULL, knative->panic_threshold * 100,
              STEPS(120, 150, 200, 300));
}

static void add_workload(const Builder *builder)
{
    const WorkloadSpec *workload = builder->workload;
    if (workload->knative && workload->knative->autoscaler) {
        add_knative(builder, workload->knative->autoscaler);
    } else if (workload->knative) {
        add_minimum(builder, "knative.min-scale", workload->range.min, workload->range.max);
    } else if (workload->range.by == SCALER_KEDA && !workload->keda->paused) {
        add_keda(builder, workload->keda);
    } else if (workload->range.by == SCALER_WAKE) {
        add_activation(builder, &workload->wake);
    } else if (workload->range.by == SCALER_HPA) {
        add_hpa(builder, &workload->hpas[0].spec);
    }
}

GPtrArray *axes_by_default(const Spec *spec)
{
    GPtrArray *axes = g_ptr_array_new_with_free_func(axis_free);
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (!spec->picked || g_str_equal(spec->picked, spec->workloads[i].name)) {
            add_workload(&(Builder){axes, spec, &spec->workloads[i]});
        }
    }
    return axes;
}

static int index_of_today(const GPtrArray *known, const TuneRange *range)
{
    for (size_t i = 0; i < known->len; i++) {
        const Axis *axis = known->pdata[i];
        const Value *today = value_at(axis->values, (size_t)axis->today);
        const bool unknown = value_kind(today) == VALUE_NULL;
        for (size_t v = 0; !unknown && g_str_equal(axis->path, range->path) && v < value_count(range->values);
             v++) {
            if (value_equal(value_at(range->values, v), today)) {
                return (int)v;
            }
        }
    }
    return AXIS_KEEP;
}

static char *meaning_of(const GPtrArray *known, const char *path)
{
    for (size_t i = 0; i < known->len; i++) {
        const Axis *axis = known->pdata[i];
        if (g_str_equal(axis->path, path)) {
            return g_strdup(axis->meaning);
        }
    }
    return NULL;
}

GPtrArray *axes_of_ranges(const Spec *spec, const TuneRange *ranges, size_t count)
{
    g_autoptr(GPtrArray) known = axes_by_default(spec);
    GPtrArray *axes = g_ptr_array_new_with_free_func(axis_free);
    for (size_t i = 0; i < count; i++) {
        Axis *axis = g_new(Axis, 1);
        *axis = (Axis){g_strdup(ranges[i].path), value_ref(ranges[i].values),
                       index_of_today(known, &ranges[i]), meaning_of(known, ranges[i].path)};
        g_ptr_array_add(axes, axis);
    }
    return axes;
}
