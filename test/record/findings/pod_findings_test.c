/* What goes wrong inside pods. The figures looked for in the messages are arithmetic on the case's numbers: a
 * request costs 1 ms of CPU. */
#include "test/support/finding_cases.h"

#define MEMORY_METRIC                                                                                        \
    "{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}"
#define SMALL_NODES(count)                                                                                   \
    "cluster = { autoscaler = 'none', pools = { { cpu = 2, memory = '1Gi', initial = " #count " } } }"

/* Its fix leaves no warning of that code, and next to no failure of any kind. */
static void saved_by_its_fix(const SmallRun *run, const char *code, FindingLevel level, const char *saying)
{
    g_auto(GStrv) settings = raises(IN_RUN, run, code, level, saying);
    cr_assert(settings[0], "%s has no settings", code);
    g_autoptr(Spec) spec = small_run_spec(run, settings);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    cr_expect_null(finding_with_code(result->findings, code), "%s is still there", code);
    cr_expect_lt(result->failed_share, 0.001, "%s: %g still fail", code, result->failed_share);
}

Test(findings, throttled_by_a_limit)
{
    SmallRun run = {.resources = "limits: {cpu: 500m}", .app = "load = 800, max_waiting = 20"};
    saved_by_its_fix(&run, "throttled", LEVEL_WARNING,
                     "serve 500 requests a second; one was offered up to 800");
    run.app = "load = 300";
    spares(IN_RUN, &run, NULL, "throttled");
    const SmallRun one_thread = {.resources = "limits: {cpu: 2}", .app = "load = 1500, cores = 1"};
    spares(IN_RUN, &one_thread, NULL, "throttled");
}

static void sped_up_by_its_fix(const SmallRun *run, const char *saying, double p95_s)
{
    g_auto(GStrv) settings = raises(IN_RUN, run, "throttled", LEVEL_INFO, saying);
    g_autoptr(Spec) spec = small_run_spec(run, settings);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    cr_expect_null(finding_with_code(result->findings, "throttled"));
    cr_expect_lt(result->latency.p95_s, p95_s);
}

Test(findings, throttled_in_an_almost_idle_pod)
{
    SmallRun run = {.resources = "limits: {cpu: 130m}",
                    .app = "load = 0.97, cpu_per_request = dist.fixed('30ms')"};
    sped_up_by_its_fix(&run, "13ms of CPU in each 100ms, and one request needs 30ms", 0.031);
    run.app = "load = 0.2, cpu_per_request = dist.fixed('500ms'), runtime = 'gunicorn'";
    sped_up_by_its_fix(&run, "one request needs 500ms", 0.51);
}

/* Unthrottled, 8 cores have next to no queue, so the p95 is that of the cost: 40 ms x ln 20. */
Test(findings, threads_spend_the_quota_early)
{
    const SmallRun run = {.resources = "limits: {cpu: 1}",
                          .app = "load = 19, arrivals = 'poisson', cpu_per_request = '40ms', "
                                 "runtime = 'jvm', cores = 8"};
    sped_up_by_its_fix(&run, "spend it early", 1.1 * 0.04 * log(20));
}

