#include "sim/output/common/panels.h"

#include "sim/output/common/verdict.h"
#include "sim/spec/services.h"

enum {
    COLUMNS_MOST = 2,
    CLOSE_UP_AFTER_S = 2 * 3600, /* in a longer run, a lag of a minute is a few pixels */
    CLOSE_UP_MARGIN_S = 600,
};

void panels_add(Panel *panel, RunView source, size_t field, const char *label, const char *colour,
                Stroke stroke)
{
    plot_add_series(panel, (Series){label, colour, stroke, source.result, source.workload->timeline, field});
}

static const WorkloadSpec *workload_in(const Spec *version, RunView source)
{
    return &version->workloads[source.workload - source.result->workloads];
}

const HpaMetric *panels_metric(const Spec *version, RunView source)
{
    const WorkloadSpec *workload = workload_in(version, source);
    const HpaSpec *hpa = workload->hpa_count > 0 ? &workload_hpa(workload)->spec : NULL;
    return hpa && hpa->metric_count > 0 && hpa->metrics[0].target_type != HPA_TARGET_UNUSABLE ? hpa->metrics
                                                                                              : NULL;
}

static void add_band(GArray *bands, const Spec *version, RunView source, double from_s, double to_s)
{
    const HpaMetric *metric = panels_metric(version, source);
    if (!metric) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(workload_in(version, source))->spec;
    const double target =
        (double)metric->target / (metric->target_type == HPA_TARGET_UTILIZATION ? 100 : 1000);
    const Band band = {from_s, to_s, fmax(0, target * (1 - hpa_tolerance_down(hpa, &version->control.hpa))),
                       target, target * (1 + hpa_tolerance_up(hpa, &version->control.hpa))};
    g_array_append_val(bands, band);
}

/* A timed `set` may move the target or the tolerance. */
void panels_add_bands(GArray *bands, RunView source)
{
    const Spec *spec = source.result->spec;
    const Spec *version = spec;
    double from_s = 0;
    for (size_t i = 0; i < spec->event_count; i++) {
        if (spec->events[i].kind == TIMED_SET) {
            add_band(bands, version, source, from_s, time_to_s(spec->events[i].at_ms));
            version = spec->events[i].version;
            from_s = time_to_s(spec->events[i].at_ms);
        }
    }
    add_band(bands, version, source, from_s, source.result->duration_s);
}

double panels_p95_limit_s(RunView source)
{
    const Spec *spec = source.result->spec;
    const double limit_s = spec_limit_for(spec, workload_in(spec, source), STAT_P95);
    return limit_s > 0 ? limit_s : NAN;
}

GPtrArray *panels_add_columns(Plot *plot, const Result *result)
{
    GPtrArray *shown = verdict_rank_workloads(result);
    while (shown->len > COLUMNS_MOST ||
           (shown->len > 1 && ((WorkloadResult *)shown->pdata[shown->len - 1])->requests == 0)) {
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

char *panels_subtitle(const Result *result, const char *remark)
{
    g_autofree char *setting = verdict_setting(result);
    return g_strdup_printf("%s, seed %" G_GUINT64_FORMAT ". %s%s", setting, result->seed,
                           result->workload_count > COLUMNS_MOST && !result->spec->picked &&
                                   !spec_has_calls(result->spec)
                               ? "These fared worst. "
                               : "",
                           remark);
}
