/* What `tune` finds, checked against plain runs and the arithmetic of the HPA. */
#include <criterion/criterion.h>
#include <math.h>

#include "test/support/program.h"

#define TUNE "tune scenario.lua --engine flow --drills none "
#define STEADY "load = 200, cpu_per_request = '10ms'"

/* With STEADY, two cores of work on pods of one core each. */
static Scratch *scenario(int min_replicas, const char *app)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", min_replicas, 12);
    g_autofree char *text = g_strdup_printf(
        "return { manifests = { 'app.yaml' }, duration = '5m', apps = { web = { %s } } }\n", app);
    scratch_write(scratch, "scenario.lua", text);
    return scratch;
}

static bool mentions(json_t *json, const char *path, const char *words)
{
    g_autofree char *text = json_dumps(json_at(json, path), JSON_ENCODE_ANY);
    return strstr(text, words) != NULL;
}

/* An M/M/1 pod has a p95 of ln(20) / (100 - rate): 90 ms on three pods, 60 ms on four, 50 ms on five. */
Test(tune_search, finds_the_fewest_pods_that_queueing_theory_allows)
{
    g_autoptr(Scratch) scratch = scenario(8, STEADY);
    g_autoptr(json_t) tuned =
        program_json(scratch, 0, TUNE "--set hpa.target=90 --vary hpa.minReplicas=3..8 --expect p95=75ms");
    cr_assert_eq(json_integer_value(json_object_get(json_at(tuned, "best.settings"), "hpa.minReplicas")), 4);
    cr_assert_float_eq(json_number_at(tuned, "best.cost") / json_number_at(tuned, "baseline.cost"), 0.5,
                       0.01);
    cr_assert_float_eq(json_number_at(tuned, "effects.0.taken_back.cost.mean"),
                       json_number_at(tuned, "best.cost"), 1e-4);
    /* Four pods pass 75 ms at 60 requests a second each. */
    cr_assert_float_eq(json_number_at(tuned, "best.load_scale"), 1.2, 0.051);
}

Test(tune_search, changes_nothing_that_makes_no_difference)
{
    g_autoptr(Scratch) scratch = scenario(8, STEADY);
    g_autoptr(json_t) tuned =
        program_json(scratch, 0,
                     TUNE "--vary hpa.minReplicas=6,8 --expect p95=75ms "
                          "--vary hpa.behavior.scaleUp.stabilizationWindowSeconds=60,0,30");
    cr_assert_eq(json_object_size(json_at(tuned, "best.settings")), 1);
}

Test(tune_search, without_expectations_latency_may_not_grow)
{
    g_autoptr(Scratch) scratch = scenario(8, STEADY);
    g_autoptr(json_t) tuned = program_json(scratch, 0, TUNE "--vary hpa.minReplicas=4,6,8");
    cr_assert_eq(json_number_at(tuned, "best.cost"), json_number_at(tuned, "baseline.cost"));
    cr_assert(mentions(tuned, "notes", "No `expect` bounds"));
}

/* Two pods serve 200 of 220 requests a second. The rest wait, and none fails. */
Test(tune_search, does_not_win_by_leaving_work_unfinished)
{
    g_autoptr(Scratch) scratch = scenario(1, "load = 220, cpu_per_request = '10ms', timeout = '1h'");
    g_autoptr(json_t) tuned = program_json(
        scratch, 0, TUNE "--vary hpa.minReplicas=2,3 --vary hpa.maxReplicas=2,3 --expect failed=1%");
    cr_assert_eq(json_integer_value(json_object_get(json_at(tuned, "best.settings"), "hpa.maxReplicas")), 3);
}

Test(tune_search, admits_a_goal_below_the_service_time)
{
    g_autoptr(Scratch) scratch = scenario(2, STEADY);
    g_autoptr(json_t) tuned = program_json(scratch, 1, TUNE "--vary hpa.minReplicas=2,12 --expect p95=1ms");
    cr_assert(json_is_null(json_at(tuned, "best")));
    cr_assert(mentions(tuned, "missed", "p95"));
    cr_assert(mentions(tuned, "nearest.settings", "12"));
}

