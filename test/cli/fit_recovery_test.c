/* Expected values are those that the measurements were made with: by a formula, or by a run with known costs.
 */
#include <criterion/criterion.h>
#include <math.h>

#include "sim/study/fit/fit_estimate.h"
#include "test/support/program.h"
#include "test/support/small_run.h"

enum {
    ROWS = 480,
    STEP_S = 15,
};

#define COST_S 0.007
#define IDLE_CORES 0.04

static double load_at(int row)
{
    return 300 + 200 * sin(MAX(row, 0) / 13.0) + 60 * sin(MAX(row, 0) / 2.3);
}

static double pods_at(int row)
{
    return 6 + MAX(row, 0) / 40 % 3 * 2;
}

static Observed *measure(int late_rows)
{
    Observed *observed = observed_new(ROWS, STEP_S);
    for (ObservedKind kind = OBSERVED_RPS; kind <= OBSERVED_REPLICAS; kind++) {
        observed->series[kind] = g_new(double, ROWS);
    }
    for (int row = 0; row < ROWS; row++) {
        observed->series[OBSERVED_RPS][row] = load_at(row);
        observed->series[OBSERVED_REPLICAS][row] = pods_at(row);
        observed->series[OBSERVED_CPU_CORES][row] =
            COST_S * load_at(row - late_rows) + IDLE_CORES * pods_at(row - late_rows);
    }
    return observed;
}

static Fit *fit_of(const Observed *observed, int64_t limit_millicores)
{
    const Container container = {.limits = {{limit_millicores, RESOURCE_UNSET, RESOURCE_UNSET}}};
    const ContainerUse use = {0};
    const WorkloadSpec workload = {.pod = {.containers = &container, .container_count = 1},
                                   .app.containers = &use};
    Fit *fit = fit_new("web");
    cr_assert(fit_cpu(fit, &(Evidence){observed, &workload, NULL}, NULL));
    return fit;
}

static bool covers(Estimate estimate, double truth)
{
    return estimate.low <= truth && truth <= estimate.high;
}

Test(fit, finds_costs_and_lag_despite_gaps_and_the_limit)
{
    for (int late_rows = 0; late_rows <= 6; late_rows += 3) {
        g_autoptr(Observed) observed = measure(late_rows);
        double *cpu = observed->series[OBSERVED_CPU_CORES];
        for (int row = 0; row < ROWS; row++) {
            cpu[row] = row % 50 < 5 ? NAN : fmin(cpu[row], 0.45 * pods_at(row - late_rows));
        }
        g_autoptr(Fit) fit = fit_of(observed, 450);
        cr_assert_float_eq(fit->app[FIT_CPU_PER_REQUEST].value, COST_S, 1e-7);
        cr_assert_float_eq(fit->app[FIT_IDLE_CPU].value, IDLE_CORES, 1e-5);
        cr_assert_float_eq(fit->lag_s.value, late_rows * STEP_S, 1e-9);
        cr_assert(fit->samples_at_limit > 0 && fit->samples_missing == 50);
    }
}

Test(fit, intervals_hold_the_truth_under_correlated_noise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int covered = 0;
    for (int trial = 0; trial < 50; trial++) {
        g_autoptr(Observed) observed = measure(2);
        double noise = 0;
        for (int row = 0; row < ROWS; row++) {
            noise = 0.9 * noise + g_rand_double_range(random, -0.04, 0.04);
            observed->series[OBSERVED_CPU_CORES][row] *= 1 + noise;
        }
        g_autoptr(Fit) fit = fit_of(observed, RESOURCE_UNSET);
        covered += covers(fit->app[FIT_CPU_PER_REQUEST], COST_S) + covers(fit->app[FIT_IDLE_CPU], IDLE_CORES);
        cr_assert_lt(fit->app[FIT_CPU_PER_REQUEST].high, 1.25 * COST_S);
    }
    cr_assert_geq(covered, 88, "%d of 100", covered);
}

Test(fit, intervals_hold_the_truth_when_pods_use_cpu_before_they_are_ready)
{
    g_autoptr(Observed) observed = measure(0);
    observed->series[OBSERVED_READY] = g_new(double, ROWS);
    for (int row = 0; row < ROWS; row++) {
        observed->series[OBSERVED_READY][row] = fmin(pods_at(row), pods_at(row - 20));
    }
    g_autoptr(Fit) fit = fit_of(observed, RESOURCE_UNSET);
    cr_assert(covers(fit->app[FIT_CPU_PER_REQUEST], COST_S) && covers(fit->app[FIT_IDLE_CPU], IDLE_CORES));
}

Test(fit, a_flat_load_cannot_separate_idle_cpu)
{
    g_autoptr(Observed) observed = measure(0);
    for (int row = 0; row < ROWS; row++) {
        observed->series[OBSERVED_RPS][row] = 100;
        observed->series[OBSERVED_REPLICAS][row] = 4;
        observed->series[OBSERVED_CPU_CORES][row] = 0.86;
    }
    g_autoptr(Fit) fit = fit_of(observed, RESOURCE_UNSET);
    cr_assert_float_eq(fit->app[FIT_CPU_PER_REQUEST].value, 0.0086, 1e-9);
    cr_assert(isnan(fit->app[FIT_IDLE_CPU].low) && isnan(fit->lag_s.value));
    assert_says((const char *)fit->notes->pdata[0], "separate idle CPU");
}

