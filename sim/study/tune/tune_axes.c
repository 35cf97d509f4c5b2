#include "sim/study/tune/tune_axes.h"

#include <string.h>

#include "sim/input/document/yaml_text.h"
#include "sim/spec/autoscalers/hpa.h"
#include "sim/spec/gaps.h"
#include "sim/spec/tuning_ranges.h"
#include "sim/study/tune/tune_excerpt.h"
#include "sim/study/tune/tune_resources.h"

#define MEBIBYTE 0x1p20
#define MEMORY_GRAIN_MIB 16
/* A memory request up to this many times its floor is left alone, and a limit that must rise gets as much. */
#define MEMORY_ROOM 1.25
#define LEAST_CPU_MILLI 10
#define MOST_CPU_MILLI 4000 /* where there is no request to start from */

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

static Value *in_unit(double number, const char *unit)
{
    if (!unit) {
        return value_new_number(origin(), number);
    }
    g_autofree char *text = g_strdup_printf("%.15g%s", number, unit);
    return value_new_string(origin(), text);
}

static const Value *values_of(const TuningRange *range)
{
    if (range->choices) {
        GError *error = NULL;
        const Value *choices = yaml_text_option(range->choices, origin().file, &error);
        g_assert_no_error(error);
        return choices;
    }
    Value *values = value_new_list(origin());
    for (guint i = 0; i < range->steps->len; i++) {
        value_append(values, in_unit(g_array_index(range->steps, double, i), range->unit));
    }
    return values;
}

/* `path` is without the workload. */
static Axis *add_axis(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload, const char *path,
                      const Value *values, int today)
{
    const bool several = spec->workload_count > 1 || spec->picked;
    Axis *axis = g_new(Axis, 1);
    *axis =
        (Axis){several ? g_strconcat(workload->name, ":", path, NULL) : g_strdup(path), values, today, NULL};
    g_ptr_array_add(axes, axis);
    return axis;
}

static Value *cpu_value(double milli)
{
    return fmod(milli, 1000) == 0 ? in_unit(milli / 1000, "") : in_unit(milli, "m");
}

