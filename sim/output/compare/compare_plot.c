#include <string.h>

#include "sim/output/common/tier_panels.h"
#include "sim/output/common/verdict.h"
#include "sim/output/compare/compare_output.h"
#include "sim/spec/services.h"

static Series candidate_look(const Comparison *comparison, size_t index)
{
    static const char *const COLOURS[] = {BLUE, ORANGE, GREEN, PURPLE, RED, SKY};
    const bool dashed = index > comparison->policy_count || index > G_N_ELEMENTS(COLOURS);
    return (Series){.label = comparison_at(comparison, index)->name,
                    .colour = index == 0 ? GREY : COLOURS[(index - 1) % G_N_ELEMENTS(COLOURS)],
                    .stroke = index == 0 ? STROKE_AREA
                              : dashed   ? STROKE_DASHED
                                         : STROKE_LINE};
}

/* A policy may have removed the workload. */
static const WorkloadResult *find_workload(const Result *result, const char *name)
{
    for (size_t i = 0; i < result->workload_count; i++) {
        if (strcmp(result->workloads[i].name, name) == 0) {
            return &result->workloads[i];
        }
    }
    return NULL;
}

static void overlay(Panel *panel, const Comparison *comparison, const char *workload, size_t field)
{
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Result *result = comparison_at(comparison, i)->example;
        const RunView source = {result, find_workload(result, workload)};
        const Series look = candidate_look(comparison, i);
        if (source.workload) {
            panels_add(panel, source, field, NULL, look.colour, look.stroke);
        }
    }
}

static bool same_load(const WorkloadResult *a, const WorkloadResult *b)
{
    return fabs(a->requests - b->requests) <= 1e-6 * a->requests;
}

static void add_comparison_panels(PlotColumn *column, const Comparison *comparison, RunView baseline)
{
    const char *name = baseline.workload->name;
    bool any_failed = false;
    bool any_nodes = false;
    const bool queue = baseline.workload->is_queue;
    Panel *load = plot_add_panel(column, g_strdup(queue ? "Load, jobs a second" : "Load, requests a second"),
                                 SCALE_NUMBER);
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Result *result = comparison_at(comparison, i)->example;
        const WorkloadResult *workload = find_workload(result, name);
        const Series look = candidate_look(comparison, i);
        if (workload && (i == 0 || !same_load(baseline.workload, workload))) {
            panels_add(load, (RunView){result, workload}, FIELD(rps), NULL, look.colour, look.stroke);
        }
        any_failed = any_failed || (workload && workload->failed > 0);
        any_nodes = any_nodes || result->spec->cluster.present;
    }
    if (queue) {
        overlay(plot_add_panel(column, g_strdup("Backlog"), SCALE_NUMBER), comparison, name, FIELD(backlog));
    }
    overlay(plot_add_panel(column, g_strdup("Ready replicas"), SCALE_COUNT), comparison, name, FIELD(ready));
    Panel *latency = plot_add_panel(column, g_strdup("Latency, p95"), SCALE_SECONDS);
    overlay(latency, comparison, name, FIELD(p95_s));
    latency->limit = panels_p95_limit_s(baseline);
    if (any_failed) {
        overlay(plot_add_panel(column, g_strdup(queue ? "Failed jobs a second" : "Failed requests a second"),
                               SCALE_NUMBER),
                comparison, name, FIELD(failed_rps));
    }
    if (any_nodes) {
        overlay(plot_add_panel(column, g_strdup("Nodes ready"), SCALE_COUNT), comparison, name, FIELD(nodes));
    }
}

static void add_workload_row(PlotColumn *const *grid, const Comparison *comparison, RunView baseline)
{
    const char *name = baseline.workload->name;
    overlay(tier_panels_add(grid[GRID_LOAD], name,
                            baseline.workload->is_queue ? "jobs a second" : "requests a second",
                            SCALE_NUMBER),
            comparison, name, FIELD(rps));
    overlay(tier_panels_add(grid[GRID_SIZE], name, "ready replicas", SCALE_COUNT), comparison, name,
            FIELD(ready));
    Panel *latency = tier_panels_add(grid[GRID_LATENCY], name, "p95", SCALE_SECONDS);
    overlay(latency, comparison, name, FIELD(p95_s));
    latency->limit = panels_p95_limit_s(baseline);
}

