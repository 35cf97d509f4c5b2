/* Latency = the time at the CPU, as the traffic model has it, + a lognormal wait.
 *
 * Rows are grouped by the load on a pod. The wait is the one that gives the measured latency in the quietest
 * group, where queueing matters least. The spread of the CPU cost is the one that then best repeats how
 * latency and throttling grow with the load. */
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
    MOST_GROUPS = 3,
    TRIAL_REQUESTS = 16384,
};

#define LEAST_SIGMA 0.02
#define MOST_SIGMA 1.5
#define ASSUMED_WAIT_CV 0.5   /* where p95 is the only quantile */
#define RARELY_THROTTLED 0.02 /* shares of periods well below it count as alike */
/* A spread is as plausible as the best one if its squared log error is within this factor and this sum. */
#define PLAUSIBLE_FACTOR 1.5
#define PLAUSIBLE_ERROR 0.02

/* Of a row, or typical of a group. What was not measured is NAN. */
typedef struct {
    double pod_rps, p50_s, p95_s, throttled_share;
} Reading;

typedef struct {
    size_t count;
    Reading typical[MOST_GROUPS]; /* quietest first */
    Reading quiet_without[FIT_BLOCKS];
} Groups;

typedef struct {
    double cpu_s[CPU_QUANTILES];
    double throttled_share;
} AtCpu;

typedef struct {
    double median_s, sigma;
} Wait;

typedef struct {
    const AtCpu *at_cpu;
    Wait wait;
    double share, latency_s; /* the quantile to meet */
    double p95_s;
} Equation;

static double share_within(const AtCpu *at_cpu, Wait wait, double latency_s)
{
    double sum = 0;
    for (int i = 0; i < CPU_QUANTILES; i++) {
        const double left_s = latency_s - at_cpu->cpu_s[i];
        sum += left_s > 0 ? gsl_cdf_lognormal_P(left_s, log(wait.median_s), wait.sigma) : 0;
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

static double excess_by_median(double median_s, void *context)
{
    const Equation *equation = context;
    return share_within(equation->at_cpu, (Wait){median_s, equation->wait.sigma}, equation->latency_s) -
           equation->share;
}

/* Also leaves the wait of that `sigma` in the equation. */
static double excess_by_sigma(double sigma, void *context)
{
    Equation *equation = context;
    equation->wait.sigma = sigma;
    equation->wait.median_s = root_between((gsl_function){excess_by_median, equation},
                                           equation->latency_s * 1e-6, equation->latency_s);
    return share_within(equation->at_cpu, equation->wait, equation->p95_s) - 0.95;
}

static Wait solve_wait(const AtCpu *at_cpu, Reading quiet)
{
    const bool has_p50 = !isnan(quiet.p50_s);
    Equation equation = {.at_cpu = at_cpu,
                         .share = has_p50 ? 0.5 : 0.95,
                         .latency_s = has_p50 ? quiet.p50_s : quiet.p95_s,
                         .p95_s = quiet.p95_s};
    excess_by_sigma(has_p50
                        ? root_between((gsl_function){excess_by_sigma, &equation}, LEAST_SIGMA, MOST_SIGMA)
                        : sqrt(log1p(ASSUMED_WAIT_CV * ASSUMED_WAIT_CV)),
                    &equation);
    return equation.wait;
}

static double shortfall_by_log_latency(double log_s, void *context)
{
    const Equation *equation = context;
    return equation->share - share_within(equation->at_cpu, equation->wait, exp(log_s));
}

static double quantile_s(const AtCpu *at_cpu, Wait wait, double share)
{
    Equation equation = {.at_cpu = at_cpu, .wait = wait, .share = share};
    return exp(root_between((gsl_function){shortfall_by_log_latency, &equation}, log(1e-6), log(1e6)));
}

static double mean_s(Wait wait)
{
    return wait.median_s * exp(wait.sigma * wait.sigma / 2);
}

static AtCpu measure(const FittedPod *pod, double rps, double requests)
{
    g_autofree Histogram *latencies = g_new0(Histogram, 1);
    const TrafficTotals totals = fitted_pod_measure(pod, rps, requests, latencies);
    AtCpu at_cpu = {.throttled_share = totals.periods > 0 ? totals.throttled_periods / totals.periods : 0};
    for (int i = 0; i < CPU_QUANTILES; i++) {
        at_cpu.cpu_s[i] = histogram_quantile_s(latencies, (i + 0.5) / CPU_QUANTILES);
    }
    return at_cpu;
}

/* Spikes do not move it, and unlike a median it suits the jackknife. */
static double trimmed_mean(const GArray *rows, size_t offset, size_t left_out)
{
    g_autofree double *values = g_new(double, rows->len);
    size_t count = 0;
    for (guint i = 0; i < rows->len; i++) {
        values[count] = G_STRUCT_MEMBER(double, &g_array_index(rows, Reading, i), offset);
        count += fit_block_of(i, rows->len) != left_out && !isnan(values[count]);
    }
    if (count < rows->len / 2) {
        return NAN;
    }
    gsl_sort(values, 1, count);
    return gsl_stats_trmean_from_sorted_data(0.25, values, 1, count);
}

static Reading typical_of(const GArray *rows, size_t left_out)
{
    return (Reading){trimmed_mean(rows, offsetof(Reading, pod_rps), left_out),
                     trimmed_mean(rows, offsetof(Reading, p50_s), left_out),
                     trimmed_mean(rows, offsetof(Reading, p95_s), left_out),
                     trimmed_mean(rows, offsetof(Reading, throttled_share), left_out)};
}

static double value_in(const Observed *observed, ObservedKind kind, size_t row)
{
    return observed->series[kind] ? observed->series[kind][row] : NAN;
}

/* Those in which the pods keep up, in order of time. Rows with a p95 are preferred to those with throttling
 * alone. */
static GArray *usable_rows(const FittedPod *pod, const Evidence *evidence, bool needs_p95)
{
    const Observed *observed = evidence->observed;
    const bool has_limit = isfinite(pod->state.quota_cores);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Reading));
    for (size_t i = 0; i < observed->count; i++) {
        const double pods = evidence_pods(evidence, i), p50_s = value_in(observed, OBSERVED_P50_S, i),
                     p95_s = value_in(observed, OBSERVED_P95_S, i);
        /* Pods that start are throttled for reasons of their own. */
        const bool settled = has_limit && pods == observed->series[OBSERVED_REPLICAS][i];
        const Reading row = {observed->series[OBSERVED_RPS][i] / pods,
                             needs_p95 && p50_s > 0 && p50_s <= p95_s ? p50_s : NAN, needs_p95 ? p95_s : NAN,
                             settled ? value_in(observed, OBSERVED_THROTTLED_SHARE, i) : NAN};
        if (row.pod_rps < pod->capacity_rps && (needs_p95 ? p95_s > 0 : row.throttled_share >= 0)) {
            g_array_append_val(rows, row);
        }
    }
    return rows;
}