/* Most requests fit into the quota and run at full speed. Slowed evenly, they would take all of the p50. */
Test(fit, finds_the_wait_under_a_cpu_limit)
{
    const SmallRun run = {.resources = "limits: {cpu: 200m}",
                          .duration = "4h",
                          .app = "load = 2, arrivals = 'poisson', cpu_per_request = '5ms', "
                                 "wait_per_request = dist.lognormal { mean = '10ms', cv = 0.5 }"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) truth = small_run_result(spec, (RecordOptions){.engine = ENGINE_REQUESTS, .seed = 1});
    const double values[OBSERVED_KINDS] = {[OBSERVED_RPS] = 2,
                                           [OBSERVED_REPLICAS] = 1,
                                           [OBSERVED_P50_S] = truth->latency.p50_s,
                                           [OBSERVED_P95_S] = truth->latency.p95_s};
    g_autoptr(Observed) observed = observed_new(ROWS, STEP_S);
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        observed->series[kind] = values[kind] > 0 ? g_new(double, ROWS) : NULL;
        for (int row = 0; observed->series[kind] && row < ROWS; row++) {
            observed->series[kind][row] = values[kind];
        }
    }
    g_autoptr(Fit) fit = fit_new("web");
    fit->app[FIT_CPU_PER_REQUEST].value = 0.005;
    fit->app[FIT_IDLE_CPU].value = 0;
    fit_wait(fit, &(Evidence){observed, spec->workloads, NULL});
    cr_assert_float_eq(fit->app[FIT_WAIT_PER_REQUEST].value, 0.01, 0.001);
}

/* A run's timeline has the columns of measurements, under the same names. */
static void measure_a_run(Scratch *scratch)
{
    program_write_app(scratch, "app.yaml", "web", 2, 30);
    Ran ran = program_run(scratch, 0,
                          "run app.yaml --load 'curve.sine { low = 80, high = 700, period = \"40m\" }' "
                          "--duration 1h --engine flow --sample 5 --set app.cpu_per_request=7ms --set "
                          "app.idle_cpu=40m --set app.startup=40 "
                          "--set app.memory=200Mi --json --out truth");
    ran_clear(&ran);
}

Test(fit, recovers_a_run_and_calls_other_manifests_poor)
{
    g_autoptr(Scratch) scratch = scratch_new();
    measure_a_run(scratch);
    g_autoptr(json_t) fit =
        program_json(scratch, 0, "fit app.yaml --observed truth/timeline.csv --seeds 2 --engine flow");
    cr_assert_float_eq(json_number_at(fit, "app.cpu_per_request"), COST_S, COST_S * 0.05);
    cr_assert_float_eq(json_number_at(fit, "app.idle_cpu"), IDLE_CORES, 0.015);
    cr_assert_float_eq(json_number_at(fit, "app.startup"), 40, 5);
    cr_assert_lt(json_number_at(fit, "backtest.replica_mae"), 0.5);
    program_write_app(scratch, "api.yaml", "api", 1, 3);
    g_auto(Ran) other = program_run(scratch, 0,
                                    "fit app.yaml api.yaml --workload web --observed truth/timeline.csv "
                                    "--seeds 2 --engine flow --set hpa.target=25");
    g_autofree char *lower = g_ascii_strdown(other.out, -1);
    assert_says(lower, "poor");
    assert_says(lower, "uncalibrated");
}

/* An exponential CPU time of mean 1 ms and an exponential wait of mean 80 ms; the sum's quantiles are within
 * 0.1 ms of the wait's plus 1 ms. */
Test(fit, finds_the_wait_and_the_memory)
{
    g_autoptr(Observed) observed = measure(0);
    for (ObservedKind kind = OBSERVED_MEMORY_BYTES; kind <= OBSERVED_P95_S; kind++) {
        observed->series[kind] = g_new(double, ROWS);
    }
    for (int row = 0; row < ROWS; row++) {
        observed->series[OBSERVED_CPU_CORES][row] = 0.001 * load_at(row);
        observed->series[OBSERVED_P50_S][row] = 0.001 - 0.08 * log(0.5);
        observed->series[OBSERVED_P95_S][row] = 0.001 - 0.08 * log(0.05);
        observed->series[OBSERVED_MEMORY_BYTES][row] = 1e8 * pods_at(row) + 2e6 * 0.081 * load_at(row);
    }
    const Container container = {.limits = RESOURCES_UNSET};
    const ContainerUse use = {0};
    const WorkloadSpec workload = {
        .pod = {.containers = &container, .container_count = 1, .limits = RESOURCES_UNSET},
        .app = {.containers = &use, .model.workers = SERVER_UNLIMITED}};
    const Evidence evidence = {observed, &workload, NULL};
    g_autoptr(Fit) fit = fit_of(observed, RESOURCE_UNSET);
    fit_wait(fit, &evidence);
    fit_memory(fit, &evidence);
    cr_assert_float_eq(fit->app[FIT_WAIT_PER_REQUEST].value, 0.08, 0.004);
    cr_assert_float_eq(fit->app[FIT_MEMORY_BASE].value, 1e8, 1e5);
    cr_assert_float_eq(fit->app[FIT_MEMORY_PER_REQUEST].value, 2e6, 1e5);
}

