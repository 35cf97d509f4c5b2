#include <string.h>

#include "sim/output/common/panels.h"
#include "sim/output/common/verdict.h"
#include "sim/output/compare/compare_output.h"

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
        const Source source = {result, find_workload(result, workload)};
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

static void add_comparison_panels(PlotColumn *column, const Comparison *comparison, Source baseline)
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
            panels_add(load, (Source){result, workload}, FIELD(rps), NULL, look.colour, look.stroke);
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

Plot *plot_of_comparison(const Comparison *comparison)
{
    const Result *baseline = comparison_at(comparison, 0)->example;
    Plot *plot = plot_new(compare_headline(comparison), panels_subtitle(baseline, ""));
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Series look = candidate_look(comparison, i);
        g_array_append_val(plot->key, look);
    }
    g_autoptr(GPtrArray) shown = panels_add_columns(plot, baseline);
    for (size_t i = 0; i < shown->len; i++) {
        add_comparison_panels(plot->columns->pdata[i], comparison, (Source){baseline, shown->pdata[i]});
    }
    return plot;
}