Test(tune_search, own_ranges_suit_the_release_and_any_number_of_threads)
{
    g_autoptr(Scratch) scratch = scenario(8, STEADY);
    g_auto(Ran) one =
        program_run(scratch, 0, TUNE "--expect p95=75ms --kubernetes 1.32 --seeds 1 --json --jobs 1");
    g_auto(Ran) many =
        program_run(scratch, 0, TUNE "--expect p95=75ms --kubernetes 1.32 --seeds 1 --json --jobs 3");
    cr_assert_str_eq(one.out, many.out);
    assert_says(one.out, "hpa.behavior.scaleDown.stabilizationWindowSeconds");
    cr_assert_null(strstr(one.out, "scaleUp.tolerance"));
}

Test(tune_search, confirms_with_the_same_engine_on_other_seeds)
{
    g_autoptr(Scratch) scratch = scenario(4, "load = 20");
    g_autoptr(json_t) tuned =
        program_json(scratch, 0, "tune scenario.lua --vary hpa.minReplicas=2,4 --expect p95=1s");
    cr_assert_str_eq(json_string_value(json_at(tuned, "search.engine")), "flow");
    cr_assert_str_eq(json_string_value(json_at(tuned, "engine")), "flow");
    cr_assert_gt(json_number_at(tuned, "seed"), json_number_at(tuned, "search.seeds"));
}

Test(tune_search, skips_what_is_refused_unless_all_is)
{
    g_autoptr(Scratch) scratch = scenario(2, STEADY);
    g_autoptr(json_t) tuned = program_json(scratch, 0, TUNE "--vary hpa.minReplicas=3,13 --expect p95=1s");
    cr_assert_eq(json_number_at(tuned, "search.invalid"), 1);
    g_auto(Ran) ran = program_run(scratch, 2, TUNE "--vary hpa.minReplica=3,4");
    assert_says(ran.err, "minReplicas");
}

/* M/M/1: p95 is 40 ms on eight pods and 90 ms on three, which are full at 1.5 times the load. */
Test(tune_search, warns_of_what_the_goal_does_not_bound)
{
    g_autoptr(Scratch) scratch = scenario(8, STEADY);
    g_autoptr(json_t) tuned =
        program_json(scratch, 0, TUNE "--set hpa.target=90 --vary hpa.minReplicas=3,8 --expect p50=23ms");
    cr_assert(mentions(tuned, "headline", "p95 rises from"));
    cr_assert(mentions(tuned, "headline", "little headroom"));
    cr_assert_not(mentions(tuned, "headline", "p50 rises"));
}

Test(tune_search, keeps_no_setting_whose_effect_is_noise)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(json_t) tuned = program_json(
        scratch, 0,
        "tune '" SOURCE_DIR "/scenarios/surge/scenario.lua' --engine flow --set app.probes=separate "
        "--set app.on_sigterm=serve --set app.abandoned=dropped "
        "--vary hpa.minReplicas=5 --vary hpa.target=90 --vary hpa.behavior.scaleUp.tolerance=0.1,0.2 "
        "--vary hpa.behavior.scaleUp.stabilizationWindowSeconds=30 --vary "
        "hpa.behavior.scaleDown.stabilizationWindowSeconds=30");
    cr_assert(mentions(tuned, "best.settings", "hpa.target"));
    cr_assert_not(mentions(tuned, "best.settings", "tolerance"));
}

Test(tune_search, prints_the_flags_that_repeat_a_made_up_load)
{
    g_autoptr(Scratch) scratch = scenario(2, STEADY);
    program_write_app(scratch, "cart.yaml", "cart", 3, 12);
    const char *const inputs[] = {"app.yaml", "app.yaml cart.yaml"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autofree char *tune = g_strdup_printf("tune %s --engine flow --vary web:hpa.target=50", inputs[i]);
        g_autoptr(json_t) tuned = program_json(scratch, 0, tune);
        cr_assert(mentions(tuned, "headline", "Do not ship"));
        g_autofree char *plain =
            g_strdup_printf("run %s --engine flow --set web:app.arrivals=even", inputs[i]);
        g_autofree char *patched = g_strdup_printf("%s --set web:hpa.target=80 %s", plain,
                                                   json_string_value(json_at(tuned, "made_up_load_flags")));
        g_autoptr(json_t) before = program_json(scratch, 0, plain);
        g_autoptr(json_t) after = program_json(scratch, 0, patched);
        cr_assert_float_eq(json_number_at(before, "workloads.web.requests"),
                           json_number_at(after, "workloads.web.requests"), 1);
    }
}

