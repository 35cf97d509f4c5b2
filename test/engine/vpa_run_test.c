/* The VPA through whole runs. Four pods use 500m each, for which its formulas give 587m (docs/vpa.md). */
#include "test/support/finding_cases.h"
#include "test/support/timeline.h"

#define VPA(mode, more)                                                                                      \
    "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, spec: {"        \
    "targetRef: {kind: Deployment, name: web}, updatePolicy: {updateMode: '" mode "'}, " more "}}\n---\n"
#define ONE_NODE(cpu)                                                                                        \
    "cluster = { autoscaler = 'none', pools = { { cpu = " cpu ", memory = '16Gi', initial = 1 } } }"

static Played *play_four(const char *manifests, const char *scenario)
{
    return play((SmallRun){.resources = "requests: {cpu: 100m, memory: 250Mi}",
                           .deployment = "replicas: 4",
                           .app = "load = 2000",
                           .manifests = manifests,
                           .scenario = scenario,
                           .duration = "20m"});
}

Test(vpa_run, modes)
{
    const struct {
        const char *vpa;
        int64_t evictions, resizes;
    } rows[] = {{VPA("Off", ""), 0, 0},
                {VPA("Initial", ""), 0, 0},
                {VPA("InPlaceOrRecreate", ""), 0, 4},
                {VPA("InPlace", ""), 0, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Played) played = play_four(rows[i].vpa, NULL);
        cr_expect_eq(played->web->vpa_evictions, rows[i].evictions, "row %zu", i);
        cr_expect_eq(played->web->vpa_resizes, rows[i].resizes, "row %zu", i);
        cr_expect_eq(
            g_array_index(played->web->recommendations, VpaRecommendation, 0).target.of[RESOURCE_CPU], 587);
    }
    g_autoptr(Played) recreated = play_four(VPA("Recreate", ""), NULL);
    cr_expect_geq(recreated->web->vpa_evictions, 4);
}

Test(vpa_run, the_true_utilization_is_of_the_new_request)
{
    g_autoptr(Played) played = play((SmallRun){.resources = "requests: {cpu: 100m, memory: 250Mi}",
                                               .hpa = HPA_ON_CPU(4, 4, 50),
                                               .app = "load = 2000",
                                               .manifests = VPA("InPlace", ""),
                                               .duration = "20m"});
    cr_expect_float_eq(played_at(played, 19 * 60)->hpa_true, 500.0 / 587, 0.01);
}

Test(vpa_run, a_budget_stops_evictions)
{
    g_autoptr(Played) played = play_four(
        VPA("Recreate", "") "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, "
                            "spec: {selector: {matchLabels: {app: web}}, maxUnavailable: 0}}",
        NULL);
    cr_expect_eq(played->web->vpa_evictions, 0);
}

/* 2.2 cores hold three pods of 587m and one of 100m, but not four of 587m. */
Test(vpa_run, resizes_are_booked_on_quotas_and_nodes)
{
    g_autoptr(Played) quota =
        play_four(VPA("InPlace", "") OBJECT("ResourceQuota", "hard: {requests.cpu: 2200m}"), NULL);
    cr_expect_eq(quota->web->vpa_resizes, 3);
    g_autoptr(Played) node = play_four(VPA("InPlace", ""), ONE_NODE("2.2"));
    cr_expect_eq(node->web->vpa_resizes, 3);
    cr_expect_eq(node->web->vpa_evictions, 0);
    g_autoptr(Played) fallback = play_four(VPA("InPlaceOrRecreate", ""), ONE_NODE("2.2"));
    cr_expect_eq(fallback->web->vpa_evictions, 1);
    cr_expect_eq(played_at(fallback, 1199)->pending, 1);
}

/* The first evicted pod's successor finds no node, so it is not live, and the other is under minReplicas. */
Test(vpa_run, the_updater_does_not_see_unscheduled_pods)
{
    g_autoptr(Played) played = play((SmallRun){
        .resources = "requests: {cpu: 100m, memory: 250Mi}",
        .deployment = "replicas: 2",
        .app = "load = 10",
        .manifests = VPA("Recreate",
                         "resourcePolicy: {containerPolicies: [{containerName: '*', minAllowed: {cpu: 3}}]}"),
        .scenario = ONE_NODE("2.2"),
        .duration = "20m"});
    cr_expect_eq(played->web->vpa_evictions, 1);
}

Test(vpa_run, kills_for_memory_raise_the_limit_until_they_stop)
{
    g_autoptr(Played) played =
        play((SmallRun){.resources = "requests: {cpu: 1, memory: 300Mi}, limits: {memory: 300Mi}",
                        .deployment = "replicas: 2",
                        .app = "load = 10, memory = { base = '600Mi' }",
                        .manifests = VPA("Recreate", ""),
                        .duration = "30m"});
    cr_expect_gt(played->web->oom_kills, 0);
    cr_expect_eq(played_at(played, 1799)->ready, 2);
}

Test(vpa_run, the_conflict_needs_a_shared_resource)
{
    SmallRun run = {.hpa = HPA_ON_CPU(2, 9, 50), .manifests = VPA("Recreate", "")};
    cured_by_its_fix(IN_CHECK, &run, "vpa-hpa-conflict", LEVEL_WARNING, "sets the cpu request");
    run.manifests =
        VPA("Recreate",
            "resourcePolicy: {containerPolicies: [{containerName: '*', controlledResources: [memory]}]}");
    spares(IN_CHECK, &run, NULL, "vpa-hpa-conflict");
}