Test(findings, throttling_is_harmless_beside_a_long_wait)
{
    const SmallRun run = {.resources = "limits: {cpu: 200m}",
                          .app = "load = 0.097, cpu_per_request = dist.fixed('30ms'), "
                                 "wait_per_request = dist.fixed('1s')"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    cr_expect_gt(result->workloads[0].throttled_share, 0.1);
    cr_expect_null(finding_with_code(result->findings, "throttled"));
}

Test(findings, throttled_in_a_sidecar)
{
    const SmallRun run = {.app = "load = 400, containers = { proxy = { injected = true, cpu_per_request = "
                                 "'1ms', limits = { cpu = '200m' } } }"};
    saved_by_its_fix(&run, "throttled", LEVEL_WARNING, "container proxy, 200m");
}

Test(findings, throttled_by_cpu_contention)
{
    const SmallRun run = {.resources = "requests: {cpu: 100m}",
                          .deployment = "replicas: 4",
                          .app = "load = 3200",
                          .scenario = "cluster = { pools = { { cpu = 2, memory = '8Gi', max = 4 } } }"};
    saved_by_its_fix(&run, "throttled", LEVEL_WARNING, "requests 100m, and its load called for up to 800m");
}

/* A leak is a fact about the app, so no setting is offered for it. */
static void only_advises(const SmallRun *run, const char *code, const char *saying)
{
    g_auto(GStrv) settings = raises(IN_RUN, run, code, LEVEL_WARNING, saying);
    cr_expect_null(settings[0]);
}

Test(findings, oom_killed)
{
    SmallRun run = {.resources = "limits: {memory: 200Mi}",
                    .duration = "35m",
                    .app = "load = 10, start = 'fresh', memory = { base = '100Mi', leak = '600Mi' }"};
    only_advises(&run, "oom-killed", "3 times, first at 10m. A leak did it");
    run.app = "load = 10, memory = '300Mi'";
    saved_by_its_fix(&run, "oom-killed", LEVEL_ERROR, "needs 300Mi");
    cured_by_its_fix(IN_CHECK, &run, "oom-killed", LEVEL_ERROR, "CrashLoopBackOff");
    run.app = "load = curve.steps { {0, 50}, {60, 500} }, wait_per_request = dist.fixed('200ms'), memory = { "
              "base = '100Mi', per_request = '2Mi' }";
    saved_by_its_fix(&run, "oom-killed", LEVEL_WARNING, "Requests in flight did it");
    g_strfreev(raises(IN_RUN, &run, "oom-killed", LEVEL_WARNING, "up to 5m at a time"));
}

Test(findings, restarts_are_counted)
{
    const SmallRun run = {.resources = "limits: {memory: 200Mi}",
                          .duration = "35m",
                          .app = "load = 10, start = 'fresh', memory = { base = '100Mi', leak = '600Mi' }"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.seed = 1});
    cr_expect_eq(result->workloads[0].restarts, 3);
}

Test(findings, evicted)
{
    SmallRun run = {.resources = "requests: {cpu: 100m, memory: 128Mi}",
                    .deployment = "replicas: 2",
                    .duration = "20m",
                    .app = "load = 10, start = 'fresh', memory = { base = '200Mi', leak = '1200Mi' }",
                    .scenario = SMALL_NODES(1)};
    only_advises(&run, "evicted", "A leak did it");
    run.app = "load = 10, memory = '600Mi'";
    run.scenario = "cluster = { pools = { { cpu = 2, memory = '1Gi', max = 3 } } }";
    saved_by_its_fix(&run, "evicted", LEVEL_WARNING, "used 600Mi and requests 128Mi");
}

Test(findings, memory_holds_replicas)
{
    SmallRun run = {.hpa = HPA_ON(2, 6, CPU_METRIC(70) ", " MEMORY_METRIC),
                    .duration = "50m",
                    .app = "load = curve.steps { {0, 50}, {60, 800}, {600, 50} }, wait_per_request = "
                           "dist.fixed('200ms'), start = 2, "
                           "memory = { base = '100Mi', per_request = '4Mi', release = 'never' }"};
    saved_by_its_fix(&run, "memory-holds-replicas", LEVEL_WARNING, "held 6 pods where 2 would do");
    run.hpa = HPA_ON(2, 6, MEMORY_METRIC);
    saved_by_its_fix(&run, "memory-holds-replicas", LEVEL_WARNING, "the runtime keeps the rest");
    run.app = "load = 300, wait_per_request = dist.fixed('200ms'), memory = { base = '100Mi', per_request = "
              "'4Mi' }";
    spares(IN_RUN, &run, NULL, "memory-holds-replicas"); /* the load itself needs that memory */
}

Test(findings, io_bound)
{
    SmallRun run = {.hpa = HPA_ON_CPU(2, 4, 70),
                    .app =
                        "load = 200, workers = 10, wait_per_request = dist.fixed('199ms'), max_waiting = 50"};
    saved_by_its_fix(&run, "io-bound", LEVEL_WARNING, "at most 50 requests a second, which burns only 50m");
    run.hpa = HPA_ON_CPU(2, 4, 3); /* a target that the CPU does reach */
    spares(IN_RUN, &run, NULL, "io-bound");
}