static Groups group_by_load(const GArray *rows)
{
    Groups groups = {.count = MIN(rows->len / FIT_BLOCKS, MOST_GROUPS)};
    g_autofree size_t *order = g_new(size_t, rows->len), *group_of = g_new(size_t, rows->len);
    g_autofree double *rps = g_new(double, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        rps[i] = g_array_index(rows, Reading, i).pod_rps;
    }
    gsl_sort_index(order, rps, 1, rows->len);
    for (guint rank = 0; rank < rows->len; rank++) {
        group_of[order[rank]] = rank * groups.count / rows->len;
    }
    for (size_t group = 0; group < groups.count; group++) {
        g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Reading));
        for (guint i = 0; i < rows->len; i++) {
            g_array_append_vals(members, &g_array_index(rows, Reading, i), group_of[i] == group ? 1 : 0);
        }
        groups.typical[group] = typical_of(members, FIT_ALL_BLOCKS);
        for (size_t block = 0; group == 0 && block < FIT_BLOCKS; block++) {
            groups.quiet_without[block] = typical_of(members, block);
        }
    }
    return groups;
}

static double squared_log(double simulated, double measured)
{
    return isnan(measured) ? 0 : pow(log(simulated / measured), 2);
}

static double spread_error(FittedPod pod, const Groups *groups, double cv)
{
    pod.model.cpu_per_request = fitted_cost(pod.model.cpu_per_request.mean_s, cv);
    Wait wait = {0};
    double error = 0;
    for (size_t group = 0; group < groups->count; group++) {
        const Reading measured = groups->typical[group];
        const AtCpu at_cpu = measure(&pod, measured.pod_rps, TRIAL_REQUESTS);
        error += squared_log(at_cpu.throttled_share + RARELY_THROTTLED,
                             measured.throttled_share + RARELY_THROTTLED);
        if (!isnan(measured.p95_s)) {
            wait = group == 0 ? solve_wait(&at_cpu, measured) : wait;
            error += squared_log(quantile_s(&at_cpu, wait, 0.5), measured.p50_s) +
                     squared_log(quantile_s(&at_cpu, wait, 0.95), measured.p95_s);
        }
    }
    return error;
}

