/* The example's exports come from a simulation with 8 ms of CPU a request (docs/fit.md). */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "test/support/program.h"

#define EXPORT(series) " --observed '" series "=" SOURCE_DIR "/docs/own-data/" series ".json'"
#define FIT                                                                                                  \
    "fit '" SOURCE_DIR "/scenarios/surge/shop.yaml' --engine flow --seeds 1" EXPORT("rps")                   \
        EXPORT("cpu_cores") EXPORT("replicas")

Test(fit_output, the_scenario_repeats_the_backtest_with_what_was_given)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(
        scratch, "mine.lua",
        "return { control = { sync_period = '30s' }, policies = { few = { ['hpa.maxReplicas'] = 9 } },"
        " apps = { ['*'] = { metrics = { ['a\"\\n'] = 'rps', ['end'] = function() return 1 end } } } }");
    g_autoptr(json_t) fit = program_json(scratch, 0, FIT " mine.lua --set hpa.maxReplicas=20 --out fitted");
    cr_assert_float_eq(json_number_at(fit, "app.cpu_per_request"), 0.008, 0.0004);
    g_autofree char *scenario = program_file(scratch, "fitted/scenario.lua");
    assert_says(scenario, "sync_period = \"30s\"");
    assert_says(scenario, "policies, apps.*.metrics.end");
    g_autoptr(json_t) run = program_json(scratch, 0, "run fitted/scenario.lua --engine flow");
    const double pod_hours = json_number_at(fit, "backtest.simulated_pod_hours");
    cr_assert_float_eq(json_number_at(run, "workloads.shop.pod_hours"), pod_hours, 0.01 * pod_hours);
    g_autofree char *manifests = program_file(scratch, "fitted/fitted-manifests.yaml");
    assert_says(manifests, "maxReplicas: 20");
}

Test(fit_output, a_poor_fit_is_called_poor)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Ran) ran = program_run(scratch, 0, FIT " --set hpa.target=30 --out fitted");
    assert_says(ran.out, "fit is poor");
    cr_assert_null(strstr(ran.out, "poor fit"), "the verdict is said once");
    g_auto(Ran) later = program_run(scratch, 0, "run fitted/scenario.lua --engine flow --json");
    assert_says(later.out, "Fit of shop: The fit is poor");
    assert_says(later.out, "Latency is uncalibrated");
}

Test(fit_output, a_scenario_of_the_users_is_never_replaced)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "scenario.lua", "return {}");
    g_auto(Ran) ran = program_run(scratch, 3, FIT " --out .");
    assert_says(ran.err, "will not replace");
    g_autofree char *kept = program_file(scratch, "scenario.lua");
    cr_assert_str_eq(kept, "return {}");
}