Test(findings, a_probe_gives_up_before_the_start_ends)
{
    /* `probe` ends inside the readiness probe, so it can close that and open another. */
    SmallRun run = {.probe = "periodSeconds: 1}, livenessProbe: {tcpSocket: {port: 80}",
                    .app = "load = 0, start = 'fresh', startup = 45"};
    cured_by_its_fix(IN_RUN, &run, "probe-killed", LEVEL_ERROR, "CrashLoopBackOff");
    cured_by_its_fix(IN_CHECK, &run, "probe-killed", LEVEL_ERROR, "liveness probe gives up 20s to 30s");
    run.probe = "periodSeconds: 1}, startupProbe: {tcpSocket: {port: 80}";
    run.resources = "limits: {cpu: 250m}";
    run.app = "load = 0, start = 'fresh', startup = 10, startup_cpu = 1";
    cured_by_its_fix(IN_RUN, &run, "probe-killed", LEVEL_ERROR, "takes 40s to listen");
    run.resources = NULL;
    spares(IN_RUN, &run, NULL, "probe-killed");
}

Test(findings, probes_that_wait_with_the_requests)
{
    SmallRun run = {.deployment = "replicas: 2",
                    .http_probe = true,
                    .app = "load = curve.steps { {0, 500}, {60, 2400}, {150, 500} }, cores = 1"};
    saved_by_its_fix(&run, "readiness-cascade", LEVEL_WARNING, "found no ready pod");
    run.probe = "failureThreshold: 1000}, livenessProbe: {httpGet: {port: 80}";
    saved_by_its_fix(&run, "probe-killed", LEVEL_WARNING, "only busy");
}

static void leads_with(const SmallRun *run, const char *first, const char *later)
{
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, run, NULL);
    const Finding *follower = finding_with_code(findings, later);
    cr_assert(follower && follower->level == LEVEL_WARNING, "no warning %s", later);
    cr_expect_str_eq(((const Finding *)findings->pdata[0])->code, first);
}

#define SURGE "load = curve.steps { {0, 500}, {60, 4000}, {400, 500} }, cores = 1"

Test(findings, too_few_pods_come_before_what_they_bring_about)
{
    SmallRun run = {.http_probe = true, .hpa = HPA_ON_CPU(1, 2, 70), .app = SURGE};
    leads_with(&run, "at-max-replicas", "readiness-cascade");
    run.http_probe = false;
    leads_with(&run, "at-max-replicas", "abandoned-work");
    run.hpa = NULL;
    run.probe = "failureThreshold: 1000}, livenessProbe: {httpGet: {port: 80}";
    leads_with(&run, "overloaded", "probe-killed");
}

Test(findings, full_workers_stay_the_cause_when_probes_then_kill_the_pod)
{
    const SmallRun run = {.http_probe = true,
                          .probe = "periodSeconds: 5}, livenessProbe: {httpGet: {port: 80}",
                          .hpa = HPA_ON_CPU(1, 20, 70),
                          .duration = "25m",
                          .app = "load = curve.step { from = 40, to = 400, at = 180 }, workers = 1, "
                                 "wait_per_request = '50ms'"};
    leads_with(&run, "io-bound", "probe-killed");
}

/* Each pod's one worker is busy for 5 s in every 10, so three probes in a row wait for over 1 s. */
Test(findings, a_probe_that_fails_in_pods_with_room_is_the_cause)
{
    const SmallRun run = {.http_probe = true,
                          .deployment = "replicas: 2",
                          .app = "load = 0.2, workers = 1, wait_per_request = dist.fixed('5s')"};
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
    const Finding *first = findings->pdata[0];
    cr_expect(g_str_equal(first->code, "readiness-cascade") && !first->caused_by);
}

Test(findings, a_few_requests_lost_at_scale_in_come_last)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(1, 2, 70),
                          .duration = "15m",
                          .app = SURGE ", max_waiting = 10",
                          .scenario = "events = { { at = 1, set = { ['control.endpoint_delay'] = 1 } } }"};
    leads_with(&run, "at-max-replicas", "no-prestop");
}

Test(findings, a_timeout_shorter_than_the_request)
{
    SmallRun run = {.app = "load = 5, wait_per_request = dist.fixed('3s'), timeout = 2"};
    saved_by_its_fix(&run, "timeout-too-short", LEVEL_WARNING, "the mean is 3s");
    spares(IN_RUN, &run, NULL, "abandoned-work"); /* nothing waits for a pod, so no other request is harmed */
    run.app = "load = 50, wait_per_request = '1s', timeout = 3"; /* exp(-2.999) of them */
    saved_by_its_fix(&run, "timeout-too-short", LEVEL_WARNING, "callers wait, 3s");
    g_autoptr(GPtrArray) findings = findings_of(IN_RUN, &run, NULL);
    const double expected = 30000 * exp(-2.999);
    cr_expect_float_eq(finding_with_code(findings, "timeout-too-short")->failed, expected,
                       4 * sqrt(expected));
    run.app = "load = 0.1, cpu_per_request = dist.fixed('500ms'), timeout = 2";
    run.resources = "limits: {cpu: 100m}";
    saved_by_its_fix(&run, "timeout-too-short", LEVEL_WARNING,
                     "Without its CPU limit, a pod would take 500ms");
    spares(IN_RUN, &(SmallRun){.app = SURGE ", timeout = 2"}, NULL, "timeout-too-short");
}

