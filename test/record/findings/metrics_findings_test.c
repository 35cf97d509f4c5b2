/* An HPA that cannot do its job. The figures looked for in the messages follow from the HPA's formula,
 * ceil(pods x metric / target), and the case's numbers. */
#include "test/support/finding_cases.h"

Test(findings, no_request)
{
    SmallRun run = {.resources = "", .hpa = HPA_ON_CPU(2, 10, 70)};
    cured_by_its_fix(IN_CHECK, &run, "no-request", LEVEL_ERROR, "container app");
    cured_by_its_fix(IN_RUN, &run, "no-request", LEVEL_ERROR, "never scales");
    spares(IN_RUN, &run, NULL, "metrics-missing");
    run.resources = "limits: {cpu: 500m}";
    spares(IN_CHECK, &run, NULL, "no-request");
}

Test(findings, no_request_in_a_sidecar)
{
    const SmallRun written = {.containers = "{name: proxy, image: 'proxy:1'}", .hpa = HPA_ON_CPU(2, 10, 70)};
    cured_by_its_fix(IN_CHECK, &written, "no-request", LEVEL_ERROR, "container proxy");
    const SmallRun injected = {.hpa = HPA_ON_CPU(2, 10, 70),
                               .app = "load = 1, containers = { proxy = { injected = true } }"};
    cured_by_its_fix(IN_CHECK, &injected, "no-request", LEVEL_ERROR, "container proxy");
}

Test(findings, a_metric_of_a_container_that_is_not_there)
{
    const SmallRun run = {
        .hpa = HPA_ON(1, 5,
                      "{type: ContainerResource, containerResource: {name: cpu, container: ap, "
                      "target: {type: Utilization, averageUtilization: 70}}}")};
    cured_by_its_fix(IN_CHECK, &run, "no-request", LEVEL_ERROR, "container ap,");
}

Test(findings, default_request)
{
    const SmallRun run = {.resources = "",
                          .hpa = HPA_ON_CPU(1, 10, 70),
                          .manifests =
                              OBJECT("LimitRange", "limits: [{type: Container, defaultRequest: {cpu: 50m}}]"),
                          .app = "load = 200, start = 1"};
    cured_by_its_fix(IN_RUN, &run, "default-request", LEVEL_WARNING, "35m a pod");
}

Test(findings, target_unreachable)
{
    /* 91 x 1.1 is over 100; 90 x 1.1 is not. */
    SmallRun run = {.resources = "limits: {cpu: 1}", .hpa = HPA_ON_CPU(1, 10, 91)};
    cured_by_its_fix(IN_CHECK, &run, "target-unreachable", LEVEL_ERROR, "under 100%");
    run.hpa = HPA_ON_CPU(1, 10, 90);
    spares(IN_CHECK, &run, NULL, "target-unreachable");

    const SmallRun one_thread = {
        .resources = "requests: {cpu: 2}", .hpa = HPA_ON_CPU(1, 10, 70), .app = "load = 1, cores = 1"};
    cured_by_its_fix(IN_CHECK, &one_thread, "target-unreachable", LEVEL_ERROR, "under 50%");

    const SmallRun second = {.resources = "limits: {cpu: 1, memory: 1Gi}",
                             .hpa =
                                 HPA_ON(1, 10,
                                        CPU_METRIC(50) ", {type: Resource, resource: {name: memory, "
                                                       "target: {type: AverageValue, averageValue: 1Gi}}}")};
    cured_by_its_fix(IN_CHECK, &second, "target-unreachable", LEVEL_WARNING, "under 1Gi");
}

Test(findings, tolerance_ignored)
{
    const SmallRun old = {.hpa = HPA_ON_CPU(1, 10, 70) ", behavior: {scaleUp: {tolerance: 0.01}}",
                          .kubernetes = "1.34"};
    const SmallRun upgraded = {.hpa = old.hpa, .kubernetes = "1.35"};
    cured_by(&upgraded, IN_CHECK, &old, "tolerance-ignored", LEVEL_WARNING, "1.34");
}

Test(findings, idle_use_ignores_replicas)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(1, 10, 50), .app = "load = 10, start = 1, idle_cpu = '600m'"};
    cured_by_its_fix(IN_RUN, &run, "metric-ignores-replicas", LEVEL_WARNING, "reads 60%");
    g_auto(GStrv) settings = raises(IN_RUN, &run, "at-max-replicas", LEVEL_INFO, "maximum of 10");
    cr_expect_null(settings[0], "a higher maximum is no cure");
}

Test(findings, base_memory_ignores_replicas)
{
    const SmallRun run = {.resources = "limits: {memory: 100Mi}",
                          .hpa = HPA_ON(1, 10,
                                        "{type: Resource, resource: {name: memory, target: {type: "
                                        "Utilization, averageUtilization: 70}}}"),
                          .app = "load = 10, start = 1, memory = { base = '90Mi' }"};
    cured_by_its_fix(IN_RUN, &run, "metric-ignores-replicas", LEVEL_WARNING, "reads 90%");
}

Test(findings, latency_ignores_replicas)
{
    const SmallRun run = {
        .hpa = HPA_ON(1, 10, EXTERNAL("type: Value, value: 100m")),
        .app = "load = 10, start = 1, wait_per_request = dist.fixed('199ms'), metrics = { m = 'latency' }"};
    cured_by_its_fix(IN_RUN, &run, "metric-ignores-replicas", LEVEL_WARNING, "reads 0.2");
}

