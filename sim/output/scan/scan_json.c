#include "sim/output/common/shared_json.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/scan/scan_output.h"
#include "sim/output/scan/scan_text.h"

static json_t *of_app(const ScanWorkload *workload)
{
    json_t *app = json_object();
    for (FitKey key = 0; workload->fit && key < FIT_KEYS; key++) {
        const bool made_up = workload->observed->load_from_cpu && key == FIT_CPU_PER_REQUEST;
        if (!isnan(workload->fit->app[key].value) && !made_up) {
            json_put(app, fit_key_name(key), json_number_or_null(workload->fit->app[key].value));
        }
    }
    return app;
}

static json_t *of_held_out(const Fit *fit)
{
    json_t *object = json_object();
    json_put(object, "replica_mae", json_number_or_null(fit ? fit->held_out.replica_mae : NAN));
    json_put(object, "pod_hours_error", json_number_or_null(fit ? fit->held_out.pod_hours_error : NAN));
    json_put(object, "p95_error", json_number_or_null(fit ? fit->held_out.p95_error : NAN));
    json_put(object, "duration_s", json_number_or_null(fit ? fit->duration_s - fit->held_out.from_s : NAN));
    json_put(object, "quality", json_text(fit ? fit_quality_name(fit->quality) : NULL));
    return object;
}

static json_t *of_use(const ScanUse *use)
{
    json_t *object = json_object();
    json_put(object, "cpu_mean_cores", json_number_or_null(use->cpu_used_cores));
    json_put(object, "cpu_peak_cores", json_number_or_null(use->cpu_peak_cores));
    json_put(object, "cpu_limit_cores", json_number_or_null(use->cpu_limit_cores));
    json_put(object, "cpu_request_cores", json_number_or_null(use->cpu_requested_cores));
    json_put(object, "memory_peak_bytes", json_number_or_null(use->memory_peak_bytes));
    json_put(object, "memory_request_bytes", json_number_or_null(use->memory_requested_bytes));
    json_put(object, "memory_limit_bytes", json_number_or_null(use->memory_limit_bytes));
    return object;
}

static json_t *of_sidecars(const GArray *sidecars)
{
    json_t *object = json_object();
    for (guint i = 0; i < sidecars->len; i++) {
        const ScanUse *use = &g_array_index(sidecars, ScanUse, i);
        json_put(object, use->container, of_use(use));
    }
    return object;
}

static json_t *of_change(double today, double proposed)
{
    return json_pack("{soso}", "today", json_number_or_null(today), "proposed",
                     json_number_or_null(proposed));
}

static const char *load_source(const Observed *observed)
{
    if (!observed) {
        return NULL;
    }
    return observed->load_from_cpu || !observed->series[OBSERVED_RPS] ? "cpu" : "requests";
}

static json_t *of_workload(const ScanWorkload *workload)
{
    static const char *const VERDICTS[] = {
        [SCAN_UNJUDGED] = "unknown", [SCAN_KEEP] = "keep", [SCAN_CHANGE] = "change"};
    g_autofree char *folder = scan_folder_name(workload->name);
    json_t *object = json_object();
    json_put(object, "kind", json_text(workload->kind));
    json_put(object, "namespace", json_text(workload->namespace_name));
    json_put(object, "folder", json_text(folder));
    json_put(object, "verdict", json_string(VERDICTS[workload->verdict]));
    json_put(object, "risk", json_text(scan_risk_code(workload)));
    json_put(object, "load_from", json_text(load_source(workload->observed)));
    json_put(object, "use", of_use(&workload->use));
    json_put(object, "sidecars", of_sidecars(workload->sidecars));
    json_put(object, "app", of_app(workload));
    json_put(object, "held_out", of_held_out(workload->fit));
    json_put(object, "findings", json_of_findings(workload->findings));
    json_put(object, "settings", json_of_value(workload->settings));
    json_put(object, "why", json_text(workload->why));
    json_put(object, "cost_month",
             of_change(scan_per_month(workload->hourly_cost_today),
                       scan_per_month(workload->hourly_cost_proposed)));
    json_put(object, "p95_s", of_change(workload->p95_today_s, workload->p95_proposed_s));
    json_put_patch(object, workload->patch);
    json_put(object, "notes", json_sentences(workload->notes));
    return object;
}

json_t *json_of_scan(const Scan *scan, const ScanWorkload *only)
{
    json_t *workloads = json_object();
    for (guint i = 0; i < scan->workloads->len; i++) {
        const ScanWorkload *workload = scan->workloads->pdata[i];
        if (!only || workload == only) {
            json_put(workloads, workload->name, of_workload(workload));
        }
    }
    g_autoptr(GDateTime) until = g_date_time_new_from_unix_utc(scan->until_unix_s);
    g_autofree char *date = g_date_time_format_iso8601(until);
    json_t *object = json_document("hpasim-scan/1");
    json_put(object, "prometheus", json_text(scan->source));
    json_put(object, "since_s", json_number_or_null(scan->since_s));
    json_put(object, "until", json_text(date));
    json_put(object, "workloads", workloads);
    json_put(object, "notes", json_sentences(scan->notes));
    return object;
}
