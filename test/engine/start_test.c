/* From a decision to capacity. Expected values are sums of the configured delays, by the kubelet's rules. */
#include <criterion/criterion.h>

#include "test/support/timeline.h"

#define SCALE_AT_60 "events = { { at = 60, scale = 2 } }"

static int second_pod_ready_s(SmallRun run)
{
    run.scenario = run.scenario ? run.scenario : SCALE_AT_60;
    g_autoptr(Played) played = play(run);
    return FIRST_REACHING(played, ready, 2, 0);
}

Test(start, the_delays_add_up)
{
    cr_expect_eq(second_pod_ready_s(
                     (SmallRun){.app = "load = 100, image_pull = 7, startup = 20",
                                .scenario = SCALE_AT_60 ", control = { pod_start = 3, endpoint_delay = 0 }"}),
                 60 + 7 + 3 + 20);
}

Test(start, a_five_ten_probe_is_tried_at_ten_and_twenty)
{
    const char *probe = "initialDelaySeconds: 5, periodSeconds: 10";
    cr_expect_eq(second_pod_ready_s((SmallRun){.probe = probe, .app = "load = 100, startup = 2"}), 70);
    cr_expect_eq(second_pod_ready_s((SmallRun){.probe = probe, .app = "load = 100, startup = 12"}), 80);
}

Test(start, a_success_threshold_costs_further_periods)
{
    cr_expect_eq(second_pod_ready_s((SmallRun){.probe = "periodSeconds: 5, successThreshold: 3"}), 70);
}

Test(start, a_sidecars_probe_holds_the_pod_back)
{
    cr_expect_eq(second_pod_ready_s((SmallRun){
                     .containers = "{name: proxy, image: 'proxy:1', readinessProbe: {tcpSocket: {port: 81}, "
                                   "initialDelaySeconds: 25, periodSeconds: 15}}"}),
                 90);
}

Test(start, a_ready_pod_gets_traffic_after_the_endpoint_delay)
{
    /* One core serves 1000 of the 1500 a second, and nothing can wait for long. */
    g_autoptr(Played) played =
        play((SmallRun){.app = "load = 1500, cores = 1, max_waiting = 5",
                        .scenario = SCALE_AT_60 ", control = { pod_start = 0, endpoint_delay = 10 }"});
    cr_expect_eq(played_at(played, 60)->ready, 2);
    cr_expect_float_eq(played_at(played, 68)->failed_rps, 500, 5);
    cr_expect_float_eq(played_at(played, 72)->failed_rps, 0, 1);
}

Test(start, without_a_probe_its_share_fails_until_it_listens)
{
    g_autoptr(Played) played =
        play((SmallRun){.probe = "", .app = "load = 100, startup = 30", .scenario = SCALE_AT_60});
    cr_expect_float_eq(played->web->failed_by[FAILURE_NOT_LISTENING], 30 * 100 / 2.0, 1);
}

Test(start, a_settled_start_has_the_formulas_replicas)
{
    g_autoptr(Played) played = play((SmallRun){.hpa = HPA_ON_CPU(1, 40, 70), .app = "load = 7100"});
    cr_expect_eq(played->web->replicas_min, 11, "ceil(7.1 / 0.7)");
    cr_expect_eq(played->web->replicas_max, 11);
    cr_expect_float_eq(played_at(played, 10)->hpa_sees, 0.64, 1e-9, "646m of 1000m, truncated");
    cr_expect_float_eq(played->web->pod_hours, 11 / 6.0, 1e-9);
}

Test(start, a_quota_leaves_no_pending_pod_and_counts_terminating_ones)
{
    g_autoptr(Played) played = play((SmallRun){
        .manifests = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 3}}}",
        .scenario = "events = { { at = 60, scale = 5 }, { at = 120, kill_pods = 1 } }"});
    cr_expect_eq(HIGHEST(played, ready), 3);
    cr_expect_eq(HIGHEST(played, pending), 0);
    cr_expect_eq(played_at(played, 121)->ready, 3, "the loss of its own pod syncs the ReplicaSet at once");
}

Test(start, a_surge_is_an_episode_whether_its_load_is_written_out_or_scaled)
{
    const char *apps[] = {
        "startup = 20, load = curve.step { from = 400, to = 1600, at = 60 }",
        "startup = 20, load = curve.step { from = 100, to = 400, at = 60 }, load_scale = 4"};
    for (size_t i = 0; i < G_N_ELEMENTS(apps); i++) {
        g_autoptr(Spec) spec =
            small_run_spec(&(SmallRun){.hpa = HPA_ON_CPU(1, 10, 50), .app = apps[i]}, NULL);
        g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.episodes = true});
        cr_assert_eq(result->episodes->len, 1);
    }
}
