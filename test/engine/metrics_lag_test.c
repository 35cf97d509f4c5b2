/* From a change in load to what the HPA sees. The expected values follow from the periods of the scrapes and
 * syncs. */
#include <criterion/criterion.h>
#include <gsl/gsl_statistics_double.h>

#include "test/support/timeline.h"

#define PER_POD(name, value)                                                                                 \
    "{type: Pods, pods: {metric: {name: " name "}, target: {type: AverageValue, averageValue: " value "}}}"

/* By the slope of a counter: scrapes at 63 and 78 straddle a step at 73 by a third. */
Test(metrics_lag, cpu_is_the_mean_between_two_scrapes)
{
    g_autoptr(Played) played = play((SmallRun){.hpa = HPA_ON_CPU(1, 1, 50),
                                               .app = "load = curve.step { from = 300, to = 900, at = 73 }"});
    cr_expect_float_eq(played_at(played, 84)->hpa_sees, 0.3, 1e-9);
    cr_expect_float_eq(played_at(played, 85)->hpa_sees, 0.5, 0.011);
    cr_expect_float_eq(played_at(played, 100)->hpa_sees, 0.9, 1e-9);
}

static double median_lag_s(const char *control)
{
    enum {
        SEEDS = 201,
        STEP_S = 200
    };
    g_autoptr(Spec) spec =
        small_run_spec(&(SmallRun){.hpa = HPA_ON_CPU(1, 1, 50),
                                   .app = "load = curve.step { from = 10, to = 3000, at = 200 }",
                                   .scenario = control,
                                   .duration = "330s"},
                       NULL);
    double lags_s[SEEDS];
    for (int i = 0; i < SEEDS; i++) {
        g_autoptr(Result) result =
            small_run_result(spec, (RecordOptions){.seed = (uint64_t)i, .timeline = true});
        const Played played = {spec, result, &result->workloads[0]};
        lags_s[i] = FIRST_REACHING(&played, hpa_sees, 0.02, STEP_S) - STEP_S;
    }
    return gsl_stats_median(lags_s, 1, SEEDS);
}

/* Expected values: an independent Monte Carlo of the upstream timing rules in continuous time, 40,000 runs.
 */
Test(metrics_lag, the_median_lag_over_random_phases)
{
    cr_expect_float_eq(median_lag_s("control = {}"), 23, 2.5);
    cr_expect_float_eq(median_lag_s("control = { scrape_period = 60 }"), 45, 5);
}

/* By rate(): a step becomes a ramp as long as the window. */
Test(metrics_lag, a_rate_window_turns_a_step_into_a_ramp)
{
    g_autoptr(Played) played =
        play((SmallRun){.hpa = HPA_ON(1, 1, PER_POD("hits", "100")),
                        .app = "load = curve.step { from = 100, to = 500, at = 100 }, "
                               "metrics = { hits = { source = 'rps', window = '5m' } }"});
    cr_expect_float_eq(played_at(played, 10)->hpa_sees, 100, 0.01, "it starts with a history");
    cr_expect_float_eq(played_at(played, 250)->hpa_sees, 300, 10);
    cr_expect_float_eq(played_at(played, 415)->hpa_sees, 500, 0.1);
}

Test(metrics_lag, a_function_is_given_the_rate_since_its_last_call)
{
    g_autoptr(Played) played =
        play((SmallRun){.hpa = HPA_ON(1, 1, PER_POD("half", "100")),
                        .app = "load = curve.step { from = 100, to = 500, at = 100 }, "
                               "metrics = { half = function(s) return s.rps / 2 end }"});
    cr_expect_float_eq(played_at(played, 10)->hpa_sees, 50, 0.01);
    cr_expect_float_eq(played_at(played, 130)->hpa_sees, 250, 0.01);
}

/* metrics-server needs two scrapes after an outage: at 303 and 318, for the sync at 325. */
Test(metrics_lag, an_outage_empties_the_store)
{
    g_autoptr(Played) played = play((SmallRun){
        .hpa = HPA_ON_CPU(1, 1, 50), .scenario = "events = { { at = 60, metrics_outage = '4m' } }"});
    cr_expect_eq(FIRST_REACHING(played, hpa_sees, 0, 70), 325);
}
