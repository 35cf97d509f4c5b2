/* `sweep`, from files in to files out. The expected figures are those of `run`. */
#include <criterion/criterion.h>

#include "sim/output/formats/gnuplot.h"
#include "test/support/program.h"

#define INPUTS " app.yaml --load 300 --duration 5m "
#define GRID "--vary hpa.target=40..60:10 --vary hpa.minReplicas=2,12,40"

static Scratch *with_app(void)
{
    return scratch_with_app("app.yaml", 2, 30);
}

Test(sweep, a_row_is_the_mean_of_its_runs_and_an_invalid_one_is_skipped)
{
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(json_t) all = program_json(scratch, 0, "sweep" INPUTS GRID " --engine flow --seed 7 --seeds 2");
    g_autoptr(json_t) first =
        program_json(scratch, 0, "run" INPUTS "--engine flow --set hpa.target=60 --seed 7");
    g_autoptr(json_t) second =
        program_json(scratch, 0, "run" INPUTS "--engine flow --set hpa.target=60 --seed 8");
    cr_assert_eq(json_array_size(json_at(all, "candidates")), 6);
    cr_assert_str_eq(json_string_value(json_at(all, "candidates.4.name")), "hpa.target=60 hpa.minReplicas=2");
    cr_assert_float_eq(json_number_at(all, "candidates.4.cost"),
                       (json_number_at(first, "cost") + json_number_at(second, "cost")) / 2, 1e-9);
    cr_assert_eq(json_array_size(json_at(all, "skipped")), 3);
    assert_says(json_string_value(json_at(all, "skipped.0.problem")), "maxReplicas");
}

Test(sweep, a_tolerance_that_the_release_drops_is_named)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) ran = program_run(
        scratch, 0,
        "sweep" INPUTS "--engine flow --kubernetes 1.33 --vary hpa.behavior.scaleUp.tolerance=0.01,0.3");
    assert_says(ran.out, "Kubernetes 1.33 drops");
}

Test(sweep, threads_change_nothing)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) one = program_run(scratch, 0, "sweep" INPUTS GRID " --engine flow --json --jobs 1");
    g_auto(Ran) four = program_run(scratch, 0, "sweep" INPUTS GRID " --engine flow --json --jobs 4");
    cr_assert_str_eq(one.out, four.out);
}

Test(sweep, auto_goes_by_the_cost_of_all_runs)
{
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(json_t) few = program_json(scratch, 0, "sweep" INPUTS "--vary hpa.target=50 --seeds 1");
    g_autoptr(json_t) many =
        program_json(scratch, 0, "sweep app.yaml --load 10000 --duration 5m --vary hpa.target=41..60:1");
    cr_assert_str_eq(json_string_value(json_at(few, "engine")), "requests");
    cr_assert_str_eq(json_string_value(json_at(many, "engine")), "flow");
}

Test(sweep, what_cannot_be_swept_is_refused)
{
    static const char *const CASES[][2] = {
        {"", "nothing to vary"},
        {"--vary hpa.target=40..60", "no step"},
        {"--vary hpa.maxReplica=3,4", "maxReplicas"},
        {"--vary hpa.target=1 --vary hpa.target=2", "twice"},
        {"--vary hpa.target=1..2000:1 --vary hpa.maxReplicas=1..2000:1", "a million"},
    };
    g_autoptr(Scratch) scratch = with_app();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *arguments = g_strconcat("sweep" INPUTS, CASES[i][0], NULL);
        g_auto(Ran) ran = program_run(scratch, 2, arguments);
        assert_says(ran.err, CASES[i][1]);
    }
}

Test(sweep, it_writes_a_table_a_heat_map_and_a_line)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) grid =
        program_run(scratch, 0, "sweep" INPUTS GRID " --engine flow --expect p95=10s --out grid");
    assert_says(grid.out, "6 of 6 combinations met");
    assert_says(grid.out, "Skipped");
    g_autofree char *table = program_file(scratch, "grid/candidates.csv");
    assert_says(table, "hpa.target,hpa.minReplicas,meets,cost,");
    assert_says(table, "\n60,40,false,,");
    if (!gnuplot_is_installed()) {
        cr_skip_test("gnuplot is not installed");
    }
    g_auto(Ran) line =
        program_run(scratch, 0, "sweep" INPUTS "--vary app.startup=1s,2s --engine flow --out line");
    g_autofree char *heat_map = program_file(scratch, "grid/plot.svg");
    g_autofree char *plot = program_file(scratch, "line/plot.svg");
    assert_says(heat_map, "hpa.minReplicas");
    assert_says(plot, "app.startup");
    assert_says(line.err, "plot.png");
}

Test(sweep, a_shard_that_merge_could_not_read_is_refused_before_it_runs)
{
    g_autoptr(Scratch) scratch = scratch_with_app("web.yaml", 1, 10);
    g_auto(Ran) ran = program_run(
        scratch, 2,
        "sweep web.yaml --vary hpa.target=1..1000:1 --vary hpa.maxReplicas=1..700:1 --shard 0/2 --json");
    assert_says(ran.err, "a shard of 350000 combinations");
}