#define BRIEF_OVERLOAD                                                                                       \
    "load = curve.steps { {0, 700}, {60, 1500}, {120, 700} }, cores = 1, timeout = 2, abandoned = 'served'"

Test(findings, work_for_callers_who_have_gone)
{
    SmallRun run = {.app = BRIEF_OVERLOAD ", retries = 2"};
    cured_by_its_fix(IN_RUN, &run, "retry-storm", LEVEL_WARNING, "kept itself going");
    run.app = BRIEF_OVERLOAD;
    cured_by_its_fix(IN_RUN, &run, "abandoned-work", LEVEL_WARNING, "given up after 2s");
}

Test(findings, sticky_connections)
{
    SmallRun run = {
        .deployment = "replicas: 2",
        .scenario = "events = { { at = 30, scale = 6 } }",
        .app = "load = curve.steps { {0, 1000}, {60, 4000} }, cores = 1, connection_lifetime = '10m'"};
    saved_by_its_fix(&run, "sticky-connections", LEVEL_WARNING, "Connections last 10m");
    run.app = "load = 1000, cores = 1, connection_lifetime = '10m'";
    spares(IN_RUN, &run, NULL, "sticky-connections");
}

Test(findings, rollout_gap)
{
    SmallRun run = {.deployment = "replicas: 4, strategy: {type: Recreate}",
                    .scenario = "events = { { at = 65, rollout = true } }",
                    .app = "load = 3600, cores = 1, startup = 60, max_waiting = 50"};
    saved_by_its_fix(&run, "rollout-gap", LEVEL_WARNING, "left 0 of 4 pods");
    run.deployment = "replicas: 4";
    saved_by_its_fix(&run, "rollout-gap", LEVEL_WARNING, "left 3 of 4 pods");
    run.app = "load = 2000, cores = 1, startup = 60";
    spares(IN_RUN, &run, NULL, "rollout-gap");
}

Test(findings, grace_too_short)
{
    const SmallRun run = {.deployment = "replicas: 4",
                          .scenario = "events = { { at = 200, rollout = true } }",
                          .app = "load = 10, wait_per_request = dist.fixed('1m'), timeout = '2m'"};
    cured_by_its_fix(IN_RUN, &run, "grace-too-short", LEVEL_WARNING, "grace period of 30s");
}

Test(findings, pods_lost)
{
    SmallRun run = {.deployment = "replicas: 2",
                    .scenario = "events = { { at = 100, kill_pods = 1 } }",
                    .app = "load = 100, wait_per_request = dist.fixed('5s'), startup = 30"};
    saved_by_its_fix(&run, "pods-lost", LEVEL_WARNING, "About 250 requests");
    run.deployment = "replicas: 1";
    cured_by_its_fix(IN_RUN, &run, "no-ready-pod", LEVEL_WARNING, "About 3,000 requests");
}

Test(findings, retries_are_not_offered_to_overloaded_pods)
{
    const SmallRun run = {.deployment = "replicas: 2",
                          .scenario = "events = { { at = 100, kill_pods = 1 } }",
                          .app = "load = 3000, cores = 1"};
    g_auto(GStrv) settings = raises(IN_RUN, &run, "pods-lost", LEVEL_WARNING, "1 pod ended");
    cr_expect_null(settings[0]);
}

Test(findings, requests_dropped)
{
    SmallRun run = {.app = "load = 700, cores = 1, arrivals = 'poisson', max_waiting = 2"};
    saved_by_its_fix(&run, "requests-dropped", LEVEL_WARNING, "2 places");
    run.app = "load = 700, cores = 1, arrivals = 'poisson', timeout = '2ms', abandoned = 'dropped'";
    cured_by_its_fix(IN_RUN, &run, "requests-dropped", LEVEL_WARNING, "waits only 2ms");
    run.app = "load = 700, cores = 1, max_waiting = 50, warmup = { duration = 30, slowdown = 4 }";
    run.scenario = "events = { { at = 100, rollout = true } }";
    saved_by_its_fix(&run, "requests-dropped", LEVEL_WARNING, "4 times as much");
}

