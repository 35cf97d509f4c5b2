/* Rollouts and the ends of pods. Expected values are arithmetic on the upstream controllers' rules. */
#include <criterion/criterion.h>

#include "test/support/spec_from_text.h"
#include "test/support/timeline.h"

#define ROLLOUT_AT_60 "events = { { at = 60, rollout = true } }"
#define ONE_AT_A_TIME "replicas: 4, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"

/* Pod time beyond what the replicas alone would take. */
static double extra_pod_s(const Played *played, int replicas)
{
    return played->web->pod_hours * 3600 - replicas * played->result->duration_s;
}

Test(rollout, one_surge_pod_replaces_them_in_turn)
{
    g_autoptr(Played) played = play(
        (SmallRun){.deployment = ONE_AT_A_TIME, .app = "load = 0, startup = 20", .scenario = ROLLOUT_AT_60});
    cr_expect_eq(LOWEST(played, ready), 4);
    cr_expect_float_eq(extra_pod_s(played, 4), 4 * 20, 0.01);
}

Test(rollout, min_ready_seconds_slows_each_step)
{
    g_autoptr(Played) played = play((SmallRun){.deployment = ONE_AT_A_TIME ", minReadySeconds: 30",
                                               .app = "load = 0, startup = 20",
                                               .scenario = ROLLOUT_AT_60});
    cr_expect_float_eq(extra_pod_s(played, 4), 4 * (20 + 30), 0.01);
}

Test(rollout, recreate_is_an_outage_as_long_as_the_start)
{
    g_autoptr(Played) played = play((SmallRun){.deployment = "replicas: 4, strategy: {type: Recreate}",
                                               .app = "load = 100, startup = 20",
                                               .scenario = ROLLOUT_AT_60});
    cr_expect_float_eq(played->web->failed, 100 * 20, 101);
    cr_expect_eq(played_at(played, 90)->ready, 4);
}

Test(rollout, a_set_that_changes_the_template_rolls_it_out)
{
    g_autoptr(Played) played =
        play((SmallRun){.deployment = ONE_AT_A_TIME,
                        .app = "load = 0, startup = 20",
                        .scenario = "events = { { at = 60, set = { ['requests.cpu'] = 2 } } }"});
    cr_expect_float_eq(played_at(played, 70)->cpu_request_cores, (4 * 1 + 2) / 5.0, 1e-9);
    cr_expect_eq(played_at(played, 150)->cpu_request_cores, 2);
}

Test(termination, pre_stop_keeps_the_pod)
{
    g_autoptr(Played) played =
        play((SmallRun){.probe = "periodSeconds: 1}, lifecycle: {preStop: {sleep: {seconds: 12}}",
                        .deployment = "replicas: 2",
                        .app = "load = 0",
                        .scenario = "events = { { at = 60, scale = 1 } }"});
    cr_expect_float_eq(extra_pod_s(played, 1), 60 + 12, 0.01);
}

Test(termination, what_outlasts_the_grace_period_is_lost)
{
    /* Each pod has 100 requests that began at 50 s and would end at 150 s; one is killed at 60 + 30 s. */
    g_autoptr(Played) played = play((SmallRun){
        .deployment = "replicas: 2",
        .app = "load = curve.burst { at = 50, count = 200 }, wait_per_request = dist.fixed('100s'), "
               "timeout = 'never'",
        .scenario = "events = { { at = 60, scale = 1 } }"});
    cr_expect_float_eq(extra_pod_s(played, 1), 60 + 30, 0.01);
    cr_expect_eq(played->web->failed_by[FAILURE_POD_DIED], 100);
}

Test(stateful_set, pods_start_one_at_a_time_unless_parallel)
{
    const struct {
        const char *policy;
        int third_ready_s;
    } cases[] = {{"OrderedReady", 90}, {"Parallel", 30}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *manifest = g_strdup_printf(
            "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 3, serviceName: "
            "db, "
            "podManagementPolicy: %s, selector: {matchLabels: {app: db}}, template: {metadata: {labels: "
            "{app: db}}, "
            "spec: {containers: [{name: db, image: 'db:1', readinessProbe: {tcpSocket: {port: 80}, "
            "periodSeconds: 1}}]}}}}",
            cases[i].policy);
        g_autoptr(Spec) spec = spec_from_text(manifest,
                                              "return { duration = 200, control = { pod_start = 0 }, "
                                              "apps = { db = { start = 'fresh', startup = 30 } } }",
                                              NULL);
        g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.timeline = true});
        const Played played = {spec, result, &result->workloads[0]};
        cr_expect_eq(FIRST_REACHING(&played, ready, 3, 0), cases[i].third_ready_s, "%s", cases[i].policy);
    }
}

Test(rollout, a_paused_deployment_scales_with_its_old_template)
{
    g_autoptr(Played) played =
        play((SmallRun){.deployment = "replicas: 2, paused: true",
                        .scenario = "events = { { at = 60, set = { ['requests.cpu'] = 3 } }, { at = 90, "
                                    "scale = 0 }, { at = 120, scale = 5 } }"});
    cr_expect_eq(played_at(played, 200)->ready, 5);
    cr_expect_float_eq(played_at(played, 200)->cpu_request_cores, 1, 1e-9);
}

Test(rollout, a_sidecars_pre_stop_holds_the_pod)
{
    g_autoptr(Played) played =
        play((SmallRun){.deployment = "replicas: 2",
                        .containers = "{name: proxy, image: p, lifecycle: {preStop: {sleep: {seconds: 25}}}}",
                        .app = "load = 0",
                        .scenario = "events = { { at = 60, scale = 1 } }"});
    cr_expect_float_eq(extra_pod_s(played, 1), 60 + 25, 0.01);
}

Test(rollout, the_progress_deadline_must_exceed_min_ready_seconds)
{
    assert_text_refused((InputText){.manifests = TEXT_DEPLOYMENT("web", ""),
                                    .options.settings = TEXT_LIST("deployment.minReadySeconds=600")},
                        "progressDeadlineSeconds");
}