/* The scenario's spread stays unless the data speaks against it. */
static void fit_spread(Fit *fit, const FittedPod *pod, const Groups *groups)
{
    static const double CVS[] = {0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3};
    const double given = pod->model.cpu_per_request.cv, given_error = spread_error(*pod, groups, given);
    double best = given, least = given_error;
    for (size_t i = 0; given_error > PLAUSIBLE_ERROR && i < G_N_ELEMENTS(CVS); i++) {
        const double error = CVS[i] == given ? given_error : spread_error(*pod, groups, CVS[i]);
        best = error < least ? CVS[i] : best;
        least = fmin(least, error);
    }
    if (given_error <= PLAUSIBLE_FACTOR * least + PLAUSIBLE_ERROR) {
        sentences_add(fit->notes,
                      "The spread of CPU a request stays at a cv of %g: no other fits clearly better.",
                      given);
        return;
    }
    fit->cpu_cv = best;
    fit_set_cost(fit, best);
    sentences_add(fit->notes,
                  "The spread of CPU a request is a cv of about %g (deviation over mean), which repeats the "
                  "measured %s better than the scenario's %g.",
                  best, isnan(groups->typical[0].p95_s) ? "throttling" : "latency", given);
}

static void set_wait(Fit *fit, const FittedPod *pod, const Groups *groups)
{
    const Reading quiet = groups->typical[0];
    const AtCpu at_cpu = measure(pod, quiet.pod_rps, FITTED_POD_REQUESTS);
    double means[FIT_BLOCKS];
    for (size_t block = 0; block < FIT_BLOCKS; block++) {
        means[block] = mean_s(solve_wait(&at_cpu, groups->quiet_without[block]));
    }
    const Wait wait = solve_wait(&at_cpu, quiet);
    const char *key = fit_key_name(FIT_WAIT_PER_REQUEST);
    const bool waits = mean_s(wait) > fmin(quiet.p50_s, quiet.p95_s) / 100;
    fit->app[FIT_WAIT_PER_REQUEST] = jackknife_estimate(waits ? mean_s(wait) : 0, means);
    if (waits) {
        fit->wait_cv = sqrt(expm1(wait.sigma * wait.sigma));
        fit_set(fit, key, "dist.lognormal { mean = %.4g, cv = %.3g }", mean_s(wait), fit->wait_cv);
    } else {
        fit_set(fit, key, "0");
    }
    if (isnan(quiet.p50_s)) {
        fit->app[FIT_WAIT_PER_REQUEST].low = fit->app[FIT_WAIT_PER_REQUEST].high = NAN;
        sentences_add(
            fit->notes,
            "Without p50_s the I/O wait is assumed to have a cv of %g. It repeats p95, but its mean and "
            "the simulated p50 may be off.",
            ASSUMED_WAIT_CV);
    }
}

void fit_wait(Fit *fit, const Evidence *evidence)
{
    const FittedPod given = fitted_pod(evidence, fit);
    g_autoptr(GArray) timed = usable_rows(&given, evidence, true);
    g_autoptr(GArray) throttled = usable_rows(&given, evidence, false);
    const bool has_latency = timed->len >= FIT_BLOCKS;
    if (!has_latency) {
        sentences_add(
            fit->notes,
            "Latency is uncalibrated: the I/O wait needs p95_s, from times when the pods keep up. Use "
            "simulated latencies to compare settings, not as a forecast.");
    }
    if (!has_latency && throttled->len < FIT_BLOCKS) {
        return;
    }
    const Groups groups = group_by_load(has_latency ? timed : throttled);
    fit_spread(fit, &given, &groups);
    if (has_latency) {
        const FittedPod pod = fitted_pod(evidence, fit);
        set_wait(fit, &pod, &groups);
    }
}