static void add_dependency_row(PlotColumn *const *grid, const Comparison *comparison, const char *name)
{
    static const struct {
        const char *measure;
        Scale scale;
        size_t field;
    } PANELS[GRID_COLUMNS] = {
        [GRID_LOAD] = {"served at once", SCALE_NUMBER, DEPENDENCY_FIELD(busy)},
        [GRID_SIZE] = {"connections", SCALE_COUNT, DEPENDENCY_FIELD(connections)},
        [GRID_LATENCY] = {"mean latency", SCALE_SECONDS, DEPENDENCY_FIELD(latency_mean_s)},
    };
    for (GridColumn column = 0; column < GRID_COLUMNS; column++) {
        Panel *panel = tier_panels_add(grid[column], name, PANELS[column].measure, PANELS[column].scale);
        for (size_t i = 0; i < comparison->candidates->len; i++) {
            Series look = candidate_look(comparison, i);
            look.label = NULL;
            tier_panels_add_dependency(panel, comparison_at(comparison, i)->example, name,
                                       PANELS[column].field, look);
        }
    }
}

static void add_grid(Plot *plot, const Comparison *comparison, const GArray *services)
{
    const Result *baseline = comparison_at(comparison, 0)->example;
    tier_panels_add_grid(plot, baseline, services);
    PlotColumn *const *grid = (PlotColumn *const *)plot->columns->pdata;
    /* First, as a p95 is of the requests that were served, and so can flatter a policy that loses many. */
    const char *front_door = verdict_worst_front_door(baseline)->name;
    const bool has_nodes = baseline->spec->cluster.present;
    overlay(tier_panels_add(grid[GRID_LOAD], front_door, "failed a second", SCALE_NUMBER), comparison,
            front_door, FIELD(failed_rps));
    overlay(has_nodes ? plot_add_panel(grid[GRID_SIZE], g_strdup("Nodes ready"), SCALE_COUNT)
                      : tier_panels_add(grid[GRID_SIZE], front_door, "CPU use, of the request", SCALE_SHARE),
            comparison, front_door, has_nodes ? FIELD(nodes) : FIELD(utilization));
    overlay(tier_panels_add(grid[GRID_LATENCY], front_door, "requests waiting", SCALE_NUMBER), comparison,
            front_door, FIELD(backlog));
    for (guint i = 0; i < services->len; i++) {
        const size_t service = g_array_index(services, size_t, i);
        if (service < baseline->workload_count) {
            add_workload_row(grid, comparison, (RunView){baseline, &baseline->workloads[service]});
        } else {
            add_dependency_row(grid, comparison, service_name(baseline->spec, service));
        }
    }
}

Plot *plot_of_comparison(const Comparison *comparison, char *title)
{
    const Result *baseline = comparison_at(comparison, 0)->example;
    Plot *plot = plot_new(title, panels_subtitle(baseline, ""));
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Series look = candidate_look(comparison, i);
        g_array_append_val(plot->key, look);
    }
    g_autoptr(GArray) services = tier_panels_services(baseline);
    if (tier_panels_wanted(baseline)) {
        add_grid(plot, comparison, services);
        return plot;
    }
    g_autoptr(GPtrArray) shown = panels_add_columns(plot, baseline);
    for (size_t i = 0; i < shown->len; i++) {
        PlotColumn *column = plot->columns->pdata[i];
        add_comparison_panels(column, comparison, (RunView){baseline, shown->pdata[i]});
        for (guint j = 0; j < services->len; j++) {
            add_dependency_row((PlotColumn *const[]){column, column, column}, comparison,
                               service_name(baseline->spec, g_array_index(services, size_t, j)));
        }
    }
    return plot;
}
