/* Each finding is raised where it should be, and is gone once its own fix is applied. The figures looked for
 * in the messages follow from the HPA's formula, ceil(pods x metric / target), and the case's numbers. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/scratch.h"
#include "test/support/small_run.h"

#define EXTERNAL(target) "{type: External, external: {metric: {name: m}, target: {" target "}}}"
#define PER_POD(value)                                                                                       \
    "{type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: " value "}}}"
#define OBJECT(kind, spec) "{apiVersion: v1, kind: " kind ", metadata: {name: team}, spec: {" spec "}}"
#define CLUSTER(autoscaler, pool)                                                                            \
    "cluster = { autoscaler = '" autoscaler "', pools = { { name = 'general', cpu = 4, memory = '16Gi', "    \
    "min = 1, initial = 1, boot = '90s', " pool " } } }"

typedef enum {
    IN_RUN,
    IN_CHECK,
} Where;

static GPtrArray *findings_of(Where where, const SmallRun *run, char **settings)
{
    g_autoptr(Spec) spec = small_run_spec(run, settings);
    if (where == IN_CHECK) {
        return findings_in_spec(spec);
    }
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    return g_ptr_array_ref(result->findings);
}

static const Finding *find(const GPtrArray *findings, const char *code)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (g_str_equal(finding->code, code)) {
            return finding;
        }
    }
    return NULL;
}

static void spares(Where where, const SmallRun *run, char **settings, const char *code)
{
    g_autoptr(GPtrArray) findings = findings_of(where, run, settings);
    const Finding *finding = find(findings, code);
    cr_assert_null(finding, "%s is still there: %s", code, finding ? finding->message : "");
}

/* Returns the settings of its fix. */
static GStrv raises(Where where, const SmallRun *run, const char *code, FindingLevel level,
                    const char *saying)
{
    g_autoptr(GPtrArray) findings = findings_of(where, run, NULL);
    const Finding *finding = find(findings, code);
    cr_assert(finding, "no %s", code);
    cr_log_info("%s: %s\n%s", code, finding->message, finding->fix);
    cr_expect_eq(finding->level, level, "%s is %s: %s", code, finding_level_name(finding->level),
                 finding->message);
    cr_expect(strstr(finding->message, saying), "no \"%s\" in: %s", saying, finding->message);
    cr_assert(finding->fix);
    return g_strdupv(finding->settings);
}

static void cured_by_its_fix(Where where, const SmallRun *run, const char *code, FindingLevel level,
                             const char *saying)
{
    g_auto(GStrv) settings = raises(where, run, code, level, saying);
    cr_assert(settings[0], "%s has no settings", code);
    spares(where, run, settings, code);
}

/* For the fixes that no setting carries out. */
static void cured_by(const SmallRun *cured, Where where, const SmallRun *run, const char *code,
                     FindingLevel level, const char *saying)
{
    g_strfreev(raises(where, run, code, level, saying));
    spares(where, cured, NULL, code);
}

Test(findings, healthy_set_ups_get_no_warning)
{
    const char *apps[] = {
        "load = 6900",
        "load = 0",
        "load = 900, start = 'fresh'",
        "load = curve.sine { low = 1000, high = 8000, period = '1h' }, startup = 20",
        "load = 300 * curve.noise { sd = '5%' }, cpu_per_request = '10ms', arrivals = 'poisson'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(apps); i++) {
        const SmallRun run = {.hpa = HPA_ON_CPU(2, 40, 70), .app = apps[i], .duration = "6h"};
        g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
        const Finding *worst = findings->len > 0 ? findings->pdata[0] : NULL;
        cr_expect(!worst || worst->level == LEVEL_INFO, "%s: %s", apps[i], worst ? worst->message : "");
    }
}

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

Test(findings, held_by_tolerance)
{
    SmallRun run = {.hpa = HPA_ON_CPU(1, 40, 50), .app = "load = 20 * 544, start = 20", .duration = "30m"};
    cured_by_its_fix(IN_RUN, &run, "held-by-tolerance", LEVEL_INFO, "54% on 20 pods");
    run.app = "load = 20 * 464, start = 20";
    cured_by_its_fix(IN_RUN, &run, "held-by-tolerance", LEVEL_INFO, "46% on 20 pods");
    run.kubernetes = "1.32";
    cured_by_its_fix(IN_RUN, &run, "held-by-tolerance", LEVEL_INFO, "46% on 20 pods");
}

