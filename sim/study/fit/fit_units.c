/* Series in a wrong unit that the backtest would not notice, as replicas do not depend on them. */
#include <gsl/gsl_statistics_double.h>

#include "sim/spec/error.h"
#include "sim/spec/format.h"
#include "sim/study/fit/fit_estimate.h"

#define LEAST_POD_BYTES (1024.0 * 1024)
/* Milliseconds read as seconds make a latency at least about 700 times the CPU time within it. */
#define MOST_LATENCY_OVER_CPU 500

/* Of the values over 0; 0 if there are none. */
static double median_of(const Evidence *evidence, ObservedKind kind, bool per_pod)
{
    const Observed *observed = evidence->observed;
    g_autofree double *values = g_new(double, observed->count);
    size_t count = 0;
    for (size_t row = 0; observed->series[kind] && row < observed->count; row++) {
        const double pods = per_pod ? evidence_pods(evidence, row) : 1;
        if (observed->series[kind][row] > 0 && pods > 0) {
            values[count++] = observed->series[kind][row] / pods;
        }
    }
    return gsl_stats_median(values, 1, count);
}

bool fit_check_units(const Fit *fit, const Evidence *evidence, GError **error)
{
    const double pod_bytes = median_of(evidence, OBSERVED_MEMORY_BYTES, true);
    if (pod_bytes > 0 && pod_bytes < LEAST_POD_BYTES) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--observed: memory_bytes comes to %.6g bytes a pod, expected at least 1Mi. It is probably in "
            "KiB, MiB or GiB: give bytes, for all pods together",
            pod_bytes);
        return false;
    }
    const double throttled = median_of(evidence, OBSERVED_THROTTLED_SHARE, false);
    if (throttled > 1) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--observed: throttled_share is typically %.6g, expected throttled periods over all "
                    "periods, from 0 to 1",
                    throttled);
        return false;
    }
    const ObservedKind latency = evidence->observed->series[OBSERVED_P50_S] ? OBSERVED_P50_S : OBSERVED_P95_S;
    const double latency_s = median_of(evidence, latency, false),
                 cost_s = fit->app[FIT_CPU_PER_REQUEST].value;
    const bool wait_given = evidence->workload->app.model.wait_per_request.mean_s > 0;
    if (latency_s >= 1 && latency_s > MOST_LATENCY_OVER_CPU * cost_s && !wait_given &&
        !evidence->observed->load_from_cpu) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--observed: %s is typically %s for %s of CPU a request, so it is probably in milliseconds, "
            "expected seconds. If requests do take so long, add --set app.wait_per_request=%.3gs",
            observed_name(latency), format_duration(latency_s).text, format_duration(cost_s).text, latency_s);
        return false;
    }
    return true;
}