Test(tune_search, names_the_gate_that_tolerances_lack)
{
    g_autoptr(Scratch) scratch = scenario(2, STEADY);
    g_autoptr(json_t) own = program_json(scratch, 0, TUNE "--kubernetes 1.34 --seeds 1");
    cr_assert(mentions(own, "feature_gates", "left out"));
    g_autoptr(json_t) varied =
        program_json(scratch, 0, TUNE "--kubernetes 1.32 --vary hpa.behavior.scaleUp.tolerance=0,0.2");
    cr_assert(mentions(varied, "feature_gates", "is dropped"));
}

Test(tune_search, shows_whole_paths_and_the_time_of_a_request)
{
    g_autoptr(Scratch) scratch = scenario(8, STEADY);
    g_auto(Ran) missed = program_run(scratch, 1, TUNE "--vary hpa.minReplicas=12 --expect p95=1ms");
    assert_says(missed.out, "A request to web takes 10ms");
    g_auto(Ran) met = program_run(scratch, 0,
                                  TUNE "--set hpa.minReplicas=2 --set app.start=12 --expect p95=1s --vary "
                                       "hpa.behavior.scaleDown.stabilizationWindowSeconds=30");
    assert_says(met.out, "  hpa.behavior.scaleDown.stabilizationWindowSeconds  ");
}

/* One pod serves half of the load, so most requests wait until they time out. Four meet every goal here. */
#define ONE_OR_FOUR "--set hpa.minReplicas=1 --set app.start=4 --vary hpa.maxReplicas=1,4 "

Test(tune_search, a_clear_miss_is_stopped_and_shows_no_stats)
{
    g_autoptr(Scratch) scratch = scenario(4, STEADY);
    const char *const goals[] = {"--expect p95=150ms", "--expect failed=1%", "--expect backlog=100",
                                 "--expect p95=200ms --expect window=1m", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(goals); i++) {
        g_autofree char *tune = g_strconcat(TUNE ONE_OR_FOUR, goals[i], NULL);
        g_autoptr(json_t) tuned = program_json(scratch, 0, tune);
        json_t *one = json_at(tuned, "candidates.1");
        cr_assert(json_is_true(json_at(one, "stopped")), "%s", goals[i]);
        cr_assert(json_is_false(json_at(one, "meets")) && json_is_false(json_at(one, "on_front")));
        cr_assert(json_is_null(json_at(one, "cost")) && json_is_null(json_at(one, "p95_s")));
        cr_assert(json_is_false(json_at(tuned, "candidates.2.stopped")), "%s", goals[i]);
    }
}

/* Two pods fail a fifth of 250 requests a second while the load lasts, which is far more than 4 times 2%. The
 * calm that follows brings the run's share under 2%. */
Test(tune_search, a_bad_start_that_the_rest_makes_up_for_is_not_stopped)
{
    g_autoptr(Scratch) scratch = scenario(
        2, "load = function(t) return t < 30 and 250 or 100 end, cpu_per_request = '10ms', max_waiting = 10");
    g_autoptr(json_t) tuned =
        program_json(scratch, 0, TUNE "--duration 30m --vary hpa.maxReplicas=2 --expect failed=2%");
    cr_assert(json_is_true(json_at(tuned, "candidates.1.meets")));
}

Test(tune_search, the_effect_of_a_setting_comes_from_whole_runs)
{
    g_autoptr(Scratch) scratch = scenario(1, STEADY);
    g_autoptr(json_t) tuned =
        program_json(scratch, 0,
                     TUNE "--set hpa.maxReplicas=1 --vary hpa.maxReplicas=1,8 "
                          "--set app.start=1 --vary app.start=1,4 --expect p95=150ms --expect window=1m");
    cr_assert_eq(json_array_size(json_at(tuned, "effects")), 2);
    cr_assert_gt(json_number_at(tuned, "effects.0.taken_back.p95_s.mean"), 1);
    cr_assert_gt(json_number_at(tuned, "effects.1.taken_back.p95_s.mean"), 1);
}