Test(findings, held_by_rounding)
{
    SmallRun run = {.hpa = HPA_ON_CPU(1, 10, 60), .app = "load = 2 * 355, start = 2", .duration = "30m"};
    cured_by_its_fix(IN_RUN, &run, "held-by-rounding", LEVEL_INFO, "1.17 pods");
    run.hpa = HPA_ON_CPU(2, 10, 60);
    spares(IN_RUN, &run, NULL, "held-by-rounding");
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

static char *app_with_trace(Scratch *scratch, int step_s)
{
    g_autofree char *name = g_strdup_printf("%d.csv", step_s);
    g_autofree char *rows = g_strdup_printf("t,rps\n0,10\n%d,20\n%d,10\n", step_s, 2 * step_s);
    return g_strdup_printf("load = curve.trace { file = '%s' }", scratch_write(scratch, name, rows));
}

Test(findings, trace_too_coarse)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *coarse = app_with_trace(scratch, 300);
    g_autofree char *fine = app_with_trace(scratch, 15);
    cured_by(&(SmallRun){.hpa = HPA_ON_CPU(1, 10, 70), .app = fine}, IN_RUN,
             &(SmallRun){.hpa = HPA_ON_CPU(1, 10, 70), .app = coarse}, "trace-too-coarse", LEVEL_INFO,
             "every 5m");
}

Test(findings, no_node_model)
{
    const SmallRun run = {.resources = "limits: {cpu: 1, nvidia.com/gpu: 1}", .hpa = HPA_ON_CPU(1, 10, 70)};
    SmallRun cured = run;
    cured.scenario = CLUSTER("cluster-autoscaler", "max = 10, gpus = 1");
    cured_by(&cured, IN_RUN, &run, "no-node-model", LEVEL_INFO, "GPU");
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
    cr_expect_eq(find(after, "metrics-missing")->level, LEVEL_INFO);
    spares(IN_RUN, &(SmallRun){.hpa = cured.hpa, .app = "load = 50, start = 'fresh'"}, NULL,
           "metrics-missing");
}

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

Test(findings, flapping)
{
    const SmallRun noisy = {
        .resources = "requests: {cpu: 100m}",
        .hpa = HPA_ON_CPU(1, 60, 50) ", behavior: {scaleUp: {tolerance: 0}, scaleDown: {tolerance: 0, "
                                     "stabilizationWindowSeconds: 0}}",
        .app = "load = 40, cpu_per_request = dist.fixed('25ms'), arrivals = 'poisson', start = 20",
        .duration = "1h"};
    cured_by_its_fix(IN_RUN, &noisy, "flapping", LEVEL_WARNING, "window is 0s");
    const SmallRun bursts = {.hpa = HPA_ON_CPU(1, 20, 50),
                             .app = "load = function(t) return t % 480 < 60 and 2900 or 900 end",
                             .duration = "2h"};
    cured_by_its_fix(IN_RUN, &bursts, "flapping", LEVEL_WARNING, "window is 5m");
}

Test(findings, start_up_without_a_probe)
{
    const SmallRun run = {
        .resources = "requests: {cpu: 200m}",
        .probe = "",
        .hpa = HPA_ON_CPU(2, 20, 50),
        .app = "load = curve.steps { {0, 180}, {60, 260} }, start = 2, startup = 90, startup_cpu = 1"};
    cured_by_its_fix(IN_RUN, &run, "startup-spike", LEVEL_WARNING, "called for 3");
    cured_by_its_fix(IN_RUN, &run, "no-readiness-probe", LEVEL_WARNING, "1m30s");
    cured_by_its_fix(IN_CHECK, &run, "no-readiness-probe", LEVEL_INFO, "Container app");
}

Test(findings, slow_probe)
{
    /* The kubelet skips the attempt at 0 s, which is before the delay, so the first is at 10 s. */
    SmallRun run = {.probe = "initialDelaySeconds: 5, periodSeconds: 10",
                    .hpa = HPA_ON_CPU(1, 2, 50),
                    .app = "load = curve.steps { {0, 400}, {60, 900} }, start = 1, startup = 2"};
    cured_by_its_fix(IN_RUN, &run, "slow-probe", LEVEL_INFO, "after 2s");
    run.app = "load = curve.steps { {0, 400}, {60, 900} }, start = 1, startup = 62";
    spares(IN_RUN, &run, NULL, "slow-probe");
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
    g_strfreev(raises(IN_RUN, &run, "node-wait", LEVEL_INFO, "not overloaded"));
}
