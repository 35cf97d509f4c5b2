/* The measurements come from runs with known costs and events, on another seed than the backtest's. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "sim/study/fit/fit_study.h"
#include "test/support/program.h"

#define SPIKE                                                                                                \
    "load = curve.spike { base = 100, peak = 500, at = '20m', rise = '2m', hold = '15m', fall = '2m' }"
#define FIT "fit app.yaml --observed truth/timeline.csv --engine flow --seeds 2 "

static Scratch *measured(const char *app, const char *events, int seed)
{
    Scratch *scratch = scratch_with_app("app.yaml", 2, 30);
    g_autofree char *scenario = g_strdup_printf(
        "return { manifests = { 'app.yaml' }, duration = '1h', apps = { web = { %s } }, events = { %s } }",
        app, events);
    scratch_write(scratch, "truth.lua", scenario);
    g_autofree char *arguments =
        g_strdup_printf("run truth.lua --engine flow --sample 15 --seed %d --out truth", seed);
    /* Without gnuplot on the path, no time goes into pictures. */
    Ran ran = program_run_in(scratch, (Surroundings){.path = ""}, 0, arguments);
    ran_clear(&ran);
    return scratch;
}

static const char *text_at(json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

Test(fit_backtest, clean_runs_do_not_diverge)
{
    for (int seed = 11; seed <= 12; seed++) {
        g_autoptr(Scratch) scratch = measured(SPIKE " * curve.noise { sd = '15%' }", "", seed);
        g_autoptr(json_t) fit = program_json(scratch, 0, FIT);
        cr_assert_eq(json_array_size(json_at(fit, "backtest.divergences")), 0);
        cr_assert_str_eq(text_at(fit, "quality"), "good", "%s", text_at(fit, "verdict"));
    }
}

/* Five pods can still serve the peak, so the divergence ends with the outage. */
Test(fit_backtest, a_metrics_outage_is_named_by_the_clock)
{
    g_autoptr(Scratch) scratch = measured(
        "load = curve.spike { base = 240, peak = 450, at = '20m', rise = '1m', hold = '15m', fall = '2m' }",
        "{ at = '19m', metrics_outage = '9m' }", 11);
    scratch_write(scratch, "dated.lua", "return { starts_at = '2026-03-02 08:00' }");
    g_autoptr(json_t) fit = program_json(scratch, 0, FIT "dated.lua");
    cr_assert_eq(json_array_size(json_at(fit, "backtest.divergences")), 1, "%s", text_at(fit, "verdict"));
    cr_assert_float_eq(json_number_at(fit, "backtest.divergences.0.start_s"), 21 * 60, 60);
    cr_assert_float_eq(json_number_at(fit, "backtest.divergences.0.end_s"), 29 * 60, 90);
    assert_says(text_at(fit, "backtest.divergences.0.start"), "2026-03-02T08:2");
    assert_says(text_at(fit, "backtest.divergences.0.message"), "had no metrics");
    cr_assert_str_neq(text_at(fit, "quality"), "good");
    g_auto(Ran) screen = program_run(scratch, 0, FIT "dated.lua");
    assert_says(screen.out, "2026-03-02 08:2");
}

Test(fit_backtest, start_up_cpu_is_kept_out_of_the_cost)
{
    g_autoptr(Scratch) scratch = measured("load = curve.sine { low = 60, high = 600, period = '20m' }, "
                                          "cpu_per_request = '6ms', startup = 75, startup_cpu = '800m'",
                                          "", 11);
    g_autoptr(json_t) fit = program_json(scratch, 0, FIT);
    cr_assert_float_eq(json_number_at(fit, "app.cpu_per_request"), 0.006, 0.0003);
    cr_assert_float_eq(json_number_at(fit, "app.startup_cpu"), 0.8, 0.15);
}

enum {
    ROWS = 240,
    STEP_S = 15
};

static void fill(Observed *observed, ObservedKind kind, double early, double late)
{
    observed->series[kind] = g_new(double, ROWS);
    for (int row = 0; row < ROWS; row++) {
        observed->series[kind][row] = row < ROWS * 3 / 4 ? early : late;
    }
}

/* Of an app with a target of 50% of one core, with the last quarter held out. */
static Fit *study(Observed *observed)
{
    g_autoptr(Scratch) scratch = scratch_with_app("app.yaml", 2, 30);
    g_autofree char *path = g_strdup(scratch_path(scratch, "app.yaml"));
    g_autoptr(GError) error = NULL;
    char duration[] = "1h";
    g_autoptr(Inputs) inputs =
        inputs_load(&(InputOptions){.files = (char *[]){path, NULL}, .duration = duration}, &error);
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, &error);
    const BacktestPlan plan = {
        .engine = ENGINE_FLOW, .first_seed = 1, .seeds = 1, .jobs = 1, .held_out_share = 0.25};
    Fit *fit = fit_study(inputs, spec, spec->workloads, observed, &plan, &error);
    cr_assert_not_null(fit);
    return fit;
}

