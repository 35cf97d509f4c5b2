#include "sim/output/common/tier_panels.h"

#include "sim/output/common/verdict.h"
#include "sim/output/formats/plain_text.h"
#include "sim/spec/services.h"

enum {
    WORKLOADS_MOST = 12,
    DEPENDENCIES_MOST = 4,
    NAME_LETTERS = 17, /* so that a title has room for its measure */
};

bool tier_panels_wanted(const Result *result)
{
    return spec_has_calls(result->spec) && result->workload_count > 1 && !result->spec->picked;
}

static int busier_first(const void *first, const void *second)
{
    const double a = fmax((*(const DependencyResult *const *)first)->utilization, 0);
    const double b = fmax((*(const DependencyResult *const *)second)->utilization, 0);
    return (b > a) - (b < a);
}

static void choose_dependencies(const Result *result, bool *chosen)
{
    const Spec *spec = result->spec;
    const WorkloadSpec *picked = spec->picked ? spec_workload_named(spec, spec->picked) : NULL;
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (size_t i = 0; i < result->dependency_count; i++) {
        if (!picked || service_reaches(spec, (size_t)(picked - spec->workloads), spec->workload_count + i)) {
            g_ptr_array_add(ranked, &result->dependencies[i]);
        }
    }
    g_ptr_array_sort(ranked, busier_first);
    for (guint i = 0; i < MIN(ranked->len, DEPENDENCIES_MOST); i++) {
        const DependencyResult *dependency = ranked->pdata[i];
        chosen[spec->workload_count + (size_t)(dependency - result->dependencies)] = true;
    }
}

static void choose_workloads(const Result *result, bool *chosen)
{
    g_autoptr(GPtrArray) ranked = verdict_rank_workloads(result);
    chosen[verdict_worst_front_door(result) - result->workloads] = true;
    size_t count = 1;
    for (guint i = 0; i < ranked->len && count < WORKLOADS_MOST; i++) {
        const size_t index = (size_t)((const WorkloadResult *)ranked->pdata[i] - result->workloads);
        if (!chosen[index] && workload_has_traffic(&result->spec->workloads[index])) {
            chosen[index] = true;
            count++;
        }
    }
}

GArray *tier_panels_services(const Result *result)
{
    const Spec *spec = result->spec;
    GArray *services = g_array_new(FALSE, FALSE, sizeof(size_t));
    if (!spec_has_calls(spec)) {
        return services;
    }
    g_autofree bool *chosen = g_new0(bool, service_count(spec));
    choose_dependencies(result, chosen);
    if (tier_panels_wanted(result)) {
        choose_workloads(result, chosen);
    }
    for (size_t i = 0; i < service_count(spec); i++) {
        if (chosen[spec->call_order[i]]) {
            g_array_append_vals(services, &spec->call_order[i], 1);
        }
    }
    return services;
}

void tier_panels_add_grid(Plot *plot, const Result *result, const GArray *services)
{
    for (GridColumn column = 0; column < GRID_COLUMNS; column++) {
        plot_add_column(plot, NULL, 0, result->duration_s);
    }
    if (services->len < service_count(result->spec)) {
        g_autofree char *before = plot->subtitle;
        plot->subtitle = g_strdup_printf("%s %u of %zu services are shown.", g_strchomp(before),
                                         services->len, service_count(result->spec));
    }
}

Panel *tier_panels_add(PlotColumn *column, const char *name, const char *measure, Scale scale)
{
    g_autofree char *shown = plain_text_within(name, NAME_LETTERS);
    return plot_add_panel(column, g_strconcat(shown, ": ", measure, NULL), scale);
}

void tier_panels_add_dependency(Panel *panel, const Result *result, const char *name, size_t field,
                                Series look)
{
    for (size_t i = 0; i < result->dependency_count; i++) {
        if (g_str_equal(result->dependencies[i].name, name)) {
            plot_add_series(panel, (Series){look.label, look.colour, look.stroke, result,
                                            result->dependency_timelines->pdata[i], field});
        }
    }
}
