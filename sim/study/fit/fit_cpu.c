/* CPU = cost of a request x load + idle CPU x ready pods + start-up CPU x pods that are not ready, with load
 * and pods as the metric saw them: late, and averaged over a window. */
#include <math.h>

#include "sim/spec/error.h"
#include "sim/spec/format.h"
#include "sim/study/fit/fit_estimate.h"
#include "sim/study/fit/fit_statistics.h"

enum {
    LEAST_SAMPLES = 2 * FIT_BLOCKS,
    MOST_DELAYS = 60,
};

#define MOST_DELAY_S 300.0
#define LONGEST_HOLD_S 60.0 /* of a metric between two scrapes */
#define PODS_SETTLE_S 120.0 /* until a new pod surely serves and shows in the metric */
#define AT_LIMIT 0.95       /* of the limit */
#define MODEL_ERROR 0.01    /* from pods that are stopping, and a lag that is not the same throughout */
#define LEAST_COST_S 1e-6
#define LEAST_LAG_GAIN 1.05 /* the worst lag's squared error over the best one's, for the lag to be known */

typedef struct {
    double delay_s, window_s;
    double pods_delay_s; /* beyond that of the load */
    Moments blocks[FIT_BLOCKS];
} Lag;

typedef struct {
    const Evidence *evidence;
    double *load_sums, *pod_sums, *unready_sums; /* over the rows before each, and over all */
    Costs known;                                 /* from an earlier pass; else NAN */
    GArray *weights;                             /* of double, for each of `rows` */
    GArray *rows;                                /* of size_t: the usable samples */
    GArray *lags;                                /* of Lag */
    ContainerUse sidecars;
} CpuData;

