#include "sim/output/common/tier_panels.h"
#include "sim/output/common/verdict.h"
#include "sim/output/run/run_output.h"
#include "sim/output/run/run_panels.h"
#include "sim/spec/services.h"

/* A grid has one key for all its panels, which are too narrow for their own. */
static const Series ACTUAL = {.label = "load, ready or in use", .colour = BLUE, .stroke = STROKE_AREA};
static const Series WANTED = {.label = "wanted", .colour = ORANGE, .stroke = STROKE_LINE};
static const Series LIMIT = {.label = "capacity or limit", .colour = GREY, .stroke = STROKE_LINE};
static const Series FAILED = {.label = "failed", .colour = RED, .stroke = STROKE_AREA};

static Series labelled(Series look, const char *label, bool own_key)
{
    look.label = own_key ? label : NULL;
    return look;
}

static void add_workload_row(PlotColumn *const *grid, RunView source)
{
    const char *name = source.workload->name;
    Panel *panel =
        tier_panels_add(grid[GRID_LOAD], name,
                        source.workload->is_queue ? "jobs a second" : "requests a second", SCALE_NUMBER);
    panels_add(panel, source, FIELD(rps), NULL, ACTUAL.colour, ACTUAL.stroke);
    panels_add(panel, source, FIELD(capacity_rps), NULL, LIMIT.colour, LIMIT.stroke);
    if (source.workload->failed > 0) {
        panels_add(panel, source, FIELD(failed_rps), NULL, FAILED.colour, FAILED.stroke);
    }
    panel = tier_panels_add(grid[GRID_SIZE], name, "replicas", SCALE_COUNT);
    panels_add(panel, source, FIELD(ready), NULL, ACTUAL.colour, ACTUAL.stroke);
    panels_add(panel, source, FIELD(replicas), NULL, WANTED.colour, WANTED.stroke);
    panel = tier_panels_add(grid[GRID_LATENCY], name, "p95", SCALE_SECONDS);
    panels_add(panel, source, FIELD(p95_s), NULL, BLUE, STROKE_THIN);
    panel->limit = panels_p95_limit_s(source);
}

/* Two rows of a grid; or, where `grid` has one column thrice, four panels with their own keys. */
static void add_dependency_panels(PlotColumn *const *grid, const Result *result, const char *name)
{
    const bool stacked = grid[GRID_LOAD] == grid[GRID_SIZE];
    const Series thin = {.colour = BLUE, .stroke = STROKE_THIN};
    Panel *panel = tier_panels_add(grid[GRID_LOAD], name, "requests a second", SCALE_NUMBER);
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(rps), labelled(ACTUAL, "load", stacked));
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(failed_rps),
                               labelled(FAILED, "failed", stacked));
    panel = tier_panels_add(grid[GRID_SIZE], name, "served at once", SCALE_NUMBER);
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(busy),
                               labelled(ACTUAL, "busy", stacked));
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(concurrency),
                               labelled(LIMIT, "concurrency", stacked));
    panel = tier_panels_add(grid[GRID_LATENCY], name, "mean latency", SCALE_SECONDS);
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(latency_mean_s), thin);
    panel = tier_panels_add(grid[GRID_SIZE], name, "connections", SCALE_COUNT);
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(connections),
                               labelled(ACTUAL, "open", stacked));
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(connections_wanted),
                               labelled(WANTED, "wanted", stacked));
    tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(max_connections),
                               labelled(LIMIT, "limit", stacked));
    if (!stacked) {
        panel = tier_panels_add(grid[GRID_LOAD], name, "requests waiting", SCALE_COUNT);
        tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(waiting), thin);
        panel = tier_panels_add(grid[GRID_LATENCY], name, "utilization", SCALE_SHARE);
        tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(utilization), thin);
    }
}

static void shade_worst(PlotColumn *column, const WorkloadResult *workload)
{
    if (workload->has_worst) {
        column->shade_from_s = workload->worst.start_s;
        column->shade_to_s = workload->worst.end_s;
    }
}

static void add_grid(Plot *plot, const Result *result, const GArray *services)
{
    const Series key[] = {ACTUAL, WANTED, LIMIT, FAILED};
    g_array_append_vals(plot->key, key, G_N_ELEMENTS(key));
    tier_panels_add_grid(plot, result, services);
    PlotColumn *const *grid = (PlotColumn *const *)plot->columns->pdata;
    const WorkloadResult *front_door = verdict_worst_front_door(result);
    for (GridColumn column = 0; column < GRID_COLUMNS; column++) {
        shade_worst(grid[column], front_door);
    }
    for (guint i = 0; i < services->len; i++) {
        const size_t service = g_array_index(services, size_t, i);
        if (service < result->workload_count) {
            add_workload_row(grid, (RunView){result, &result->workloads[service]});
        } else {
            add_dependency_panels(grid, result, service_name(result->spec, service));
        }
    }
    if (result->spec->cluster.present) {
        panels_add(plot_add_panel(grid[GRID_SIZE], g_strdup("Nodes ready"), SCALE_COUNT),
                   (RunView){result, front_door}, FIELD(nodes), NULL, ACTUAL.colour, ACTUAL.stroke);
    }
}

Plot *plot_of_result(const Result *result)
{
    g_auto(Verdict) verdict = verdict_of_result(result);
    g_autofree char *worst = verdict_worst_stretch(result);
    Plot *plot = plot_new(g_strconcat(verdict.word, ": ", verdict.sentence, NULL),
                          panels_subtitle(result, worst ? "The worst five minutes are shaded." : ""));
    g_autoptr(GArray) services = tier_panels_services(result);
    if (tier_panels_wanted(result)) {
        add_grid(plot, result, services);
        return plot;
    }
    g_autoptr(GPtrArray) shown = panels_add_columns(plot, result);
    for (size_t i = 0; i < shown->len; i++) {
        PlotColumn *column = plot->columns->pdata[i];
        const WorkloadResult *workload = shown->pdata[i];
        shade_worst(column, workload);
        const RunView source = {result, workload};
        run_panels_add(column, source, run_panels_usual(source));
        for (guint j = 0; j < services->len; j++) {
            add_dependency_panels((PlotColumn *const[]){column, column, column}, result,
                                  service_name(result->spec, g_array_index(services, size_t, j)));
        }
    }
    return plot;
}
