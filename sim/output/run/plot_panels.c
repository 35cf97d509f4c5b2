#include "sim/output/run/plot_panels.h"

#include <string.h>

#include "sim/output/run/compare_screen.h"
#include "sim/output/run/verdict.h"

#define FIELD(name) offsetof(Snapshot, name)

enum {
    COLUMNS_MOST = 2,
    CLOSE_UP_AFTER_S = 2 * 3600, /* in a longer run, a lag of a minute is a few pixels */
    CLOSE_UP_MARGIN_S = 600,
};

/* Okabe and Ito's colours, which readers with any colour vision can tell apart. */
#define BLUE "#0072b2"
#define ORANGE "#e69f00"
#define GREEN "#009e73"
#define RED "#d55e00"
#define PURPLE "#cc79a7"
#define SKY "#56b4e9"
#define GREY "#52606d"

typedef struct {
    const Result *result;
    const WorkloadResult *workload;
} Source;

static void add(Panel *panel, Source source, size_t field, const char *label, const char *colour,
                Stroke stroke)
{
    plot_add_series(panel, (Series){label, colour, stroke, source.result, source.workload, field});
}

static size_t index_of(Source source)
{
    return (size_t)(source.workload - source.result->workloads);
}

static void add_band(Panel *panel, const Spec *spec, size_t workload, double from_s, double to_s)
{
    const HpaSpec *hpa = &spec->workloads[workload].hpas[0].spec;
    const HpaMetric *metric = &hpa->metrics[0];
    const double target =
        (double)metric->target / (metric->target_type == HPA_TARGET_UTILIZATION ? 100 : 1000);
    const Band band = {from_s, to_s, fmax(0, target * (1 - hpa_tolerance_down(hpa, &spec->control.hpa))),
                       target, target * (1 + hpa_tolerance_up(hpa, &spec->control.hpa))};
    g_array_append_val(panel->bands, band);
}

/* A timed `set` may move the target or the tolerance. */
static void add_bands(Panel *panel, Source source)
{
    const Spec *spec = source.result->spec;
    const Spec *version = spec;
    double from_s = 0;
    for (size_t i = 0; i < spec->event_count; i++) {
        if (spec->events[i].kind == TIMED_SET) {
            add_band(panel, version, index_of(source), from_s, time_to_s(spec->events[i].at_ms));
            version = spec->events[i].version;
            from_s = time_to_s(spec->events[i].at_ms);
        }
    }
    add_band(panel, version, index_of(source), from_s, source.result->duration_s);
}

static void add_metric_panel(PlotColumn *column, Source source)
{
    const WorkloadSpec *workload = &source.result->spec->workloads[index_of(source)];
    const HpaSpec *hpa = workload->hpa_count > 0 ? &workload->hpas[0].spec : NULL;
    if (!hpa || hpa->metric_count == 0 || hpa->metrics[0].target_type == HPA_TARGET_UNUSABLE) {
        Panel *panel = plot_add_panel(column, g_strdup("CPU utilization"), SCALE_SHARE);
        add(panel, source, FIELD(utilization), NULL, BLUE, STROKE_THIN);
        return;
    }
    const HpaMetric *metric = &hpa->metrics[0];
    const bool of_resource =
        metric->source == HPA_SOURCE_RESOURCE || metric->source == HPA_SOURCE_CONTAINER_RESOURCE;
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
    add(panel, source, FIELD(hpa_true), "true", BLUE, STROKE_THIN);
    add(panel, source, FIELD(hpa_sees), "HPA sees", ORANGE, STROKE_LINE);
    add_bands(panel, source);
}

/* Only a limit that this workload's own latency is held to. */
static double p95_limit_s(Source source)
{
    double limit_s = NAN;
    for (size_t i = 0; i < source.result->expectations->len; i++) {
        const Expectation *item = &g_array_index(source.result->expectations, Expectation, i);
        const bool own = item->workload ? strcmp(item->workload, source.workload->name) == 0
                                        : source.result->workload_count == 1;
        if (own && item->kind == EXPECT_P95 && item->limit > 0) {
            limit_s = fmin(limit_s, item->limit);
        }
    }
    return limit_s;
}