static void cpu_data_clear(CpuData *data)
{
    g_free(data->load_sums);
    g_free(data->pod_sums);
    g_free(data->unready_sums);
    g_array_unref(data->weights);
    g_array_unref(data->rows);
    g_array_unref(data->lags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CpuData, cpu_data_clear)

/* 0 where that is not known. */
static double unready_in(const Evidence *evidence, size_t row)
{
    return fmax(evidence->observed->series[OBSERVED_REPLICAS][row] - evidence_pods(evidence, row), 0);
}

static void accumulate(CpuData *data)
{
    const Observed *observed = data->evidence->observed;
    double pods = NAN, load = 0;
    for (size_t row = 0; row < observed->count && isnan(pods); row++) {
        pods = evidence_pods(data->evidence, row);
    }
    for (size_t row = 0; row < observed->count; row++) {
        const double pods_now = evidence_pods(data->evidence, row);
        const double load_now = observed->series[OBSERVED_RPS][row];
        pods = isnan(pods_now) ? pods : pods_now;
        load = isnan(load_now) ? load : load_now;
        data->pod_sums[row + 1] = data->pod_sums[row] + pods;
        data->unready_sums[row + 1] = data->unready_sums[row] + unready_in(data->evidence, row);
        data->load_sums[row + 1] = data->load_sums[row] + load;
    }
}

/* The first row's value also holds before it, and the last one's after it. */
static double sum_until(const double *sums, size_t count, double position)
{
    const size_t row = position > 1 ? MIN((size_t)ceil(position), count) - 1 : 0;
    return sums[row] + (position - (double)row) * (sums[row + 1] - sums[row]);
}

static double seen(const CpuData *data, const double *sums, size_t row, const Lag *lag)
{
    const double delay_s = lag->delay_s + (sums == data->load_sums ? 0 : lag->pods_delay_s);
    const double step_s = data->evidence->observed->step_s;
    const double end = (double)row + 1 - delay_s / step_s, width = lag->window_s / step_s;
    const size_t count = data->evidence->observed->count;
    return (sum_until(sums, count, end) - sum_until(sums, count, end - width)) / width;
}

static bool at_limit(const CpuData *data, size_t row)
{
    const Evidence *evidence = data->evidence;
    const PodTemplate *pod = &evidence->workload->pod;
    int64_t limit = pod_template_main(pod)->limits.of[RESOURCE_CPU];
    limit = limit > 0 ? limit : pod->limits.of[RESOURCE_CPU];
    if (limit <= 0) {
        return false;
    }
    const size_t back = (size_t)ceil(PODS_SETTLE_S / evidence->observed->step_s);
    double fewest = INFINITY, most_unready = 0, most_rps = 0;
    for (size_t i = row - MIN(row, back); i <= row; i++) {
        fewest = fmin(fewest, evidence_pods(evidence, i));
        most_unready = fmax(most_unready, unready_in(evidence, i));
        most_rps = fmax(most_rps, evidence->observed->series[OBSERVED_RPS][i]);
    }
    if (most_unready > 0 && !isnan(data->known.per_load)) {
        /* Measured CPU includes that of the pods that start, so only the load can tell. */
        return data->known.per_load * most_rps >=
               (AT_LIMIT * (double)limit / 1000 - data->known.per_pod) * fewest;
    }
    const double main_cores = evidence->observed->series[OBSERVED_CPU_CORES][row] -
                              data->sidecars.idle_cores * fewest -
                              data->sidecars.cpu_per_request_s * observed_load(evidence->observed, row);
    return main_cores > 0 && main_cores >= AT_LIMIT * fewest * (double)limit / 1000;
}

/* Returns how many rows have a CPU of 0 under load. */
static size_t choose_samples(CpuData *data, Fit *fit)
{
    const Observed *observed = data->evidence->observed;
    const double *cpu = observed->series[OBSERVED_CPU_CORES];
    const double mean_load = data->load_sums[observed->count] / (double)observed->count;
    const Lag recent = {.window_s = fmax(observed->step_s, PODS_SETTLE_S)};
    size_t fresh = 0, zeros = 0;
    g_array_set_size(data->rows, 0);
    g_array_set_size(data->weights, 0);
    fit->samples_missing = fit->samples_at_limit = 0;
    for (size_t row = 0; row < observed->count; row++) {
        const bool repeated =
            row > 0 && cpu[row] == cpu[fresh] && (double)(row - fresh) * observed->step_s < LONGEST_HOLD_S;
        fresh = repeated ? fresh : row;
        if (isnan(cpu[row] + observed->series[OBSERVED_RPS][row] + evidence_pods(data->evidence, row))) {
            fit->samples_missing++;
        } else if (cpu[row] == 0 && observed->series[OBSERVED_RPS][row] > 0) {
            fit->samples_missing++;
            zeros++;
        } else if (at_limit(data, row)) {
            fit->samples_at_limit++;
        } else if (!repeated) {
            /* The variance of CPU grows with the load. Weights are the same for every lag, so they compare.
             */
            const double weight = 1 / (seen(data, data->load_sums, row, &recent) + mean_load / 10);
            g_array_append_val(data->rows, row);
            g_array_append_val(data->weights, weight);
        }
    }
    fit->samples_used = data->rows->len;
    return zeros;
}

static void add_lag(CpuData *data, double delay_s, double window_s, double pods_delay_s)
{
    const Observed *observed = data->evidence->observed;
    Lag lag = {.delay_s = delay_s, .window_s = window_s, .pods_delay_s = pods_delay_s};
    for (guint i = 0; i < data->rows->len; i++) {
        const size_t row = g_array_index(data->rows, size_t, i);
        const double load = seen(data, data->load_sums, row, &lag),
                     pods = seen(data, data->pod_sums, row, &lag);
        moments_add(&lag.blocks[fit_block_of(i, data->rows->len)], g_array_index(data->weights, double, i),
                    load, pods, seen(data, data->unready_sums, row, &lag),
                    observed->series[OBSERVED_CPU_CORES][row] - data->sidecars.cpu_per_request_s * load -
                        data->sidecars.idle_cores * pods);
    }
    g_array_append_val(data->lags, lag);
}

/* Returns the distance between the delays. */
static double add_lags(CpuData *data)
{
    static const double WINDOWS_S[] = {15, 30, 60, 120, 300};
    const Observed *observed = data->evidence->observed;
    const double most_s = fmin(MOST_DELAY_S, (double)observed->count * observed->step_s / 4);
    const double grain_s = fmax(CLAMP(5, observed->step_s / 4, observed->step_s), most_s / MOST_DELAYS);
    g_array_set_size(data->lags, 0);
    for (int i = 0; i * grain_s <= most_s; i++) {
        add_lag(data, i * grain_s, observed->step_s, 0);
        for (size_t w = 0; w < G_N_ELEMENTS(WINDOWS_S); w++) {
            if (WINDOWS_S[w] > observed->step_s && WINDOWS_S[w] <= most_s) {
                add_lag(data, i * grain_s, WINDOWS_S[w], 0);
            }
        }
    }
    return grain_s;
}

typedef struct {
    const Lag *lag;
    double lag_s;
    Costs costs;
    Costs unbounded; /* idle CPU may be negative: a bound would hide how uncertain it is */
    double unready_cores;
    bool separable;
    double squared_error, worst_squared_error;
} Solution;

/* `given_idle` is NAN where idle CPU is to be fitted. */
static void solve_costs(const Moments *moments, double given_idle, Solution *solution)
{
    solution->unbounded = moments_solve_given(moments, fmax(given_idle, 0));
    solution->separable = isnan(given_idle) && moments_solve(moments, &solution->unbounded);
    solution->costs = solution->unbounded.per_pod < 0 ? moments_solve_given(moments, 0) : solution->unbounded;
    solution->squared_error = moments_squared_error(moments, solution->costs);
}

static Solution solve(const CpuData *data, size_t left_out, double given_idle)
{
    Solution best = {.squared_error = INFINITY};
    double worst = 0;
    for (guint i = 0; i < data->lags->len; i++) {
        const Lag *lag = &g_array_index(data->lags, Lag, i);
        const Moments moments = moments_without(lag->blocks, left_out);
        const Moments projected = moments_project_out(&moments);
        Solution next = {.lag = lag,
                         .lag_s = lag->delay_s + (lag->window_s - data->evidence->observed->step_s) / 2};
        solve_costs(&projected, given_idle, &next);
        next.unready_cores = moments_third_cost(&moments, next.costs);
        if (!(next.unready_cores > 0)) {
            next.unready_cores = 0;
            solve_costs(&moments, given_idle, &next);
        }
        /* The floor keeps rounding from choosing between exact fits. */
        next.squared_error = fmax(next.squared_error, moments.yy * 1e-12);
        worst = fmax(worst, next.squared_error);
        if (i == 0 || next.squared_error < best.squared_error) {
            best = next;
        }
    }
    g_assert(best.lag);
    best.worst_squared_error = worst;
    return best;
}

/* Returns whether idle CPU could be told from the requests' with and without each block. */
static bool estimate(const CpuData *data, double given_idle, Fit *fit, Solution *all)
{
    *all = solve(data, FIT_ALL_BLOCKS, given_idle);
    bool separable = all->separable;
    double costs[FIT_BLOCKS], idles[FIT_BLOCKS], lags[FIT_BLOCKS], unready[FIT_BLOCKS];
    for (size_t block = 0; block < FIT_BLOCKS; block++) {
        const Solution part = solve(data, block, given_idle);
        separable = separable && part.separable;
        costs[block] = part.unbounded.per_load;
        idles[block] = part.unbounded.per_pod;
        unready[block] = part.unready_cores;
        lags[block] = part.lag_s;
    }
    fit->app[FIT_CPU_PER_REQUEST] = jackknife_estimate(all->costs.per_load, costs);
    fit->app[FIT_IDLE_CPU] = jackknife_estimate(all->costs.per_pod, idles);
    fit->unready_cores = jackknife_estimate(all->unready_cores, unready);
    fit->lag_s = jackknife_estimate(all->lag_s, lags);
    return separable;
}

static double relative_error(const CpuData *data, const Solution *solution)
{
    double squares = 0, total = 0;
    for (guint i = 0; i < data->rows->len; i++) {
        const size_t row = g_array_index(data->rows, size_t, i);
        const double cpu = data->evidence->observed->series[OBSERVED_CPU_CORES][row];
        const double miss = cpu -
                            (solution->costs.per_load + data->sidecars.cpu_per_request_s) *
                                seen(data, data->load_sums, row, solution->lag) -
                            (solution->costs.per_pod + data->sidecars.idle_cores) *
                                seen(data, data->pod_sums, row, solution->lag) -
                            solution->unready_cores * seen(data, data->unready_sums, row, solution->lag);
        squares += miss * miss;
        total += cpu;
    }
    return sqrt(squares * data->rows->len) / total;
}

static Solution estimate_costs(const CpuData *data, Fit *fit)
{
    Solution all;
    const bool separable = estimate(data, NAN, fit, &all);
    const Moments moments = moments_without(all.lag->blocks, FIT_ALL_BLOCKS);
    const Estimate idle = fit->app[FIT_IDLE_CPU];
    const double pod_cores = moments.py / moments.pp;
    if (separable && idle.high - idle.value < pod_cores / 2) {
        fit_set(fit, fit_key_name(FIT_IDLE_CPU), "%.4f", idle.value);
        return all;
    }
    const WorkloadSpec *workload = data->evidence->workload;
    const double given = workload->app.containers[workload->pod.main].idle_cores;
    estimate(data, given, fit, &all);
    fit->app[FIT_IDLE_CPU] = (Estimate){given, NAN, NAN};
    sentences_add(
        fit->notes,
        "The load on each pod varies too little to separate idle CPU from CPU per request. Idle CPU is "
        "assumed to be %s, and the cost of a request holds only near this load. Measure a quiet and a busy "
        "time, or give --set app.idle_cpu.",
        format_cores(given).text);
    return all;
}

/* Rows with pods that start may only seem to be at the limit. A first fit without them tells which are. */
static void admit_starts(CpuData *data, Fit *fit)
{
    if (fit->samples_at_limit == 0 || data->unready_sums[data->evidence->observed->count] == 0) {
        return;
    }
    add_lags(data);
    data->known = solve(data, FIT_ALL_BLOCKS, NAN).costs;
    choose_samples(data, fit);
    if (fit->samples_used < LEAST_SAMPLES) {
        data->known.per_load = NAN;
        choose_samples(data, fit);
    }
}

/* Pods are counted at a moment, while load and CPU are rates over the time before or after it. */
static void add_pod_delays(CpuData *data)
{
    static const double STEPS[] = {-0.5, -0.25, 0.25, 0.5, 1, 2};
    const Observed *observed = data->evidence->observed;
    if (data->unready_sums[observed->count] == 0) {
        return;
    }
    const Lag best = *solve(data, FIT_ALL_BLOCKS, NAN).lag;
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
        add_lag(data, best.delay_s, best.window_s, STEPS[i] * observed->step_s);
    }
}

