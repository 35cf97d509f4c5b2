/* DaemonSets, disruption budgets and preemption through whole runs. Expected values are arithmetic on the
 * upstream rules. */
#include <criterion/criterion.h>

#include "test/support/finding_cases.h"
#include "test/support/timeline.h"

#define PODS_OF(name, fields)                                                                                \
    "selector: {matchLabels: {app: " name "}}, template: {metadata: {labels: {app: " name                    \
    "}}, spec: {" fields "}}"
#define ONE_CORE "containers: [{name: c, image: 'idle:1', resources: {requests: {cpu: 1}}}]"
#define DAEMON_SET                                                                                           \
    "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: logs}, spec: {" PODS_OF("logs", ONE_CORE) "}}"
#define BUDGET(rule)                                                                                         \
    "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, "                             \
    "spec: {selector: {matchLabels: {app: web}}, " rule "}}"
#define PLACEHOLDERS(priority)                                                                               \
    "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: " #priority       \
    "}\n---\n"                                                                                               \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: zero}, spec: {replicas: 2, " PODS_OF(          \
        "zero", "priorityClassName: low, terminationGracePeriodSeconds: 0, " ONE_CORE) "}}"
#define POOL(autoscaler, fields)                                                                             \
    "cluster = { autoscaler = '" autoscaler "', pools = { { cpu = 4, memory = '16Gi', boot = 90, " fields    \
    " } } }"

Test(daemon_sets, take_resources_on_each_node_under_both_autoscalers)
{
    const char *scenarios[] = {POOL("cluster-autoscaler", "") ", events = { { at = 60, scale = 12 } }",
                               POOL("karpenter", "") ", events = { { at = 60, scale = 12 } }"};
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autoptr(Played) bare = play((SmallRun){.scenario = scenarios[i]});
        g_autoptr(Played) beside = play((SmallRun){.scenario = scenarios[i], .manifests = DAEMON_SET});
        cr_expect_eq(bare->result->nodes_final, 12 / 4);
        cr_expect_eq(beside->result->nodes_final, 12 / 3);
    }
}

Test(budgets, one_that_allows_nothing_keeps_nodes_under_both_autoscalers)
{
    const char *scenarios[] = {POOL("cluster-autoscaler", "initial = 3"), POOL("karpenter", "initial = 3")};
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        SmallRun run = {.deployment = "replicas: 3",
                        .app = "load = 100, startup = 40",
                        .scenario = scenarios[i],
                        .duration = "1h"};
        run.manifests = BUDGET("maxUnavailable: 0");
        g_autoptr(Played) strict = play(run);
        cr_expect_eq(strict->result->nodes_final, 3);
        cr_expect(finding_with_code(strict->result->findings, "budget-keeps-nodes"));
        run.manifests = BUDGET("maxUnavailable: 1");
        g_autoptr(Played) paced = play(run);
        cr_expect_eq(paced->result->nodes_final, 1);
        cr_expect_eq(LOWEST(paced, ready), 2);
    }
}

Test(preemption, a_placeholder_makes_way_and_buys_the_next_node)
{
    SmallRun run = {.deployment = "replicas: 2",
                    .scenario =
                        POOL("cluster-autoscaler",
                             "initial = 1") ", events = { { at = 60, workload = 'web', scale = 4 } }"};
    run.manifests = PLACEHOLDERS(-10);
    g_autoptr(Played) buying = play(run);
    cr_expect_leq(FIRST_REACHING(buying, ready, 4, 0), 62);
    cr_expect_geq(FIRST_REACHING(buying, ready, 4, 0), 60);
    cr_expect_eq(buying->result->nodes_final, 2);
    run.manifests = PLACEHOLDERS(-11);
    g_autoptr(Played) expendable = play(run);
    cr_expect_eq(expendable->result->nodes_final, 1, "below the cutoff it buys none");
    run.manifests = PLACEHOLDERS(0);
    g_autoptr(Played) equal = play(run);
    cr_expect_gt(FIRST_REACHING(equal, ready, 4, 0), 60 + 90, "an equal does not make way");
}
