/* Argo Rollouts from manifest to result. Expected values are arithmetic on its controller's rules. */
#include "sim/input/manifests/rollout_gaps.h"
#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"
#include "test/support/timeline.h"

#define ROLLOUT(strategy)                                                                                    \
    "---\n{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {replicas: 10, "    \
    "workloadRef: {kind: Deployment, name: web}, strategy: {" strategy "}}}\n"
#define ROUTED(fields) ROLLOUT("canary: {trafficRouting: {nginx: {}}, " fields "}")
#define AT_60 "events = { { at = 60, rollout = true } }"
#define STEPS_20 "steps: [{setWeight: 20}, {pause: {duration: 2m}}]"
/* One pod gets half of the requests. */
#define HALF_ON_ONE ROUTED("steps: [{setCanaryScale: {replicas: 1}}, {setWeight: 50}, {pause: {}}]")

static Played *play_idle(const char *rollout)
{
    return play((SmallRun){.manifests = rollout, .app = "load = 0, startup = 20", .scenario = AT_60});
}

Test(canary_run, a_router_keeps_the_stable_pods_until_after_the_promotion)
{
    g_autoptr(Played) played = play_idle(ROUTED(STEPS_20));
    cr_expect_eq(played_at(played, 150)->ready, 12);
    cr_expect_eq(FIRST_REACHING(played, ready, 20, 0), 60 + 20 + 120 + 20);
    cr_expect(played_at(played, 249)->ready == 20 && played_at(played, 251)->ready == 10);
}

Test(canary_run, the_stable_pods_follow_their_weight_if_asked_to)
{
    g_autoptr(Played) played = play_idle(ROUTED("dynamicStableScale: true, " STEPS_20));
    cr_expect_eq(played_at(played, 150)->ready, 10);
    cr_expect(LOWEST(played, ready) == 10 && played_at(played, 225)->ready == 10);
}

Test(canary_run, blue_green_waits_with_its_preview)
{
    g_autoptr(Played) played =
        play_idle(ROLLOUT("blueGreen: {previewReplicaCount: 3, autoPromotionSeconds: 100}"));
    cr_expect_eq(played_at(played, 150)->ready, 13);
    cr_expect_eq(FIRST_REACHING(played, ready, 20, 0), 60 + 20 + 100 + 20);
    cr_expect_eq(played_at(played, 240)->ready, 10);
}

Test(canary_run, without_a_router_the_steps_stay_within_the_surge)
{
    g_autoptr(Played) played = play_idle(ROLLOUT("canary: {maxSurge: 1, maxUnavailable: 0, " STEPS_20 "}"));
    cr_expect_eq(LOWEST(played, ready), 10);
    cr_expect_float_eq(played->web->pod_hours * 3600, 10 * 600 + 10 * 20, 0.01);
}

/* 300 requests a second for a pod that serves 100, from 60 s to 120 s. */
Test(canary_run, the_weight_holds_on_each_engine_and_balancer)
{
    const SmallRun direct = {
        .manifests = HALF_ON_ONE,
        .app = "load = 600, cores = 1, cpu_per_request = dist.fixed('10ms'), timeout = 2, max_waiting = 50",
        .scenario = AT_60,
        .duration = "2m"};
    const SmallRun called = {.manifests = HALF_ON_ONE,
                             .app = "load = 600, cores = 1, cpu_per_request = dist.fixed('10ms'), "
                                    "max_waiting = 50, calls = { { to = 'db' } }",
                             .scenario = AT_60 ", dependencies = { db = { time = '1ms' } }",
                             .duration = "2m"};
    char *settings[] = {"app.balance=random", "app.balance=round_robin", "app.balance=least_request",
                        "app.connection_lifetime=60"};
    for (size_t i = 0; i <= G_N_ELEMENTS(settings); i++) {
        g_autoptr(Spec) spec = i < G_N_ELEMENTS(settings) ? small_run_spec(&direct, TEXT_LIST(settings[i]))
                                                          : small_run_spec(&called, NULL);
        for (EngineChoice engine = ENGINE_FLOW; engine <= ENGINE_REQUESTS; engine++) {
            g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = engine});
            cr_expect_float_eq(result->workloads[0].failed, 200 * 60, 600, "%zu: %g", i,
                               result->workloads[0].failed);
        }
    }
}

Test(canary_run, a_hot_canary_is_found)
{
    SmallRun run = {.manifests = HALF_ON_ONE,
                    .app = "load = 300, cores = 1, cpu_per_request = dist.fixed('10ms')",
                    .scenario = AT_60,
                    .duration = "5m"};
    g_strfreev(raises(IN_RUN, &run, "hot-canary", LEVEL_WARNING, "50% of the requests on 1 pod"));
    run.manifests = ROUTED("steps: [{setWeight: 50}, {pause: {}}]");
    spares(IN_RUN, &run, NULL, "hot-canary");
}

Test(canary_run, an_analysis_matters_only_with_a_rollout)
{
    SmallRun run = {.manifests = ROUTED("steps: [{analysis: {templates: [{templateName: ok}]}}]")};
    g_autoptr(Spec) calm = small_run_spec(&run, NULL);
    run.scenario = AT_60;
    g_autoptr(Spec) rolled = small_run_spec(&run, NULL);
    rollout_gaps_list(calm);
    rollout_gaps_list(rolled);
    cr_expect_eq(calm->not_modelled->len, 0);
    cr_assert_eq(rolled->not_modelled->len, 1);
    cr_expect_str_eq(g_array_index(rolled->not_modelled, Unmodelled, 0).what, "canary analysis");
}

Test(canary_run, what_argo_calls_invalid)
{
    assert_text_refused(
        (InputText){.manifests = TEXT_DEPLOYMENT("web", "") ROUTED("steps: [{setWeight: 101}]")},
        "setWeight");
    assert_text_refused(
        (InputText){.manifests = TEXT_DEPLOYMENT("web", "") ROLLOUT("canary: {dynamicStableScale: true}")},
        "needs trafficRouting");
}

/* The nearest split, which for a partial weight has a pod on each side. */
Test(canary_run, pods_approximate_the_weight)
{
    CanaryStep step = {.weight = 41};
    const CanaryPlan plan = {.steps = &step, .step_count = 1, .max_weight = 100};
    cr_expect_eq(canary_aim(&plan, 0, 0, &(RolloutBounds){10, 0, 1}).canary, 4);
    for (step.weight = 1; step.weight < 100; step.weight++) {
        for (int64_t replicas = 1; replicas < 40; replicas++) {
            const CanarySizes aim = canary_aim(&plan, 0, 0, &(RolloutBounds){replicas, 1, 0});
            const int64_t surge = aim.canary + aim.stable - replicas;
            cr_assert(aim.canary > 0 && aim.stable > 0 && (surge == 0 || surge == 1));
        }
    }
}