Test(findings, overload_names_warm_up)
{
    const SmallRun run = {
        .deployment = "replicas: 4",
        .scenario = "events = { { at = 100, rollout = true } }",
        .app = "load = 3000, cores = 1, startup = 20, warmup = { duration = 60, slowdown = 3 }"};
    cured_by_its_fix(IN_RUN, &run, "overloaded", LEVEL_WARNING, "once warm. New pods were warming up");
}

Test(findings, overload_leaves_a_storm_its_failures)
{
    const SmallRun run = {.deployment = "replicas: 4",
                          .app = "load = curve.spike { base = 3000, peak = 5000, at = 120, hold = 30 }, "
                                 "cores = 1, timeout = 1, retries = 2, abandoned = 'served'"};
    cured_by_its_fix(IN_RUN, &run, "overloaded", LEVEL_WARNING, "(a minute's mean)");
    leads_with(&run, "overloaded", "retry-storm");
}

Test(findings, throttling_follows_a_named_cause)
{
    const SmallRun run = {.resources = "requests: {cpu: 500m}, limits: {cpu: 1}",
                          .hpa = HPA_ON_CPU(1, 2, 70),
                          .app = "load = 3000"};
    leads_with(&run, "at-max-replicas", "throttled");
}

Test(findings, suggested_limit_fits_a_node)
{
    const SmallRun run = {.resources = "limits: {cpu: 1}",
                          .deployment = "replicas: 1",
                          .app = "load = 3500",
                          .scenario = CLUSTER("none", "max = 1")};
    g_auto(GStrv) settings = raises(IN_RUN, &run, "throttled", LEVEL_WARNING, "takes 3.5 cores");
    g_autoptr(Spec) spec = small_run_spec(&run, settings);
    const int64_t milli = spec->workloads[0].pod.containers[0].limits.of[RESOURCE_CPU];
    cr_expect(milli > 3500 && milli <= 4000);
}

Test(findings, contention_grows_a_full_pool)
{
    const SmallRun run = {.resources = "requests: {cpu: 500m}",
                          .deployment = "replicas: 4",
                          .app = "load = 5000",
                          .scenario = CLUSTER("none", "max = 1")};
    saved_by_its_fix(&run, "throttled", LEVEL_WARNING, "CPU contention");
}

Test(findings, grace_for_a_fixed_wait_has_no_tail)
{
    const SmallRun run = {.deployment = "replicas: 4",
                          .scenario = "events = { { at = 100, rollout = true } }",
                          .app = "load = 4, timeout = 70, wait_per_request = dist.fixed('60s')"};
    g_auto(GStrv) settings = raises(IN_RUN, &run, "grace-too-short", LEVEL_WARNING, "30s");
    /* 70 s in line, just over 60 s of service and 10 s for the endpoint, rounded up to tens. */
    cr_expect(g_str_has_suffix(settings[0], "=150"), "%s", settings[0]);
}

Test(findings, outage_names_the_kill)
{
    const SmallRun run = {.deployment = "replicas: 4",
                          .scenario = "events = { { at = 100, kill_pods = 4 } }",
                          .app = "load = 200, startup = 20"};
    cured_by_its_fix(IN_RUN, &run, "no-ready-pod", LEVEL_WARNING, "kills up to 4 pods at once");
}

/* Eight starts of 10 s x 1 core share 2 cores, so each gets 250m and takes 40 s. The probe allows 22 to 23 s.
 */
Test(findings, starts_that_contend_for_their_node)
{
    const SmallRun run = {.resources = "requests: {cpu: 100m}",
                          .probe = "periodSeconds: 1}, livenessProbe: {tcpSocket: {port: 80}, "
                                   "initialDelaySeconds: 20, periodSeconds: 1",
                          .deployment = "replicas: 8",
                          .app = "load = 0, start = 'fresh', startup = 10, startup_cpu = 1",
                          .scenario =
                              "cluster = { pools = { { cpu = 2, memory = '8Gi', initial = 1, max = 9 } } }"};
    cured_by_its_fix(IN_RUN, &run, "probe-killed", LEVEL_WARNING, "as little as 250m of the");
    cured_by_its_fix(IN_RUN, &run, "throttled", LEVEL_INFO,
                     "requests 100m, and starts slowly with less than 1");
}
