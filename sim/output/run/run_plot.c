#include "sim/output/common/panels.h"
#include "sim/output/common/verdict.h"
#include "sim/output/run/run_output.h"

static void add_metric_panel(PlotColumn *column, Source source)
{
    const HpaMetric *metric = panels_metric(source.result->spec, source);
    if (!metric) {
        Panel *panel = plot_add_panel(column, g_strdup("CPU utilization"), SCALE_SHARE);
        panels_add(panel, source, FIELD(utilization), NULL, BLUE, STROKE_THIN);
        return;
    }
    const bool of_resource = hpa_metric_is_resource(metric);
    const char *name = !of_resource                          ? metric->name
                       : metric->resource == RESOURCE_CPU    ? "CPU"
                       : metric->resource == RESOURCE_MEMORY ? "Memory"
                                                             : metric->name;
    const bool share = metric->target_type == HPA_TARGET_UTILIZATION;
    const char *measure = share ? " utilization" : metric->target_type == HPA_TARGET_VALUE ? "" : " per pod";
    const Scale scale = share                                                ? SCALE_SHARE
                        : of_resource && metric->resource == RESOURCE_MEMORY ? SCALE_BYTES
                                                                             : SCALE_NUMBER;
    Panel *panel = plot_add_panel(column, g_strconcat(name, measure, NULL), scale);
    panels_add(panel, source, FIELD(hpa_true), "true", BLUE, STROKE_THIN);
    panels_add(panel, source, FIELD(hpa_sees), "HPA sees", ORANGE, STROKE_LINE);
    panels_add_bands(panel->bands, source);
}

static void add_run_panels(PlotColumn *column, Source source)
{
    const bool has_nodes = source.result->spec->cluster.present;
    Panel *panel = plot_add_panel(
        column, g_strdup(source.workload->is_queue ? "Jobs a second" : "Requests a second"), SCALE_NUMBER);
    panels_add(panel, source, FIELD(rps), "load", BLUE, STROKE_AREA);
    panels_add(panel, source, FIELD(capacity_rps), "capacity", GREY, STROKE_LINE);
    if (source.workload->failed > 0) {
        panels_add(panel, source, FIELD(failed_rps), "failed", RED, STROKE_AREA);
    }
    if (source.workload->is_queue) {
        panel = plot_add_panel(column, g_strdup("Backlog"), SCALE_NUMBER);
        panels_add(panel, source, FIELD(backlog), NULL, BLUE, STROKE_AREA);
    }
    panel = plot_add_panel(column, g_strdup("Replicas"), SCALE_COUNT);
    panels_add(panel, source, FIELD(ready), "ready", BLUE, STROKE_AREA);
    panels_add(panel, source, FIELD(replicas), "wanted", ORANGE, STROKE_LINE);
    if (has_nodes) {
        panels_add(panel, source, FIELD(pending), "without a node", GREY, STROKE_DASHED);
    }
    add_metric_panel(column, source);
    panel = plot_add_panel(column, g_strdup("Latency, p95"), SCALE_SECONDS);
    panels_add(panel, source, FIELD(p95_s), NULL, BLUE, STROKE_THIN);
    panel->limit = panels_p95_limit_s(source);
    if (has_nodes) {
        panel = plot_add_panel(column, g_strdup("Nodes ready"), SCALE_COUNT);
        panels_add(panel, source, FIELD(nodes), NULL, GREY, STROKE_AREA);
    }
}

Plot *plot_of_result(const Result *result)
{
    g_auto(Verdict) verdict = verdict_of_result(result);
    g_autofree char *worst = verdict_worst_stretch(result);
    Plot *plot = plot_new(g_strconcat(verdict.word, ": ", verdict.sentence, NULL),
                          panels_subtitle(result, worst ? "The worst five minutes are shaded." : ""));
    g_autoptr(GPtrArray) shown = panels_add_columns(plot, result);
    for (size_t i = 0; i < shown->len; i++) {
        PlotColumn *column = plot->columns->pdata[i];
        const WorkloadResult *workload = shown->pdata[i];
        if (workload->has_worst) {
            column->shade_from_s = workload->worst.start_s;
            column->shade_to_s = workload->worst.end_s;
        }
        add_run_panels(column, (Source){result, workload});
    }
    return plot;
}
