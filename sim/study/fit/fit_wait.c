/* Latency = the time at the CPU, as the traffic model has it, + a lognormal wait. The wait is the one that
 * gives the measured p50 and p95 in the quietest rows, where queueing matters least. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_roots.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "sim/spec/format.h"
#include "sim/study/fit/fit_estimate.h"
#include "sim/study/fit/fit_statistics.h"
#include "sim/study/fit/fitted_pod.h"

enum {
    CPU_QUANTILES = 200,
    ROOT_STEPS = 40,
};

#define LEAST_SIGMA 0.02
#define MOST_SIGMA 1.5

typedef struct {
    double pod_rps, p50_s, p95_s;
} LightLoad;

typedef struct {
    LightLoad quiet;
    double cpu_s[CPU_QUANTILES];
    double median_s, sigma; /* of the wait */
} Wait;

static double share_within(const Wait *wait, double latency_s)
{
    double sum = 0;
    for (int i = 0; i < CPU_QUANTILES; i++) {
        const double left_s = latency_s - wait->cpu_s[i];
        sum += left_s > 0 ? gsl_cdf_lognormal_P(left_s, log(wait->median_s), wait->sigma) : 0;
    }
    return sum / CPU_QUANTILES;
}

/* The root of a falling function, or the end that is nearest to it. */
static double root_between(gsl_function function, double low, double high)
{
    if (GSL_FN_EVAL(&function, low) <= 0) {
        return low;
    }
    if (GSL_FN_EVAL(&function, high) >= 0) {
        return high;
    }
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    gsl_root_fsolver_set(solver, &function, low, high);
    for (int i = 0;
         i < ROOT_STEPS && gsl_root_fsolver_x_upper(solver) - gsl_root_fsolver_x_lower(solver) > high * 1e-5;
         i++) {
        gsl_root_fsolver_iterate(solver);
    }
    const double root = gsl_root_fsolver_root(solver);
    gsl_root_fsolver_free(solver);
    return root;
}

static double excess_at_p50(double median_s, void *context)
{
    Wait *wait = context;
    wait->median_s = median_s;
    return share_within(wait, wait->quiet.p50_s) - 0.5;
}

static double excess_at_p95(double sigma, void *context)
{
    Wait *wait = context;
    wait->sigma = sigma;
    wait->median_s =
        root_between((gsl_function){excess_at_p50, wait}, wait->quiet.p50_s * 1e-6, wait->quiet.p50_s);
    return share_within(wait, wait->quiet.p95_s) - 0.95;
}

/* Spikes do not move it, and unlike a median it suits the jackknife. */
static double trimmed_mean(double *values, size_t count)
{
    gsl_sort(values, 1, count);
    return gsl_stats_trmean_from_sorted_data(0.2, values, 1, count);
}

static Wait solve(const FittedPod *pod, const GArray *rows, size_t left_out)
{
    g_autofree double *rps = g_new(double, rows->len), *p50 = g_new(double, rows->len),
                      *p95 = g_new(double, rows->len);
    size_t count = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (fit_block_of(i, rows->len) != left_out) {
            const LightLoad *row = &g_array_index(rows, LightLoad, i);
            rps[count] = row->pod_rps;
            p50[count] = row->p50_s;
            p95[count++] = row->p95_s;
        }
    }
    Wait wait = {.quiet = {trimmed_mean(rps, count), trimmed_mean(p50, count), trimmed_mean(p95, count)}};
    g_autofree Histogram *at_cpu = g_new0(Histogram, 1);
    fitted_pod_measure(pod, wait.quiet.pod_rps, at_cpu);
    for (int i = 0; i < CPU_QUANTILES; i++) {
        wait.cpu_s[i] = histogram_quantile_s(at_cpu, (i + 0.5) / CPU_QUANTILES);
    }
    excess_at_p95(root_between((gsl_function){excess_at_p95, &wait}, LEAST_SIGMA, MOST_SIGMA), &wait);
    return wait;
}

static double mean_s(const Wait *wait)
{
    return wait->median_s * exp(wait->sigma * wait->sigma / 2);
}

/* The half of the rows with the least load on a pod, in order of time. */
static GArray *quiet_rows(const FittedPod *pod, const Evidence *evidence)
{
    const Observed *observed = evidence->observed;
    const double *p50 = observed->series[OBSERVED_P50_S], *p95 = observed->series[OBSERVED_P95_S];
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LightLoad));
    g_autofree double *rps = g_new(double, observed->count);
    for (size_t i = 0; p50 && p95 && i < observed->count; i++) {
        const double pod_rps = observed->series[OBSERVED_RPS][i] / evidence_pods(evidence, i);
        const LightLoad row = {pod_rps, p50[i], p95[i]};
        if (pod_rps < pod->capacity_rps && row.p50_s > 0 && row.p95_s >= row.p50_s) {
            rps[rows->len] = pod_rps;
            g_array_append_val(rows, row);
        }
    }
    const double most_rps = gsl_stats_median(rps, 1, rows->len);
    GArray *quiet = g_array_new(FALSE, FALSE, sizeof(LightLoad));
    for (guint i = 0; i < rows->len; i++) {
        if (g_array_index(rows, LightLoad, i).pod_rps <= most_rps) {
            g_array_append_val(quiet, g_array_index(rows, LightLoad, i));
        }
    }
    return quiet;
}

void fit_wait(Fit *fit, const Evidence *evidence)
{
    const FittedPod pod = fitted_pod(evidence, fit);
    g_autoptr(GArray) rows = quiet_rows(&pod, evidence);
    if (rows->len < FIT_BLOCKS) {
        sentences_add(
            fit->notes,
            "Latency is uncalibrated: the I/O wait needs both p50_s and p95_s, from times when the pods keep "
            "up. Use simulated latencies to compare settings, not as a forecast.");
        return;
    }
    double means[FIT_BLOCKS];
    for (size_t block = 0; block < FIT_BLOCKS; block++) {
        const Wait part = solve(&pod, rows, block);
        means[block] = mean_s(&part);
    }
    const Wait wait = solve(&pod, rows, FIT_ALL_BLOCKS);
    const char *key = fit_key_name(FIT_WAIT_PER_REQUEST);
    const bool waits = mean_s(&wait) > wait.quiet.p50_s / 100;
    fit->app[FIT_WAIT_PER_REQUEST] = jackknife_estimate(waits ? mean_s(&wait) : 0, means);
    if (waits) {
        fit->wait_cv = sqrt(expm1(wait.sigma * wait.sigma));
        fit_set(fit, key, "dist.lognormal { mean = %.4g, cv = %.3g }", mean_s(&wait), fit->wait_cv);
    } else {
        fit_set(fit, key, "0");
    }
}
