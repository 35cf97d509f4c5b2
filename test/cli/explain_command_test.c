/* `explain`. Expected times are worked out by hand from the periods and phases below. */
#include <criterion/criterion.h>

#include "test/support/program.h"

/* 10 ms a request at a target of half a core: 140 a second need 3 pods and 290 need 6. Scrapes come at
 * 3 + 15n and syncs at 10 + 15n, so a step at 63 is scraped at 78 and acted on at 85. */
#define EXACT                                                                                                \
    " app.yaml --engine flow --duration 20m --set app.arrivals=even --set app.startup=40s "                  \
    "--set control.housekeeping=0 --set control.scrape_phase=3 --set control.sync_phase=10 "                 \
    "--set control.pod_start=0 --set control.endpoint_delay=0 "
#define UP EXACT "--load 'curve.steps { {0, 140}, {63, 290} }' "
#define DOWN EXACT "--load 'curve.steps { {0, 290}, {63, 140} }' "

static json_t *explain(const char *arguments)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 10);
    g_autofree char *line = g_strconcat("explain ", arguments, NULL);
    return program_json(scratch, 0, line);
}

Test(explain, a_step_waits_for_scrape_sync_and_start)
{
    g_autoptr(json_t) result = explain(UP);
    cr_assert_eq(json_array_size(json_at(result, "episodes")), 1);
    cr_assert_eq(json_number_at(result, "episodes.0.start_s"), 63);
    cr_assert_eq(json_number_at(result, "episodes.0.stages.metrics"), 15);
    cr_assert_eq(json_number_at(result, "episodes.0.stages.sync"), 7);
    cr_assert_eq(json_number_at(result, "episodes.0.stages.startup"), 40);
    cr_assert_float_eq(json_number_at(result, "episodes.0.requests"),
                       290 * json_number_at(result, "episodes.0.lag_s"), 1);
    cr_assert_str_eq(json_string_value(json_at(result, "episodes.0.end")), "caught_up");
}

Test(explain, the_remedy_is_what_its_own_run_gives)
{
    g_autoptr(json_t) result = explain(UP "--set hpa.behavior.scaleUp.stabilizationWindowSeconds=180");
    cr_assert_str_eq(json_string_value(json_at(result, "episodes.0.remedy.setting")),
                     "hpa.behavior.scaleUp.stabilizationWindowSeconds=0");
    g_autoptr(json_t) mended = explain(UP "--set hpa.behavior.scaleUp.stabilizationWindowSeconds=0");
    cr_assert_eq(json_number_at(result, "episodes.0.remedy.lag_s"),
                 json_number_at(mended, "episodes.0.lag_s"));
}

/* The second step comes long after the first, and is the milder. */
Test(explain, a_remedy_is_measured_over_the_whole_run)
{
    const char *const run = EXACT "--load 'curve.steps { {0, 140}, {63, 290}, {903, 400} }' ";
    g_autoptr(json_t) result = explain(run);
    g_autofree char *line =
        g_strconcat(run, "--set ", json_string_value(json_at(result, "episodes.0.remedy.setting")), NULL);
    g_autoptr(json_t) mended = explain(line);
    cr_assert_eq(json_number_at(result, "episodes.0.remedy.run_lag_s"),
                 json_number_at(mended, "episodes.0.lag_s") + json_number_at(mended, "episodes.1.lag_s"));
}

/* With jobs that come by chance, any change of timing deals the shortages out anew. */
Test(explain, a_shortage_that_moves_is_not_cured)
{
    for (int seed = 1; seed <= 2; seed++) {
        g_autofree char *line = g_strdup_printf(
            "'" SOURCE_DIR "/scenarios/keda/scenario.lua' --load 8 --duration 40m --seed %d", seed);
        g_autoptr(json_t) result = explain(line);
        const json_t *list = json_at(result, "episodes");
        double all_s = 0;
        for (size_t i = 0; i < json_array_size(list); i++) {
            all_s += json_number_at(json_array_get(list, i), "lag_s");
        }
        size_t offered = 0;
        for (size_t i = 0; i < json_array_size(list); i++) {
            json_t *episode = json_array_get(list, i);
            if (json_is_object(json_object_get(episode, "remedy"))) {
                const double gain_s =
                    json_number_at(episode, "lag_s") - json_number_at(episode, "remedy.lag_s");
                cr_assert_gt(all_s - json_number_at(episode, "remedy.run_lag_s"), gain_s / 2);
                offered++;
            }
        }
        cr_assert_gt(offered, 0);
    }
}

Test(explain, a_maximum_that_is_too_low_never_catches_up)
{
    g_autoptr(json_t) result = explain(UP "--set hpa.maxReplicas=3");
    cr_assert_eq(json_number_at(result, "episodes.0.stages.max_replicas"), 1200 - 63);
    cr_assert_str_eq(json_string_value(json_at(result, "episodes.0.end")), "unfinished");
}

