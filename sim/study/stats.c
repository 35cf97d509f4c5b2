#include "sim/study/stats.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

/* Sums taken in another order differ in their last digits, and would do so alike in every seed. */
#define ROUNDING 1e-9

Stats stats_of_result(const Result *result)
{
    Stats stats = {
        .of = {[STAT_COST] = result->cost,
               [STAT_P50] = result->latency.p50_s,
               [STAT_P95] = result->latency.p95_s,
               [STAT_P99] = result->latency.p99_s,
               [STAT_FAILED] = result->failed_share,
               [STAT_NODES] = result->nodes_max},
        .meets = result->meets,
    };
    for (size_t i = 0; i < result->workload_count; i++) {
        const WorkloadResult *workload = &result->workloads[i];
        stats.of[STAT_SCALE_EVENTS] += (double)(workload->scale_ups + workload->scale_downs);
        stats.of[STAT_POD_HOURS] += workload->pod_hours;
        stats.of[STAT_REPLICAS] = fmax(stats.of[STAT_REPLICAS], workload->replicas_max);
    }
    return stats;
}

Stats stats_of_workload(const WorkloadResult *workload)
{
    return (Stats){.of = {[STAT_COST] = workload->cost,
                          [STAT_P50] = workload->latency.p50_s,
                          [STAT_P95] = workload->latency.p95_s,
                          [STAT_P99] = workload->latency.p99_s,
                          [STAT_FAILED] = workload->requests > 0 ? workload->failed / workload->requests : 0,
                          [STAT_SCALE_EVENTS] = (double)(workload->scale_ups + workload->scale_downs),
                          [STAT_REPLICAS] = workload->replicas_max,
                          [STAT_POD_HOURS] = workload->pod_hours}};
}

static Spread spread_of(const double *values, size_t count)
{
    Spread spread = {NAN, NAN, NAN, NAN};
    if (count > 0) {
        spread.mean = gsl_stats_mean(values, 1, count);
        gsl_stats_minmax(&spread.min, &spread.max, values, 1, count);
    }
    if (count > 1) {
        spread.sd = gsl_stats_sd_m(values, 1, count, spread.mean);
    }
    return spread;
}

Spread stats_spread(const Stats *by_seed, size_t seeds, StatKind kind)
{
    g_autofree double *values = g_new(double, seeds);
    size_t count = 0;
    for (size_t i = 0; i < seeds; i++) {
        if (!isnan(by_seed[i].of[kind])) {
            values[count++] = by_seed[i].of[kind];
        }
    }
    return spread_of(values, count);
}

static double margin_of(Spread spread, size_t seeds)
{
    return gsl_cdf_tdist_Pinv(0.975, (double)seeds - 1) * spread.sd / sqrt((double)seeds);
}

Difference stats_difference(const Stats *before, const Stats *after, size_t seeds, StatKind kind)
{
    g_autofree double *steps = g_new(double, seeds);
    g_autofree double *log_ratios = g_new(double, seeds);
    bool by_ratio = stat_is_latency(kind);
    for (size_t i = 0; i < seeds; i++) {
        const double step = after[i].of[kind] - before[i].of[kind];
        if (isnan(step)) {
            return (Difference){CHANGE_UNKNOWN, NAN, NAN};
        }
        steps[i] = fabs(step) <= ROUNDING * fabs(before[i].of[kind]) ? 0 : step;
        log_ratios[i] = log1p(steps[i] / before[i].of[kind]);
        by_ratio = by_ratio && isfinite(log_ratios[i]);
    }
    const Spread spread = spread_of(steps, seeds);
    if (spread.min == 0 && spread.max == 0) {
        return (Difference){CHANGE_NONE, 0, seeds > 1 ? 0 : NAN};
    }
    if (seeds < 2) {
        return (Difference){CHANGE_UNKNOWN, spread.mean, NAN};
    }
    const Spread judged = by_ratio ? spread_of(log_ratios, seeds) : spread;
    const bool real = fabs(judged.mean) > margin_of(judged, seeds) && (judged.mean < 0) == (spread.mean < 0);
    const Change change = !real ? CHANGE_NOISE : spread.mean < 0 ? CHANGE_LOWER : CHANGE_HIGHER;
    return (Difference){change, spread.mean, margin_of(spread, seeds)};
}
