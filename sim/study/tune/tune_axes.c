#include "sim/study/tune/tune_axes.h"

#include <string.h>

#include "sim/input/document/yaml_text.h"
#include "sim/spec/gaps.h"
#include "sim/spec/tuning_ranges.h"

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

static void add_workload(GPtrArray *axes, const Spec *spec, const WorkloadSpec *workload)
{
    g_autoptr(GArray) ranges = tuning_ranges_of(spec, workload);
    const bool several = spec->workload_count > 1 || spec->picked;
    for (guint i = 0; i < ranges->len; i++) {
        const TuningRange *range = &g_array_index(ranges, TuningRange, i);
        Axis *axis = g_new(Axis, 1);
        char *path = several ? g_strconcat(workload->name, ":", range->path, NULL) : g_strdup(range->path);
        *axis = (Axis){path, values_of(range), range->today,
                       range->target_of ? g_strdup_printf("%s is the target for %s.", path, range->target_of)
                                        : NULL};
        g_ptr_array_add(axes, axis);
    }
}

GPtrArray *axes_by_default(const Spec *spec)
{
    GPtrArray *axes = g_ptr_array_new_with_free_func(axis_free);
    for (size_t i = 0; i < spec->workload_count; i++) {
        if ((!spec->picked || g_str_equal(spec->picked, spec->workloads[i].name)) &&
            gaps_allow_answer(spec, &spec->workloads[i])) {
            add_workload(axes, spec, &spec->workloads[i]);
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