/* The last high recommendation, at 70, leaves the 300 s window at 370 or one sync later. */
Test(explain, a_scale_down_waits_for_its_window_or_never_comes)
{
    g_autoptr(json_t) late = explain(DOWN);
    cr_assert_eq(json_array_size(json_at(late, "episodes")), 0);
    cr_assert_float_eq(json_number_at(late, "scale_downs.0.stages.stabilization"), 292.5, 7.5);
    g_autoptr(json_t) never = explain(DOWN "--set hpa.behavior.scaleDown.selectPolicy=Disabled");
    cr_assert_eq(json_number_at(never, "scale_downs.0.spare_pod_s"), 3 * (1200 - 63));
    cr_assert_str_eq(json_string_value(json_at(never, "scale_downs.0.remedy.setting")),
                     "hpa.behavior.scaleDown.selectPolicy=Max");
}

Test(explain, chance_arrivals_are_no_episode)
{
    g_autoptr(json_t) result = explain("app.yaml --load 125 --duration 10m --engine requests");
    cr_assert_eq(json_array_size(json_at(result, "episodes")), 0);
}

Test(explain, stages_sum_to_the_lag_on_any_seed)
{
    for (int seed = 1; seed <= 4; seed++) {
        g_autofree char *line =
            g_strdup_printf("app.yaml --engine flow --seed %d --set app.startup=%ds", seed, 17 * seed);
        g_autoptr(json_t) result = explain(line);
        json_t *all = json_at(result, "episodes");
        cr_assert_gt(json_array_size(all), 0);
        json_array_extend(all, json_at(result, "scale_downs"));
        for (size_t i = 0; i < json_array_size(all); i++) {
            json_t *episode = json_array_get(all, i), *seconds;
            const char *stage;
            double sum_s = 0;
            json_object_foreach(json_at(episode, "stages"), stage, seconds)
            {
                cr_assert_geq(json_number_value(seconds), 0, "%s", stage);
                sum_s += json_number_value(seconds);
            }
            cr_assert_float_eq(sum_s, json_number_at(episode, "lag_s"), 1e-6);
        }
    }
}

Test(explain, the_screens_name_the_longest_stage)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 10);
    g_auto(Ran) explained = program_run(scratch, 0, "explain" UP);
    assert_says(explained.out, "web at 1m3s: too few pods for");
    assert_says(explained.out, "--set app.startup=20s");
    g_auto(Ran) ran = program_run(scratch, 0, "run" UP);
    assert_says(ran.out, "at 1m3s (start-up: 40s)");
}

/* Its generated HPA lacks some of the settings that its stages suggest. */
Test(explain, a_workload_behind_a_wake_proxy_gets_its_own_settings)
{
    g_autoptr(json_t) result = explain("'" SOURCE_DIR "/scenarios/sleeping-web/scenario.lua' --engine flow");
    cr_assert_gt(json_array_size(json_at(result, "scale_downs")), 0);
}

#define SCENARIO(name) "'" SOURCE_DIR "/scenarios/" name "/scenario.lua' "

/* The scenario's pods start in 30 s, and are killed because probes wait in line with requests. */
Test(explain, a_crash_loop_is_not_start_up)
{
    g_autoptr(json_t) result = explain(SCENARIO("probe-cascade"));
    cr_assert_gt(json_number_at(result, "episodes.0.stages.unhealthy"),
                 json_number_at(result, "episodes.0.stages.startup"));
    cr_assert_lt(json_number_at(result, "episodes.0.remedy.run_failed"),
                 json_number_at(result, "run_failed"));
}

Test(explain, a_remedy_neither_fails_more_nor_lasts_longer)
{
    const char *const runs[] = {SCENARIO("keda"), SCENARIO("karpenter") "--engine flow"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(runs); i++) {
        g_autoptr(json_t) result = explain(runs[i / 2]);
        const json_t *list = json_at(result, i % 2 ? "episodes" : "scale_downs");
        for (size_t j = 0; j < json_array_size(list); j++) {
            json_t *episode = json_array_get(list, j);
            if (json_is_object(json_object_get(episode, "remedy"))) {
                cr_assert_leq(json_number_at(episode, "remedy.lag_s"), json_number_at(episode, "lag_s"));
                cr_assert_leq(json_number_at(episode, "remedy.run_failed"),
                              json_number_at(result, "run_failed") + 1);
            }
        }
    }
}

/* Nothing arrives after the first minute, and KEDA goes to zero one cooldown later, whatever its HPA does. */
Test(explain, the_way_to_zero_is_the_cooldown)
{
    g_autoptr(json_t) result =
        explain(SCENARIO("keda") "--load 'curve.step { from = 20, to = 0, at = 60 }' --duration 30m");
    const json_t *list = json_at(result, "scale_downs");
    json_t *last = json_array_get(list, json_array_size(list) - 1);
    cr_assert(json_number_at(last, "ready_before") > 1 && json_number_at(last, "ready_after") == 0);
    cr_assert_gt(json_number_at(last, "stages.autoscaler"), 0.8 * json_number_at(last, "lag_s"));
}

Test(explain, a_surge_has_a_remedy)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Ran) ran = program_run(scratch, 0, "explain " SCENARIO("surge"));
    assert_says(ran.out, "The ready pods were too few for the load once");
    cr_assert_null(strstr(ran.out, "No single setting"));
}