Test(fit, cpu_of_zero_under_load_is_a_gap)
{
    g_autoptr(Observed) observed = measure(0);
    for (int row = 0; row < ROWS; row += 10) {
        observed->series[OBSERVED_CPU_CORES][row] = 0;
    }
    g_autoptr(Fit) fit = fit_of(observed, RESOURCE_UNSET);
    cr_assert_float_eq(fit->app[FIT_CPU_PER_REQUEST].value, COST_S, 1e-7);
    cr_assert_eq(fit->samples_missing, ROWS / 10);
}

Test(fit, wrong_units_are_refused)
{
    const struct {
        ObservedKind kind;
        double value;
        const char *cause;
    } cases[] = {{OBSERVED_MEMORY_BYTES, 1024, "MiB"}, {OBSERVED_P50_S, 9, "milliseconds"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Observed) observed = measure(0);
        observed->series[cases[i].kind] = g_new(double, ROWS);
        for (int row = 0; row < ROWS; row++) {
            observed->series[cases[i].kind][row] = cases[i].value;
        }
        g_autoptr(Fit) fit = fit_of(observed, RESOURCE_UNSET);
        g_autoptr(GError) error = NULL;
        const WorkloadSpec workload = {0};
        cr_assert_not(fit_check_units(fit, &(Evidence){observed, &workload, NULL}, &error));
        assert_says(error->message, cases[i].cause);
    }
}

/* Pods take 20 s, which rows of 15 s show as one row twice in three times, and else as two. */
Test(fit, start_up_is_finer_than_a_row_despite_a_gap)
{
    g_autoptr(Observed) observed = measure(0);
    double *ready = observed->series[OBSERVED_READY] = g_new(double, ROWS);
    for (int row = 0; row < ROWS; row++) {
        ready[row] = row >= 250 && row < 350 ? NAN : pods_at(row - (row / 120 == 1 ? 2 : 1));
    }
    const Container container = {.limits = RESOURCES_UNSET, .requests = RESOURCES_UNSET};
    const ContainerUse use = {0};
    const WorkloadSpec workload = {
        .pod = {.containers = &container, .container_count = 1, .limits = RESOURCES_UNSET},
        .app.containers = &use};
    const ControlSpec control = {0};
    g_autoptr(Fit) fit = fit_new("web");
    fit_startup(fit, &(Evidence){observed, &workload, &control});
    cr_assert_float_eq(fit->app[FIT_STARTUP].value, 20, 0.01);
}

/* One pod at half of its limit, of which only p95 and the throttled periods are measured. */
Test(fit, finds_the_spread_of_the_cost)
{
    const struct {
        const char *cost;
        double cv;
    } cases[] = {{"dist.fixed('5ms')", 0}, {"dist.lognormal { mean = '5ms', cv = 2 }", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *app = g_strdup_printf("load = 30, cpu_per_request = %s", cases[i].cost);
        SmallRun run = {.resources = "limits: {cpu: 300m}", .duration = "30m", .app = app};
        g_autoptr(Spec) spec = small_run_spec(&run, NULL);
        g_autoptr(Result) truth =
            small_run_result(spec, (RecordOptions){.engine = ENGINE_REQUESTS, .seed = 2});
        const double values[OBSERVED_KINDS] = {[OBSERVED_RPS] = 30,
                                               [OBSERVED_REPLICAS] = 1,
                                               [OBSERVED_P95_S] = truth->latency.p95_s,
                                               [OBSERVED_THROTTLED_SHARE] =
                                                   truth->workloads->throttled_share};
        g_autoptr(Observed) observed = observed_new(8, STEP_S);
        for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
            observed->series[kind] = values[kind] > 0 ? g_new(double, observed->count) : NULL;
            for (size_t row = 0; observed->series[kind] && row < observed->count; row++) {
                observed->series[kind][row] = values[kind];
            }
        }
        WorkloadSpec workload = spec->workloads[0];
        workload.app.model.cpu_per_request = (Dist){DIST_EXPONENTIAL, 0.005, 1};
        g_autoptr(Fit) fit = fit_new("web");
        fit->app[FIT_CPU_PER_REQUEST].value = 0.005;
        fit->app[FIT_IDLE_CPU].value = 0;
        fit_wait(fit, &(Evidence){observed, &workload, NULL});
        cr_assert(fabs(fit->cpu_cv - cases[i].cv) <= 0.5, "cv %g for %g", fit->cpu_cv, cases[i].cv);
    }
}