static void add_run_panels(PlotColumn *column, Source source)
{
    const bool has_nodes = source.result->spec->cluster.present;
    Panel *panel = plot_add_panel(
        column, g_strdup(source.workload->is_queue ? "Jobs a second" : "Requests a second"), SCALE_NUMBER);
    add(panel, source, FIELD(rps), "load", BLUE, STROKE_AREA);
    add(panel, source, FIELD(capacity_rps), "capacity", GREY, STROKE_LINE);
    if (any_requests(source.workload->failed)) {
        add(panel, source, FIELD(failed_rps), "failed", RED, STROKE_AREA);
    }
    if (source.workload->is_queue) {
        panel = plot_add_panel(column, g_strdup("Backlog"), SCALE_NUMBER);
        add(panel, source, FIELD(backlog), NULL, BLUE, STROKE_AREA);
    }
    panel = plot_add_panel(column, g_strdup("Replicas"), SCALE_COUNT);
    add(panel, source, FIELD(ready), "ready", BLUE, STROKE_AREA);
    add(panel, source, FIELD(replicas), "wanted", ORANGE, STROKE_LINE);
    if (has_nodes) {
        add(panel, source, FIELD(pending), "without a node", GREY, STROKE_DASHED);
    }
    add_metric_panel(column, source);
    panel = plot_add_panel(column, g_strdup("Latency, p95"), SCALE_SECONDS);
    add(panel, source, FIELD(p95_s), NULL, BLUE, STROKE_THIN);
    panel->limit = p95_limit_s(source);
    if (has_nodes) {
        panel = plot_add_panel(column, g_strdup("Nodes ready"), SCALE_COUNT);
        add(panel, source, FIELD(nodes), NULL, GREY, STROKE_AREA);
    }
}

/* A column for each of the workloads that fared worst; for a single one in a long run, the whole run and a
 * close-up. Returns the workload of each column. */
static GPtrArray *add_columns(Plot *plot, const Result *result)
{
    GPtrArray *shown = verdict_rank_workloads(result);
    while (shown->len > COLUMNS_MOST ||
           (shown->len > 1 && !any_requests(((WorkloadResult *)shown->pdata[shown->len - 1])->requests))) {
        g_ptr_array_remove_index(shown, shown->len - 1);
    }
    for (size_t i = 0; i < shown->len; i++) {
        const WorkloadResult *workload = shown->pdata[i];
        plot_add_column(plot, result->workload_count > 1 ? g_strdup(workload->name) : NULL, 0,
                        result->duration_s);
    }
    WorkloadResult *first = shown->pdata[0];
    if (shown->len == 1 && first->has_worst && result->duration_s > CLOSE_UP_AFTER_S) {
        PlotColumn *whole = plot->columns->pdata[0];
        whole->title = whole->title ? whole->title : g_strdup("The whole run");
        const double margin_s = fmax(CLOSE_UP_MARGIN_S, 20 * result->sample_s);
        plot_add_column(plot, g_strdup("Around the worst five minutes"),
                        fmax(0, first->worst.start_s - margin_s),
                        fmin(result->duration_s, first->worst.end_s + margin_s));
        g_ptr_array_add(shown, first);
    }
    return shown;
}

static char *subtitle(const Result *result, const char *remark)
{
    g_autofree char *setting = verdict_setting(result);
    return g_strdup_printf(
        "%s, seed %" G_GUINT64_FORMAT ". %s%s", setting, result->seed,
        result->workload_count > COLUMNS_MOST && !result->spec->picked ? "These fared worst. " : "", remark);
}

Plot *plot_of_result(const Result *result)
{
    g_auto(Verdict) verdict = verdict_of_result(result);
    g_autofree char *worst = verdict_worst_stretch(result);
    Plot *plot = plot_new(g_strconcat(verdict.word, ": ", verdict.sentence, NULL),
                          subtitle(result, worst ? "The worst five minutes are shaded." : ""));
    g_autoptr(GPtrArray) shown = add_columns(plot, result);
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
            add(panel, source, field, NULL, look.colour, look.stroke);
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
            add(load, (Source){result, workload}, FIELD(rps), NULL, look.colour, look.stroke);
        }
        any_failed = any_failed || (workload && any_requests(workload->failed));
        any_nodes = any_nodes || result->spec->cluster.present;
    }
    if (queue) {
        overlay(plot_add_panel(column, g_strdup("Backlog"), SCALE_NUMBER), comparison, name, FIELD(backlog));
    }
    overlay(plot_add_panel(column, g_strdup("Ready replicas"), SCALE_COUNT), comparison, name, FIELD(ready));
    Panel *latency = plot_add_panel(column, g_strdup("Latency, p95"), SCALE_SECONDS);
    overlay(latency, comparison, name, FIELD(p95_s));
    latency->limit = p95_limit_s(baseline);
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
    Plot *plot = plot_new(compare_headline(comparison), subtitle(baseline, ""));
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Series look = candidate_look(comparison, i);
        g_array_append_val(plot->key, look);
    }
    g_autoptr(GPtrArray) shown = add_columns(plot, baseline);
    for (size_t i = 0; i < shown->len; i++) {
        add_comparison_panels(plot->columns->pdata[i], comparison, (Source){baseline, shown->pdata[i]});
    }
    return plot;
}
