#include "sim/output/run/run_panels.h"

#include "sim/output/common/tier_panels.h"
#include "sim/spec/services.h"

static void add_load_panel(PlotColumn *column, RunView source)
{
    Panel *panel = plot_add_panel(
        column, g_strdup(source.workload->is_queue ? "Jobs a second" : "Requests a second"), SCALE_NUMBER);
    panels_add(panel, source, FIELD(rps), "load", BLUE, STROKE_AREA);
    panels_add(panel, source, FIELD(capacity_rps), "capacity", GREY, STROKE_LINE);
    if (source.workload->failed > 0) {
        panels_add(panel, source, FIELD(failed_rps), "failed", RED, STROKE_AREA);
    }
    /* A capacity far above the load would flatten it. */
    double most_rps = 0;
    for (guint row = 0; row < source.workload->timeline->len; row++) {
        const Snapshot *sample = &g_array_index(source.workload->timeline, Snapshot, row);
        most_rps = fmax(most_rps, fmax(sample->rps, sample->failed_rps));
    }
    panel->ceiling = 2 * most_rps;
}

static void add_replicas_panel(PlotColumn *column, RunView source)
{
    Panel *panel = plot_add_panel(column, g_strdup("Replicas"), SCALE_COUNT);
    panels_add(panel, source, FIELD(ready), "ready", BLUE, STROKE_AREA);
    panels_add(panel, source, FIELD(replicas), "wanted", ORANGE, STROKE_LINE);
    if (source.result->spec->cluster.present) {
        panels_add(panel, source, FIELD(pending), "without a node", GREY, STROKE_DASHED);
    }
}

static void add_metric_panel(PlotColumn *column, RunView source)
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

static void add_latency_panel(PlotColumn *column, RunView source)
{
    Panel *panel = plot_add_panel(column, g_strdup("Latency, p95"), SCALE_SECONDS);
    panels_add(panel, source, FIELD(p95_s), NULL, BLUE, STROKE_THIN);
    panel->limit = panels_p95_limit_s(source);
}

static void add_connections_panels(PlotColumn *column, RunView source)
{
    const Result *result = source.result;
    for (size_t service = result->workload_count; service < service_count(result->spec); service++) {
        if (service_model(result->spec, service)->max_connections == 0 ||
            !service_reaches(result->spec, (size_t)(source.workload - result->workloads), service)) {
            continue;
        }
        const char *name = service_name(result->spec, service);
        Panel *panel = tier_panels_add(column, name, "connections", SCALE_COUNT);
        tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(connections),
                                   (Series){.label = "open", .colour = BLUE, .stroke = STROKE_AREA});
        tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(connections_wanted),
                                   (Series){.label = "wanted", .colour = ORANGE, .stroke = STROKE_LINE});
        tier_panels_add_dependency(panel, result, name, DEPENDENCY_FIELD(max_connections),
                                   (Series){.label = "limit", .colour = GREY, .stroke = STROKE_LINE});
    }
}

/* A panel has its own function, or else is one column of the timeline. */
typedef struct {
    void (*add)(PlotColumn *column, RunView source);
    const char *title;
    size_t field;
    const char *colour;
    Scale scale;
    Stroke stroke;
} PanelRow;

static const PanelRow PANELS[PANEL_KINDS] = {
    [PANEL_LOAD] = {.add = add_load_panel},
    [PANEL_BACKLOG] = {NULL, "Backlog", FIELD(backlog), BLUE, SCALE_NUMBER, STROKE_AREA},
    [PANEL_REPLICAS] = {.add = add_replicas_panel},
    [PANEL_METRIC] = {.add = add_metric_panel},
    [PANEL_CPU] = {NULL, "CPU use, of the request", FIELD(utilization), BLUE, SCALE_SHARE, STROKE_THIN},
    [PANEL_THROTTLED] = {NULL, "Periods of 100ms that were throttled", FIELD(throttled_share), RED,
                         SCALE_SHARE, STROKE_AREA},
    [PANEL_REQUEST] = {NULL, "CPU request of a pod, in cores", FIELD(cpu_request_cores), PURPLE, SCALE_NUMBER,
                       STROKE_AREA},
    [PANEL_MEMORY] = {NULL, "Memory of all pods", FIELD(memory_bytes), GREEN, SCALE_BYTES, STROKE_AREA},
    [PANEL_LATENCY] = {.add = add_latency_panel},
    [PANEL_FAILED] = {NULL, "Failures a second", FIELD(failed_rps), RED, SCALE_NUMBER, STROKE_AREA},
    [PANEL_NODES] = {NULL, "Nodes ready", FIELD(nodes), GREY, SCALE_COUNT, STROKE_AREA},
    [PANEL_CONNECTIONS] = {.add = add_connections_panels},
};

PanelSet run_panels_usual(RunView source)
{
    const Spec *spec = source.result->spec;
    const bool has_vpa = spec->workloads[source.workload - source.result->workloads].vpa != NULL;
    return 1U << PANEL_LOAD | 1U << PANEL_REPLICAS | 1U << PANEL_METRIC | 1U << PANEL_LATENCY |
           (source.workload->is_queue ? 1U << PANEL_BACKLOG : 0) | (has_vpa ? 1U << PANEL_REQUEST : 0) |
           (spec->cluster.present ? 1U << PANEL_NODES : 0);
}

void run_panels_add(PlotColumn *column, RunView source, PanelSet panels)
{
    for (PanelKind kind = 0; kind < PANEL_KINDS; kind++) {
        const PanelRow *row = &PANELS[kind];
        if (!(panels & 1U << kind)) {
            continue;
        }
        if (row->add) {
            row->add(column, source);
        } else {
            panels_add(plot_add_panel(column, g_strdup(row->title), row->scale), source, row->field, NULL,
                       row->colour, row->stroke);
        }
    }
}
