#include "sim/output/fit/fit_output.h"
#include "sim/output/fit/fit_text.h"
#include "sim/output/formats/json_parts.h"

static json_t *of_interval(Estimate estimate)
{
    return isnan(estimate.low)
               ? json_null()
               : json_pack("[oo]", json_number_or_null(estimate.low), json_number_or_null(estimate.high));
}

static json_t *of_clock(const Fit *fit, double t_s)
{
    g_autofree char *text = fit->dated ? fit_clock_text(fit, t_s, "%FT%TZ") : NULL;
    return text ? json_string(text) : json_null();
}

static json_t *of_divergences(const Fit *fit)
{
    json_t *list = json_array();
    for (guint i = 0; i < fit->backtest.divergences->len; i++) {
        const Divergence *divergence = &g_array_index(fit->backtest.divergences, Divergence, i);
        json_t *object = json_object();
        json_put(object, "start_s", json_number_or_null(divergence->start_s));
        json_put(object, "end_s", json_number_or_null(divergence->end_s));
        json_put(object, "start", of_clock(fit, divergence->start_s));
        json_put(object, "end", of_clock(fit, divergence->end_s));
        json_put(object, "message", json_text(divergence->message));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *of_backtest(const Fit *fit)
{
    const Backtest *backtest = &fit->backtest;
    if (backtest->seeds == 0) {
        return json_null();
    }
    json_t *object = json_object();
    json_put(object, "seeds", json_count(backtest->seeds));
    json_put(object, "replica_mae", json_number_or_null(backtest->errors.replica_mae));
    json_put(object, "pod_hours_error", json_number_or_null(backtest->errors.pod_hours_error));
    json_put(object, "p95_error", json_number_or_null(backtest->errors.p95_error));
    json_put(object, "measured_pod_hours", json_number_or_null(backtest->measured_pod_hours));
    json_put(object, "simulated_pod_hours", json_number_or_null(backtest->simulated_pod_hours));
    json_put(object, "divergences", of_divergences(fit));
    return object;
}

static json_t *of_cpu(const Fit *fit)
{
    json_t *object = json_object();
    json_put(object, "cv", json_number_or_null(fit->cpu_cv));
    json_put(object, "lag_s", json_number_or_null(fit->lag_s.value));
    json_put(object, "lag_interval_s", of_interval(fit->lag_s));
    json_put(object, "error", json_number_or_null(fit->cpu_error));
    json_put(object, "samples_used", json_count(fit->samples_used));
    json_put(object, "samples_at_limit", json_count(fit->samples_at_limit));
    json_put(object, "samples_missing", json_count(fit->samples_missing));
    return object;
}

json_t *json_of_fit(const Fit *fit, const Observed *observed)
{
    json_t *app = json_object(), *intervals = json_object();
    for (FitKey key = 0; key < FIT_KEYS; key++) {
        if (!isnan(fit->app[key].value)) {
            json_put(app, fit_key_name(key), json_number_or_null(fit->app[key].value));
            json_put(intervals, fit_key_name(key), of_interval(fit->app[key]));
        }
    }
    json_t *object = json_document("hpasim-fit/1");
    json_put(object, "workload", json_text(fit->workload));
    json_put(object, "duration_s", json_number_or_null(fit->duration_s));
    json_put(object, "app", app);
    json_put(object, "intervals", intervals);
    json_put(object, "cpu", of_cpu(fit));
    json_put(object, "latency_calibrated", json_boolean(fit->latency_calibrated));
    json_put(object, "backtest", of_backtest(fit));
    json_put(object, "quality", json_string(fit_quality_name(fit->quality)));
    json_put(object, "verdict", json_text(fit->verdict));
    json_put(object, "notes", json_sentences(fit->notes));
    json_put(object, "readings", json_sentences(observed->readings));
    return object;
}
