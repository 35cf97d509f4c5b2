/* More pods were wanted. The figures looked for in the messages follow from the HPA's formula, ceil(pods x
 * metric / target), and the case's numbers. */
#include "test/support/finding_cases.h"

Test(findings, at_max_replicas)
{
    const SmallRun roomy = {.hpa = HPA_ON_CPU(1, 4, 50), .app = "load = 3480, start = 2"};
    cured_by_its_fix(IN_RUN, &roomy, "at-max-replicas", LEVEL_INFO, "maximum of 4");
    /* The limit hides from the HPA how many pods are needed: it proposes 8, and the load calls for 20. */
    const SmallRun capped = {.resources = "limits: {cpu: 1}",
                             .hpa = roomy.hpa,
                             .app = "load = 10000, start = 2, max_waiting = 10"};
    cured_by_its_fix(IN_RUN, &capped, "at-max-replicas", LEVEL_WARNING, "up to 8 pods");
}

Test(findings, rate_limited)
{
    const SmallRun slow = {
        .hpa = HPA_ON_CPU(
            1, 20, 50) ", behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}",
        .app = "load = 4020, start = 2"};
    cured_by_its_fix(IN_RUN, &slow, "rate-limited", LEVEL_INFO, "had 2 pods");
    const SmallRun doubling = {.hpa = HPA_ON(1, 100, EXTERNAL("type: AverageValue, averageValue: 500")),
                               .app = "load = 30000, start = 1, max_waiting = 10, metrics = { m = 'rps' }"};
    cured_by_its_fix(IN_RUN, &doubling, "rate-limited", LEVEL_WARNING, "wanted 60 and got 4");
    const SmallRun off = {.hpa = HPA_ON_CPU(1, 20, 50) ", behavior: {scaleUp: {selectPolicy: Disabled}}",
                          .app = slow.app};
    cured_by_its_fix(IN_RUN, &off, "rate-limited", LEVEL_INFO, "Disabled");
}

Test(findings, overloaded)
{
    SmallRun run = {.resources = "limits: {cpu: 1}",
                    .hpa = HPA_ON_CPU(2, 20, 50),
                    .app = "load = curve.steps { {0, 900}, {115, 2600} }, startup = 60, max_waiting = 10"};
    cured_by_its_fix(IN_RUN, &run, "overloaded", LEVEL_WARNING,
                     "2,600 requests a second met 2 pods that can serve 2,000");
    run.hpa = HPA_ON_CPU(2, 2, 50);
    spares(IN_RUN, &run, NULL, "overloaded"); /* at-max-replicas explains it */
    run.hpa = NULL;
    cured_by_its_fix(IN_RUN, &run, "overloaded", LEVEL_WARNING, "1 pod that can serve 1,000");
}

Test(findings, quota_limited)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(1, 10, 50),
                          .manifests = OBJECT("ResourceQuota", "hard: {requests.cpu: 3}"),
                          .app = "load = 3900, start = 2, cores = 1"};
    SmallRun cured = run;
    cured.manifests = OBJECT("ResourceQuota", "hard: {requests.cpu: 10}");
    cured_by(&cured, IN_RUN, &run, "quota-limited", LEVEL_WARNING, "3 existed");
    cured_by(&cured, IN_CHECK, &run, "quota-limited", LEVEL_INFO, "10 pods");
    const SmallRun no_limit = {.manifests = OBJECT("ResourceQuota", "hard: {limits.cpu: 10}")};
    cured_by(&(SmallRun){.resources = "limits: {cpu: 1}", .manifests = no_limit.manifests}, IN_CHECK,
             &no_limit, "quota-limited", LEVEL_ERROR, "limits.cpu");
}

Test(findings, pod_refused)
{
    const SmallRun run = {.resources = "limits: {cpu: 2}",
                          .manifests = OBJECT("LimitRange", "limits: [{type: Container, max: {cpu: 1}}]")};
    cured_by(&(SmallRun){.resources = "limits: {cpu: 1}", .manifests = run.manifests}, IN_CHECK, &run,
             "pod-refused", LEVEL_ERROR, "cpu");
}

Test(findings, unschedulable)
{
    SmallRun run = {.hpa = HPA_ON_CPU(3, 20, 25),
                    .app = "load = curve.steps { {0, 700}, {60, 2900} }, start = 3",
                    .scenario = CLUSTER("cluster-autoscaler", "max = 2")};
    cured_by_its_fix(IN_RUN, &run, "unschedulable", LEVEL_WARNING, "Pending");
    run.scenario = CLUSTER("none", "max = 1");
    cured_by_its_fix(IN_RUN, &run, "unschedulable", LEVEL_WARNING, "no node autoscaler");
    run.scenario = CLUSTER("cluster-autoscaler", "max = 10");
    cured_by_its_fix(IN_RUN, &run, "node-wait", LEVEL_INFO, "1m30s");

    SmallRun large = run;
    large.resources = "requests: {cpu: 5}";
    cured_by(&run, IN_CHECK, &large, "unschedulable", LEVEL_ERROR, "cpu 5");
}

Test(findings, an_overload_behind_a_scale_up_window_blames_the_window)
{
    const SmallRun run = {
        .hpa = HPA_ON_CPU(2, 40, 70) ", behavior: {scaleUp: {stabilizationWindowSeconds: 240}}",
        .app = "load = curve.step { from = 1000, to = 2500, at = 60 }, cores = 1"};
    g_auto(GStrv) settings = raises(IN_RUN, &run, "overloaded", LEVEL_WARNING, "overloaded");
    cr_expect_str_eq(settings[0], "hpa.behavior.scaleUp.stabilizationWindowSeconds=0");
}

Test(findings, requests_lost_with_a_node_are_not_blamed_on_the_wait_for_the_next)
{
    const SmallRun run = {.deployment = "replicas: 6",
                          .app = "load = 1000, wait_per_request = dist.fixed('1s')",
                          .scenario =
                              "events = { { at = 60, kill_nodes = 1 } }, cluster = { pools = { { cpu = 3, "
                              "memory = '16Gi', max = 3, boot = '90s' } } }"};
    cured_by_its_fix(IN_RUN, &run, "node-wait", LEVEL_INFO, "not overloaded");
}