Test(findings, a_script_ignores_replicas)
{
    const SmallRun run = {.hpa = HPA_ON(1, 20, EXTERNAL("type: Value, value: 10")),
                          .app = "load = 10, start = 1, metrics = { m = function() return 15 end }"};
    const SmallRun cured = {
        .hpa = run.hpa, .app = "load = 10, start = 1, metrics = { m = function(s) return 60 / s.ready end }"};
    cured_by(&cured, IN_RUN, &run, "metric-ignores-replicas", LEVEL_WARNING, "1.5 times");
}

Test(findings, wrong_target_type)
{
    const SmallRun total = {.hpa = HPA_ON(1, 20, EXTERNAL("type: Value, value: 100")),
                            .app = "load = 500, start = 1, metrics = { m = 'rps' }"};
    cured_by_its_fix(IN_CHECK, &total, "wrong-target-type", LEVEL_WARNING, "Value of 100");
    g_auto(GStrv) settings = raises(IN_RUN, &total, "wrong-target-type", LEVEL_WARNING, "Value of 100");
    spares(IN_RUN, &total, settings, "metric-ignores-replicas");

    const SmallRun mean = {.hpa = HPA_ON(1, 20, EXTERNAL("type: AverageValue, averageValue: 200m")),
                           .app = "load = 500, metrics = { m = 'latency' }"};
    cured_by_its_fix(IN_CHECK, &mean, "wrong-target-type", LEVEL_WARNING, "waits for 2");
    const SmallRun per_pod = {.hpa = HPA_ON(1, 20, PER_POD("200m")), .app = mean.app};
    spares(IN_CHECK, &per_pod, NULL, "wrong-target-type");
}

Test(findings, metrics_missing)
{
    const SmallRun cured = {.hpa = HPA_ON_CPU(1, 20, 50),
                            .app = "load = curve.steps { {0, 900}, {100, 9000} }, start = 2"};
    SmallRun run = cured;
    run.scenario = "events = { { at = 60, metrics_outage = '4m' } }";
    cured_by(&cured, IN_RUN, &run, "metrics-missing", LEVEL_WARNING, "for 4m");

    g_auto(GStrv) settings = raises(IN_RUN, &run, "metrics-missing", LEVEL_WARNING, "overloaded");
    g_autoptr(GPtrArray) after = findings_of(IN_RUN, &run, settings);
    cr_expect_eq(finding_with_code(after, "metrics-missing")->level, LEVEL_INFO);
    spares(IN_RUN, &(SmallRun){.hpa = cured.hpa, .app = "load = 50, start = 'fresh'"}, NULL,
           "metrics-missing");
}

Test(findings, two_autoscalers)
{
    const SmallRun run = {
        .hpa = HPA_ON_CPU(1, 10, 50),
        .manifests =
            "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: second}, "
            "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}}"};
    cured_by(&(SmallRun){.hpa = run.hpa}, IN_CHECK, &run, "two-autoscalers", LEVEL_ERROR, "second");
}

Test(findings, replicas_reset)
{
    const SmallRun run = {.deployment = "replicas: 2",
                          .hpa = HPA_ON_CPU(1, 20, 50),
                          .app = "load = 3900, start = 8",
                          .scenario = "events = { { at = 300, apply = true } }"};
    cured_by_its_fix(IN_RUN, &run, "replicas-reset", LEVEL_WARNING, "from 8 to 2");
    cured_by_its_fix(IN_CHECK, &run, "replicas-reset", LEVEL_INFO, "replicas: 2");
}

Test(findings, manual_zero)
{
    const SmallRun written = {.deployment = "replicas: 0", .hpa = HPA_ON_CPU(1, 10, 50)};
    cured_by_its_fix(IN_CHECK, &written, "manual-zero", LEVEL_ERROR, "replicas: 0");
    SmallRun run = {.hpa = written.hpa, .scenario = "events = { { at = 100, scale = 0 } }"};
    cured_by(&(SmallRun){.hpa = run.hpa}, IN_RUN, &run, "manual-zero", LEVEL_ERROR, "ScalingDisabled");
    run.scenario = "events = { { at = 100, scale = 0 }, { at = 200, scale = 1 } }";
    g_strfreev(raises(IN_RUN, &run, "manual-zero", LEVEL_WARNING, "ScalingDisabled"));
}

Test(findings, never_wakes)
{
    const SmallRun run = {.hpa = HPA_ON(0, 10, EXTERNAL("type: AverageValue, averageValue: 50")),
                          .app = "load = curve.burst { at = 900, count = 600 }, start = 1, "
                                 "metrics = { m = { source = 'rps', needs_pods = true } }",
                          .duration = "30m"};
    cured_by_its_fix(IN_RUN, &run, "never-wakes", LEVEL_ERROR, "600 requests");
}

Test(findings, a_fix_names_its_workload_among_several)
{
    const SmallRun run = {
        .resources = "",
        .hpa = HPA_ON_CPU(2, 10, 70),
        .manifests = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: cache}, spec: {selector: "
                     "{matchLabels: {app: cache}}, template: {metadata: {labels: {app: cache}}, "
                     "spec: {containers: [{name: cache, image: 'cache:1'}]}}}}"};
    g_auto(GStrv) settings = raises(IN_CHECK, &run, "no-request", LEVEL_ERROR, "container app");
    cr_expect_str_eq(settings[0], "web:requests.cpu=500m");
    spares(IN_CHECK, &run, settings, "no-request");
}