/* Round amounts from `least` to `most` millicores, with today's among them if there is one. */
static void add_cpu_axis(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload, const char *path,
                         int64_t today_milli, double least, double most)
{
    static const double RUNGS[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    const size_t count = G_N_ELEMENTS(RUNGS);
    Value *values = value_new_list(origin());
    int today = AXIS_KEEP;
    double milli = 0;
    for (size_t i = 0; milli <= most; i++) {
        const size_t decade = i / count;
        milli = RUNGS[i % count] * pow(10, (double)decade);
        if (today_milli > 0 && today == AXIS_KEEP && milli >= (double)today_milli) {
            today = (int)value_count(values);
            value_append(values, cpu_value((double)today_milli));
        }
        if (milli >= least && milli <= most && milli != (double)today_milli) {
            value_append(values, cpu_value(milli));
        }
    }
    add_axis(axes, spec, workload, path, values, today);
}

static void add_cpu_request(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload, double reach,
                            int64_t floor_milli)
{
    const Container *container = pod_template_main(&workload->pod);
    const int64_t today = container->requests.of[RESOURCE_CPU], limit = container->limits.of[RESOURCE_CPU];
    const double most = today > 0 ? (double)today * reach / 2 : fmax(MOST_CPU_MILLI, 2 * (double)floor_milli);
    add_cpu_axis(axes, spec, workload, "requests.cpu", today,
                 fmax((double)today / reach, (double)floor_milli),
                 fmax(limit > 0 ? fmin(most, (double)limit) : most, fmax((double)today, LEAST_CPU_MILLI)));
}

static void add_memory_axis(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload, const char *path,
                            double bytes)
{
    Value *values = value_new_list(origin());
    value_append(values, in_unit(ceil(bytes / MEBIBYTE / MEMORY_GRAIN_MIB) * MEMORY_GRAIN_MIB, "Mi"));
    add_axis(axes, spec, workload, path, values, AXIS_KEEP);
}

/* More memory than the floor buys nothing, so there is one value to try. */
static void add_memory(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload, double floor_bytes)
{
    const Container *container = pod_template_main(&workload->pod);
    const double grain = MEMORY_GRAIN_MIB * MEBIBYTE, least = ceil(floor_bytes / grain) * grain;
    const double request = (double)container->requests.of[RESOURCE_MEMORY];
    const double limit = (double)container->limits.of[RESOURCE_MEMORY];
    if (request < floor_bytes || request > least * MEMORY_ROOM) {
        add_memory_axis(axes, spec, workload, "requests.memory", least);
        if (limit > 0 && limit < least) {
            add_memory_axis(axes, spec, workload, "limits.memory", least * MEMORY_ROOM);
        }
    }
}

static bool scales_on_cpu_utilization(const WorkloadSpec *workload)
{
    const HpaSpec *hpa = workload_has_hpa(workload) ? &workload_hpa(workload)->spec : NULL;
    return hpa && hpa->metric_count > 0 && hpa_metric_is_resource(&hpa->metrics[0]) &&
           hpa->metrics[0].resource == RESOURCE_CPU && hpa->metrics[0].target_type == HPA_TARGET_UTILIZATION;
}

/* Where a VPA sets the requests, the manifest's do not last. A Guaranteed pod would lose its class. */
static void add_resources(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload,
                          const TunePlan *plan)
{
    const Container *container = pod_template_main(&workload->pod);
    const int64_t limit = container->limits.of[RESOURCE_CPU];
    if (workload->vpa || resources_are_guaranteed(&workload->pod) || !workload_has_traffic(workload)) {
        return;
    }
    if (plan->with_resources) {
        add_cpu_request(axes, spec, workload, 16, plan->cpu_floor_milli);
        if (limit > 0) {
            add_cpu_axis(axes, spec, workload, "limits.cpu", limit, (double)limit * 1.5, (double)limit * 2);
        }
    } else if (scales_on_cpu_utilization(workload) && container->requests.of[RESOURCE_CPU] > 0) {
        add_cpu_request(axes, spec, workload, 4, plan->cpu_floor_milli);
    }
}

static bool is_memory_target(const Spec *spec, const WorkloadSpec *workload, const char *path)
{
    const HpaSpec *hpa = workload_hpa(workload) ? &workload_hpa(workload)->spec : NULL;
    for (size_t m = 0; hpa && m < hpa->metric_count; m++) {
        g_autofree char *own = hpa_target_path(hpa, m);
        if (hpa_metric_is_memory(&hpa->metrics[m]) &&
            (g_str_equal(path, own) ||
             (m == 0 && g_strcmp0(path, autoscaler_setting(spec, workload, SETTING_TARGET).path) == 0))) {
            return true;
        }
    }
    return false;
}

static void add_workload(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload,
                         const TunePlan *plan)
{
    g_autoptr(GArray) ranges = tuning_ranges_of(spec, workload);
    add_resources(axes, spec, workload, plan);
    if (plan->with_resources && plan->memory_floor_bytes > 0 && !workload->vpa &&
        !resources_are_guaranteed(&workload->pod)) {
        add_memory(axes, spec, workload, (double)plan->memory_floor_bytes);
    }
    for (guint i = 0; i < ranges->len; i++) {
        const TuningRange *range = &g_array_index(ranges, TuningRange, i);
        /* A quick search has no trials to spare for policies, or for slowing a scale-up. */
        if (plan->quick && (range->choices || strstr(range->path, ".scaleUp."))) {
            continue;
        }
        /* It guards against running out of memory, of which a model knows too little. */
        if (is_memory_target(spec, workload, range->path)) {
            continue;
        }
        Axis *axis = add_axis(axes, spec, workload, range->path, values_of(range), range->today);
        if (range->target_of) {
            axis->meaning = g_strdup_printf("%s is the target for %s.", axis->path, range->target_of);
        }
    }
}

GPtrArray *axes_by_default(const Spec *spec, const TunePlan *plan)
{
    GPtrArray *axes = g_ptr_array_new_with_free_func(axis_free);
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (tune_covers(spec, &spec->workloads[i]) && gaps_allow_answer(spec, &spec->workloads[i])) {
            add_workload(axes, spec, &spec->workloads[i], plan);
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
    g_autoptr(GPtrArray) known = axes_by_default(spec, &(TunePlan){0});
    GPtrArray *axes = g_ptr_array_new_with_free_func(axis_free);
    for (size_t i = 0; i < count; i++) {
        Axis *axis = g_new(Axis, 1);
        *axis = (Axis){g_strdup(ranges[i].path), value_ref(ranges[i].values),
                       index_of_today(known, &ranges[i]), meaning_of(known, ranges[i].path)};
        g_ptr_array_add(axes, axis);
    }
    return axes;
}

/* Its path without the workload, if it may be that workload's; else NULL. */
static const char *path_for(const Axis *axis, const WorkloadSpec *workload)
{
    const char *colon = memchr(axis->path, ':', strcspn(axis->path, "["));
    if (!colon) {
        return axis->path;
    }
    g_autofree char *name = g_strndup(axis->path, (size_t)(colon - axis->path));
    return g_str_equal(name, "*") || g_str_equal(name, workload->name) ? colon + 1 : NULL;
}

bool axes_name_workload(const GPtrArray *axes, const WorkloadSpec *workload)
{
    for (guint i = 0; i < axes->len; i++) {
        if (path_for(axes->pdata[i], workload)) {
            return true;
        }
    }
    return false;
}

bool axes_move_request(const GPtrArray *axes, const WorkloadSpec *workload, ResourceKind kind)
{
    g_autofree char *path = g_strconcat("requests.", resource_name(kind), NULL);
    for (guint i = 0; i < axes->len; i++) {
        if (g_strcmp0(path_for(axes->pdata[i], workload), path) == 0) {
            return true;
        }
    }
    return false;
}

bool axes_find_target(const GPtrArray *axes, size_t request, size_t *target)
{
    static const char REQUEST[] = "requests.cpu";
    const char *path = ((const Axis *)axes->pdata[request])->path;
    if (!g_str_has_suffix(path, REQUEST)) {
        return false;
    }
    g_autofree char *wanted = g_strdup_printf("%.*shpa.target", (int)(strlen(path) - strlen(REQUEST)), path);
    for (*target = 0; *target < axes->len; ++*target) {
        if (g_str_equal(((const Axis *)axes->pdata[*target])->path, wanted)) {
            return true;
        }
    }
    return false;
}