static void allow_for_model(Estimate *estimate)
{
    estimate->low *= 1 - MODEL_ERROR;
    estimate->high *= 1 + MODEL_ERROR;
}

static bool enough_samples(const CpuData *data, const Fit *fit, GError **error)
{
    if (data->load_sums[data->evidence->observed->count] <= 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--observed: rps is 0 throughout, expected a time with requests");
        return false;
    }
    if (fit->samples_used < LEAST_SAMPLES) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--observed: %zu usable readings of cpu_cores (%zu rows are at the CPU limit or over it, and "
            "%zu have a gap or 0 under load), expected at least %d, in cores for all pods together",
            fit->samples_used, fit->samples_at_limit, fit->samples_missing, LEAST_SAMPLES);
        return false;
    }
    return true;
}

bool fit_cpu(Fit *fit, const Evidence *evidence, GError **error)
{
    const size_t count = evidence->observed->count;
    g_auto(CpuData) data = {.evidence = evidence,
                            .load_sums = g_new0(double, count + 1),
                            .pod_sums = g_new0(double, count + 1),
                            .unready_sums = g_new0(double, count + 1),
                            .known = {NAN, NAN},
                            .weights = g_array_new(FALSE, FALSE, sizeof(double)),
                            .rows = g_array_new(FALSE, FALSE, sizeof(size_t)),
                            .lags = g_array_new(FALSE, FALSE, sizeof(Lag)),
                            .sidecars = evidence_sidecars(evidence)};
    accumulate(&data);
    const size_t zeros = choose_samples(&data, fit);
    if (!enough_samples(&data, fit, error)) {
        return false;
    }
    if (zeros > 0) {
        sentences_add(fit->notes, "cpu_cores is 0 under load in %zu of %zu rows, which count as gaps.", zeros,
                      count);
    }
    admit_starts(&data, fit);
    const double grain_s = add_lags(&data);
    add_pod_delays(&data);
    const Solution solution = estimate_costs(&data, fit);
    if (!(solution.costs.per_load >= LEAST_COST_S)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--observed: cpu_cores does not rise with rps, expected the CPU of all pods together and "
                    "the load of the same workload, at the same times");
        return false;
    }
    fit_set_cost(fit, evidence_cpu_cv(evidence));
    fit->cpu_error = relative_error(&data, &solution);
    fit->lag_s.low = fmax(fit->lag_s.low - grain_s / 2, 0);
    fit->lag_s.high += grain_s / 2;
    if (solution.worst_squared_error < solution.squared_error * LEAST_LAG_GAIN) {
        fit->lag_s = (Estimate){NAN, NAN, NAN};
        sentences_add(fit->notes,
                      "The data does not show how late measured CPU is: every lag fits about as well.");
    }
    allow_for_model(&fit->app[FIT_CPU_PER_REQUEST]);
    allow_for_model(&fit->app[FIT_IDLE_CPU]);
    if (fit->samples_at_limit > 0) {
        sentences_add(
            fit->notes,
            "%zu of %zu rows may be cut off at the CPU limit, and are left out of the CPU estimates.",
            fit->samples_at_limit, count);
    }
    return true;
}