Test(fit_backtest, the_held_out_end_is_not_fitted_and_decides)
{
    g_autoptr(Observed) observed = observed_new(ROWS, STEP_S);
    fill(observed, OBSERVED_RPS, 180, 180);
    fill(observed, OBSERVED_CPU_CORES, 1.8, 3.6);
    fill(observed, OBSERVED_REPLICAS, 4, 8);
    g_autoptr(Fit) fit = study(observed);
    cr_assert_float_eq(fit->app[FIT_CPU_PER_REQUEST].value, 0.01, 1e-6);
    cr_assert_float_eq(fit->held_out.pod_hours_error, -0.5, 0.05);
    cr_assert_eq(fit->quality, FIT_POOR);
    assert_says(g_array_index(fit->backtest.divergences, Divergence, 0).message, "200% of the CPU");
}

Test(fit_backtest, cpu_is_the_load_without_a_request_rate)
{
    g_autoptr(Observed) observed = observed_new(ROWS, STEP_S);
    fill(observed, OBSERVED_CPU_CORES, 1.8, 3.6);
    fill(observed, OBSERVED_REPLICAS, 4, 8);
    fill(observed, OBSERVED_P95_S, 9, 9);
    g_autoptr(Fit) fit = study(observed);
    cr_assert(observed->load_from_cpu && isnan(fit->held_out.p95_error));
    cr_assert_float_eq(fit->held_out.pod_hours_error, 0, 0.1);
}

Test(fit_backtest, a_p95_that_is_far_off_is_poor)
{
    g_autoptr(Observed) observed = observed_new(ROWS, STEP_S);
    fill(observed, OBSERVED_RPS, 180, 180);
    fill(observed, OBSERVED_CPU_CORES, 1.8, 1.8);
    fill(observed, OBSERVED_REPLICAS, 4, 4);
    fill(observed, OBSERVED_P95_S, 0.12, 0.01);
    g_autoptr(Fit) fit = study(observed);
    cr_assert_float_eq(fit->held_out.p95_error, 11, 1.5);
    cr_assert(fit->quality == FIT_POOR && !fit->latency_calibrated);
    assert_says(fit->reason, "p95");
}

Test(fit_backtest, an_empty_optional_column_is_left_out)
{
    g_autoptr(Scratch) scratch = scratch_with_app("app.yaml", 2, 30);
    g_autoptr(GString) table = g_string_new("t,rps,cpu_cores,replicas,p50_s,ready\n");
    for (int row = 0; row < 40; row++) {
        g_string_append_printf(table, "%d,60,0.6,2,,NaN\n", row * 60);
    }
    scratch_write(scratch, "observed.csv", table->str);
    g_auto(Ran) ran =
        program_run(scratch, 0, "fit app.yaml --observed observed.csv --engine flow --seeds 1 --json");
    assert_says(ran.out, "has fewer than two numbers");
}

Test(fit_backtest, explain_takes_clock_times)
{
    g_autoptr(Scratch) scratch = scratch_with_app("app.yaml", 2, 30);
    scratch_write(scratch, "dated.lua", "return { starts_at = '2026-03-02 23:50' }");
    const struct {
        const char *flags;
        int status;
        const char *says;
    } cases[] = {
        {"dated.lua --at 0:05", 0, "is 15m into the run"},
        {"dated.lua --at 00:55:30+01:00", 0, "is 5m30s into the run"},
        {"dated.lua --at '2026-03-03 00:10'", 0, "is 20m into the run"},
        {"dated.lua --at 23:00", 2, "outside the run"},
        {"dated.lua --at 23:55 --duration 2d", 2, "several days"},
        {"dated.lua --at 25:61", 2, "expected a time of the run"},
        {"--at 00:05", 2, "has no date"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *arguments =
            g_strconcat("explain app.yaml --load 50 --engine flow ", cases[i].flags, NULL);
        g_auto(Ran) ran = program_run(scratch, cases[i].status, arguments);
        assert_says(ran.err, cases[i].says);
    }
}
